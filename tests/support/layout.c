#include "tests/support/layout.h"

#include "tests/support/element.h"
#include "tests/support/view.h"

const char *const form_names[REDUCING_FORMS] = {"row", "short row", "column", "narrow column",
                                                "strided"};

void layout_plain(test_request *request, kernel_form form, int64_t outputs, int64_t count) {
    const bool is_column = form == FORM_COLUMN || form == FORM_NARROW_COLUMN;
    rj_tensor *input = &request->input;
    input->shape = is_column ? (rj_list)RJ_DIMS(count, outputs) : (rj_list)RJ_DIMS(outputs, count);
    input->strides = (rj_list){0};
    request->op.axes = (rj_list)RJ_AXES(is_column ? 0 : 1);
    if (form == FORM_STRIDED)
        input->strides = (rj_list)RJ_DIMS(2 * count + 1, 2);
    if (form == FORM_COLUMN && outputs <= FORM_LIMIT) /* a gap keeps it from being narrow */
        input->strides = (rj_list)RJ_DIMS(outputs + 1, 1);
}

/* Its bytes are a multiple of no target's vector. */
static int64_t narrow_width(random_source *rng, rj_dtype dtype) {
    const int64_t width = random_between(rng, 2, random_one_in(rng, 2) ? 8 : FORM_LIMIT);
    return width * element_types[dtype].bytes % 16 ? width : width == 2 ? 3 : width - 1;
}

/* Small numbers are as likely as large ones. */
static int64_t any_size(random_source *rng, int64_t low, int64_t high) {
    return random_between(rng, low, low + ((high - low) >> random_below(rng, 5)));
}

/* Either axis may be the inner one, with a small or a large step. */
static void vary_steps(random_source *rng, rj_tensor *input) {
    static const int64_t steps[] = {2, 2, 3, 4, 5, 8, 17};
    const int64_t inner = random_below(rng, 2);
    const int64_t step = RANDOM_PICK(rng, steps);
    input->strides.at[inner] = step;
    input->strides.at[1 - inner] = step * input->shape.at[inner] + random_below(rng, 2);
}

void layout_small(random_source *rng, test_request *request, kernel_form form) {
    static const struct {
        int64_t fewest_outputs, most_outputs, shortest, longest;
    } sizes[REDUCING_FORMS] = {
        [FORM_ROW] = {1, 9, FORM_LIMIT, 1500}, [FORM_SHORT_ROW] = {2, 150, 2, FORM_LIMIT - 1},
        [FORM_COLUMN] = {16, 300, 2, 50},      [FORM_NARROW_COLUMN] = {2, 2, 2, 500},
        [FORM_STRIDED] = {1, 70, 2, 200},
    };
    const int64_t outputs = form == FORM_NARROW_COLUMN ? narrow_width(rng, request->input.dtype)
                                                       : any_size(rng, sizes[form].fewest_outputs,
                                                                  sizes[form].most_outputs);
    layout_plain(request, form, outputs, any_size(rng, sizes[form].shortest, sizes[form].longest));
    if (form == FORM_STRIDED)
        vary_steps(rng, &request->input);
}

void layout_large(random_source *rng, test_request *request, kernel_form form, int64_t elements) {
    elements += random_below(rng, elements / 8);
    int64_t outputs = random_between(rng, 1, 3);
    if (form == FORM_SHORT_ROW)
        outputs = elements / any_size(rng, 3, FORM_LIMIT - 1);
    else if (form == FORM_NARROW_COLUMN)
        outputs = narrow_width(rng, request->input.dtype);
    else if (random_one_in(rng, 3))
        outputs = elements / any_size(rng, form == FORM_ROW ? FORM_LIMIT + 1 : 3, 300);
    else if (form == FORM_COLUMN)
        outputs = any_size(rng, 2, 130);
    layout_plain(request, form, outputs, elements / outputs);
    if (form == FORM_STRIDED)
        vary_steps(rng, &request->input);
}

