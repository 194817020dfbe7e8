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
