#include "tests/support/draw.h"

#include "tests/support/element.h"
#include "tests/support/layout.h"
#include "tests/support/view.h"

const char *const test_targets[TARGET_COUNT] = {
    NULL, "x86-64", "haswell", "znver4", "skylake-avx512", "sapphirerapids", "znver5"};

static int64_t slice_count(const test_request *request) {
    const slicing slices = slicing_of(&request->op, &request->input);
    return view_count(&slices.slice);
}

static bool asks_for(const rj_op *op, rj_stat one, rj_stat other) {
    for (int i = 0; i < op->stats.count; i++)
        if (op->stats.at[i] == one || op->stats.at[i] == other)
            return true;
    return false;
}

rj_dtype draw_dtype(random_source *rng) {
    return (rj_dtype)random_between(rng, random_one_in(rng, 2) ? RJ_F16 : RJ_BOOL, DTYPE_COUNT);
}

test_request on_any_target(random_source *rng, rj_dtype dtype) {
    test_request request = request_of(dtype);
    request.options.cpu = RANDOM_PICK(rng, test_targets);
    return request;
}

test_request draw_request(random_source *rng, rj_dtype dtype) {
    test_request request = on_any_target(rng, dtype);
    const kernel_form form = random_below(rng, REDUCING_FORMS);
    const int64_t size = random_below(rng, 16);
    if (size < 3) {
        const int rank = (int)random_between(rng, 0, 5);
        request.input.shape = layout_any_shape(rng, rank, 4000);
        if (random_one_in(rng, 2))
            request.input.strides = layout_any_strides(rng, &request.input.shape, true);
        request.op.axes = layout_any_axes(rng, rank);
        return request;
    }
    if (size == 3)
        layout_large(rng, &request, form, random_one_in(rng, 3) ? 140000 : 30000);
    else
        layout_small(rng, &request, form);
    if (random_one_in(rng, 2))
        layout_disguise(rng, &request);
    return request;
}

static void draw_one_storage(random_source *rng, rj_tensor *tensor, test_storage *storage) {
    tensor->byte_swapped = random_one_in(rng, 2);
    storage->is_unaligned = random_one_in(rng, 3);
    tensor->strides_in_bytes = random_one_in(rng, 2);
    if (!tensor->strides_in_bytes)
        return;
    const view axes = view_of(&tensor->shape, &tensor->strides);
    tensor->strides = rj_list_of(axes.strides, (size_t)axes.rank);
    storage->padding = (int)random_below(rng, 6);
}

void draw_storage(random_source *rng, test_request *request) {
    draw_one_storage(rng, &request->input, request->storage);
    for (int i = 0; i < request->side_count; i++)
        draw_one_storage(rng, &request->sides[i], &request->storage[1 + i]);
}

void draw_unknowns(random_source *rng, test_request *request) {
    const uint64_t axes = (UINT64_C(1) << request->input.shape.count) - 1;
    request->options.flexible = true;
    request->unknown_extents = axes & random_bits(rng);
    request->unknown_extents |= axes & random_bits(rng);
    request->unknown_strides = axes & random_bits(rng);
}

void draw_stats(random_source *rng, test_request *request, int count) {
    const bool is_empty = slice_count(request) == 0;
    rj_stats *stats = &request->op.stats;
    int order[STAT_COUNT];
    random_order(rng, STAT_COUNT, order);
    stats->count = 0;
    for (int i = 0; i < STAT_COUNT && stats->count < count; i++) {
        const rj_stat stat = (rj_stat)(order[i] + 1);
        if (!is_empty || !rj_stat_rows[stat].needs_element)
            stats->at[stats->count++] = stat;
    }
}

void draw_attributes(random_source *rng, test_request *request) {
    rj_op *op = &request->op;
    const double count = (double)slice_count(request);
    const double corrections[] = {0, 1, 1, 1, 0.5, 2, count > 1 ? count - 1 : 0, count, count + 3};
    op->skip_nan = random_one_in(rng, is_float(request->input.dtype) ? 2 : 8);
    op->last_index = asks_for(op, RJ_ARGMIN, RJ_ARGMAX) && random_one_in(rng, 2);
    op->keepdims = random_one_in(rng, 4) ? RJ_YES : RJ_UNSET;
    if (asks_for(op, RJ_VAR, RJ_STD) && random_one_in(rng, 2))
        op->correction = (rj_real)RJ_REAL(RANDOM_PICK(rng, corrections));
}

void draw_out_strides(random_source *rng, test_request *request) {
    rj_inference inference = RJ_INFERENCE();
    const test_inputs inputs = request_inputs(request);
    if (rj_infer(&request->op, inputs.at, inputs.count, &inference) == RJ_OK)
        request->options.out_strides = layout_any_strides(rng, &inference.shape, false);
}

void ask_for_result(test_request *request, rj_dtype result) {
    rj_op *op = &request->op;
    rj_inference inference = RJ_INFERENCE();
    const test_inputs inputs = request_inputs(request);
    op->out_dtype = result;
    if ((asks_for(op, RJ_ARGMIN, RJ_ARGMAX) || asks_for(op, RJ_COUNT, RJ_COUNT_NONZERO)) &&
        rj_infer(op, inputs.at, inputs.count, &inference) == RJ_ERROR_TYPE)
        op->out_dtype = RJ_DTYPE_UNSET;
}
