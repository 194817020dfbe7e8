#include "tests/support/view.h"

#include <stdlib.h>

view view_of(const rj_list *shape, const rj_list *strides) {
    view axes = {.rank = shape->count};
    int64_t dense = 1;
    for (int a = shape->count - 1; a >= 0; a--) {
        axes.extents[a] = shape->at[a];
        axes.strides[a] = strides->set ? strides->at[a] : dense;
        dense *= shape->at[a];
    }
    return axes;
}

int64_t view_count(const view *axes) {
    int64_t count = 1;
    for (int a = 0; a < axes->rank; a++)
        count *= axes->extents[a];
    return count;
}

int64_t view_lowest(const view *axes) {
    int64_t lowest = 0;
    for (int a = 0; a < axes->rank; a++)
        if (axes->strides[a] < 0)
            lowest += (axes->extents[a] - 1) * axes->strides[a];
    return view_count(axes) ? lowest : 0;
}

int64_t view_span(const view *axes) {
    int64_t span = 1;
    for (int a = 0; a < axes->rank; a++)
        span += (axes->extents[a] - 1) * llabs(axes->strides[a]);
    return view_count(axes) ? span : 0;
}

bool view_repeats(const view *axes) {
    for (int a = 0; a < axes->rank; a++)
        for (int other = 0; other < axes->rank; other++) {
            const int64_t stride = llabs(axes->strides[a]), inner = llabs(axes->strides[other]);
            if (axes->extents[a] > 1 && (stride == 0 || (other != a && inner <= stride &&
                                                         inner * axes->extents[other] > stride)))
                return true;
        }
    return false;
}

int64_t cursor_next(cursor *at) {
    const view *axes = at->axes;
    const int64_t offset = at->offset;
    for (int a = axes->rank - 1; a >= 0; a--) {
        at->offset += axes->strides[a];
        if (++at->indices[a] < axes->extents[a])
            break;
        at->offset -= at->indices[a] * axes->strides[a];
        at->indices[a] = 0;
    }
    return offset;
}

static void append(view *axes, int64_t extent, int64_t stride) {
    if (extent == 1)
        return;
    axes->extents[axes->rank] = extent;
    axes->strides[axes->rank++] = stride;
}

int64_t list_from_end(const rj_list *list, int back) {
    return back <= list->count ? list->at[list->count - back] : 1;
}

static bool is_reduced(const rj_op *op, int rank, int axis) {
    const rj_list *axes = &op->axes;
    for (int i = 0; i < axes->count; i++)
        if (axes->at[i] == axis || axes->at[i] == axis - rank)
            return true;
    return !axes->set && (!is_norm(op) || axis == rank - 1);
}

static void slice_copy(const rj_op *op, const rj_list *shape, const view *input, view *starts) {
    const rj_list *given = op->kind == RJ_TILE ? &op->multiples : &op->shape;
    for (int back = given->count > input->rank ? given->count : input->rank; back > 0; back--) {
        const int64_t extent = list_from_end(shape, back);
        if (op->kind == RJ_TILE || extent == 1)
            append(starts, list_from_end(given, back), 0);
        if (back <= input->rank)
            append(starts, extent, input->strides[input->rank - back]);
    }
}

static void slice_gradient(const rj_op *op, const view *input, slicing *slices) {
    for (int a = 0; a < input->rank; a++) {
        const int back = input->rank - a;
        const int64_t extent = input->extents[a];
        const int64_t kept = op->shape.set ? list_from_end(&op->shape, back)
                                           : extent / list_from_end(&op->multiples, back);
        append(&slices->starts, kept, input->strides[a]);
        append(&slices->slice, kept ? extent / kept : 1, kept * input->strides[a]);
    }
}

slicing slicing_of(const rj_op *op, const rj_tensor *input) {
    const view axes = view_of(&input->shape, &input->strides);
    slicing slices = {0};
    if (is_copy(op))
        slice_copy(op, &input->shape, &axes, &slices.starts);
    else if (op->kind != RJ_REDUCE && !is_norm(op) && !is_selection(op))
        slice_gradient(op, &axes, &slices);
    else
        for (int a = 0; a < axes.rank; a++)
            append(is_reduced(op, axes.rank, a) ? &slices.slice : &slices.starts, axes.extents[a],
                   axes.strides[a]);
    return slices;
}