void layout_disguise(random_source *rng, test_request *request) {
    rj_tensor *input = &request->input;
    view axes = view_of(&input->shape, &input->strides);
    bool reduced[RJ_MAX_RANK] = {false};
    for (int i = 0; i < request->op.axes.count; i++)
        reduced[request->op.axes.at[i]] = true;
    if (random_one_in(rng, 2)) {
        axes.strides[axes.rank] = random_one_in(rng, 6) ? 0 : view_span(&axes) + 2;
        axes.extents[axes.rank] = random_between(rng, 1, 3);
        reduced[axes.rank++] = !random_one_in(rng, 3);
    }
    int order[RJ_MAX_RANK];
    random_order(rng, axes.rank, order);
    input->shape = input->strides = request->op.axes = (rj_list)RJ_EMPTY;
    for (int a = 0; a < axes.rank; a++) {
        list_append(&input->shape, axes.extents[order[a]]);
        list_append(&input->strides, axes.strides[order[a]] * (random_one_in(rng, 4) ? -1 : 1));
        if (reduced[order[a]])
            list_append(&request->op.axes, a);
    }
}

rj_list layout_any_shape(random_source *rng, int rank, int64_t most_elements) {
    static const int64_t extents[] = {1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 16, 17, 33, 64, 65, 130};
    rj_list shape = {.set = true, .count = rank};
    int order[RJ_MAX_RANK];
    random_order(rng, rank, order);
    for (int a = 0; a < rank; a++) {
        const int64_t extent = rank > 8 ? random_between(rng, 1, 3) : RANDOM_PICK(rng, extents);
        shape.at[order[a]] = extent <= most_elements ? extent : 1;
        most_elements /= shape.at[order[a]];
    }
    if (rank > 0 && random_one_in(rng, 12))
        shape.at[random_below(rng, rank)] = 0;
    return shape;
}

rj_list layout_any_strides(random_source *rng, const rj_list *shape, bool may_overlap) {
    rj_list strides = {.set = true, .count = shape->count};
    int order[RJ_MAX_RANK];
    random_order(rng, shape->count, order);
    int64_t next = random_one_in(rng, 4) ? random_between(rng, 2, 3) : 1;
    for (int i = 0; i < shape->count; i++) {
        const int64_t extent = shape->at[order[i]];
        int64_t stride = next;
        if (extent <= 1 || (may_overlap && random_one_in(rng, 5)))
            stride = random_below(rng, 4);
        else
            next = next * extent + (random_one_in(rng, 4) ? random_between(rng, 1, 3) : 0);
        strides.at[order[i]] = random_one_in(rng, 4) ? -stride : stride;
    }
    return strides;
}

rj_list layout_any_axes(random_source *rng, int rank) {
    if (random_one_in(rng, 8))
        return (rj_list){0};
    rj_list axes = RJ_EMPTY;
    int order[RJ_MAX_RANK];
    random_order(rng, rank, order);
    for (int i = 0; i < rank; i++)
        if (random_one_in(rng, 2))
            list_append(&axes, order[i] - (random_one_in(rng, 3) ? rank : 0));
    return axes;
}

void layout_small_view(random_source *rng, test_request *request, int rank) {
    request->input.shape = layout_any_shape(rng, rank, 6000);
    if (!random_one_in(rng, 4))
        request->input.strides = layout_any_strides(rng, &request->input.shape, true);
    request->op.axes = layout_any_axes(rng, rank);
}

void layout_large_view(random_source *rng, test_request *request, int64_t elements) {
    const int rank = (int)random_between(rng, 2, 5);
    rj_list *shape = &request->input.shape;
    *shape = (rj_list){.set = true, .count = rank};
    for (int axis = 0; axis < rank - 1; axis++)
        elements /= shape->at[axis] = random_between(rng, 2, rank > 3 ? 14 : 200);
    shape->at[rank - 1] = elements + 1;
    request->input.strides = layout_any_strides(rng, shape, false);
    request->op.axes = layout_any_axes(rng, rank);
}
