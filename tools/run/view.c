/* Gives each axis of a request its role. */
#include "run/view.h"

#include "common/layout.h"

static void append(rj_list *list, int64_t value) {
    list->at[list->count++] = value;
}

static void add_axis(view *seen, int64_t extent, role which) {
    seen->roles[seen->shape.count] = which;
    append(&seen->c_order, seen->shape.count);
    append(&seen->shape, extent);
}

static int64_t extent_from_end(const rj_list *shape, int place) {
    return place <= shape->count ? shape->at[shape->count - place] : 1;
}

/* Splits each axis of `large` into its repeats and the extent of `small`: (2, 3) tiled to (8, 3)
 * becomes 4 repeats, 2 kept, 3 kept. Extents of 1 are left out, so that every axis at least doubles
 * the elements, and there cannot be more than RJ_MAX_RANK. */
static void split_axes(view *seen, const rj_list *small, const rj_list *large, role repeats) {
    int starts[RJ_MAX_RANK + 1];
    const int rank = large->count > small->count ? large->count : small->count;
    for (int axis = 0; axis < rank; axis++) {
        starts[axis] = seen->shape.count;
        const int64_t kept = extent_from_end(small, rank - axis);
        const int64_t multiple = extent_from_end(large, rank - axis) / kept;
        if (multiple > 1)
            add_axis(seen, multiple, repeats);
        if (kept > 1)
            add_axis(seen, kept, KEPT);
    }
    starts[rank] = seen->shape.count;
    for (int axis = rank - 1; axis >= 0; axis--)
        for (int i = starts[axis]; i < starts[axis + 1]; i++)
            append(&seen->fortran_order, i);
}

static void view_repeats(view *seen, const request *asked) {
    const bool sums = asked->op.kind != RJ_TILE && asked->op.kind != RJ_BROADCAST;
    const rj_list *small = sums ? &asked->result.shape : &asked->input.shape;
    const rj_list *large = sums ? &asked->input.shape : &asked->result.shape;
    if (element_count(large) > 0) {
        split_axes(seen, small, large, sums ? REDUCED : REPEATED);
    } else {
        add_axis(seen, 0, sums ? REDUCED : KEPT);
        add_axis(seen, element_count(&asked->result.shape), KEPT);
        seen->fortran_order = seen->c_order;
    }
    seen->op = sums ? RJ_OP(.stats = RJ_STATS(RJ_SUM), .axes = RJ_EMPTY,
                            .out_dtype = asked->result.dtypes[0])
                    : RJ_OP(.kind = RJ_BROADCAST);
    for (int axis = 0; axis < seen->shape.count; axis++)
        if (seen->roles[axis] == REDUCED)
            append(&seen->op.axes, axis);
}

view view_of(const request *asked) {
    view seen = {asked->op, request_normalises(asked), .shape = RJ_EMPTY, .c_order = RJ_EMPTY,
                 .fortran_order = RJ_EMPTY};
    if (!asked->result.reduced_axes.set) {
        view_repeats(&seen, asked);
        return seen;
    }
    /* The rank of the weights may have chosen the axes, and a piece's weights have every axis. */
    if (seen.normalises && !seen.op.axes.set && !seen.op.reduce_to_end)
        seen.op.axes = asked->result.reduced_axes;
    const rj_list *shape = &asked->input.shape;
    for (int axis = 0; axis < shape->count; axis++) {
        add_axis(&seen, shape->at[axis], request_reduces(asked, axis) ? REDUCED : KEPT);
        append(&seen.fortran_order, shape->count - 1 - axis);
    }
    return seen;
}

rj_list view_fill(const view *seen, rj_list list, role which, int64_t value) {
    for (int axis = 0; axis < list.count; axis++)
        if (seen->roles[axis] == which)
            list.at[axis] = value;
    return list;
}

box view_project(const view *seen, const box *part, role lacking) {
    return (box){view_fill(seen, part->start, lacking, 0),
                 view_fill(seen, part->shape, lacking, 1)};
}

box view_result_box(const view *seen, const box *part, int output) {
    return seen->normalises && output == 0 ? *part : view_project(seen, part, REDUCED);
}

grid view_result(const view *seen, int output) {
    return (grid){view_result_box(seen, &(box){.shape = seen->shape}, output).shape, seen->c_order};
}

int64_t view_slices(const view *seen, const rj_list *shape) {
    const rj_list kept = view_fill(seen, *shape, REDUCED, 1);
    return element_count(&kept);
}
