#include "tests/support/norm_draw.h"

#include "tests/support/sides.h"

void norm_choose(test_request *request, int norm) {
    static const rj_kind kinds[NORM_COUNT] = {RJ_LAYER_NORM, RJ_RMS_NORM,    RJ_NORMALIZE,
                                              RJ_SOFTMAX,    RJ_LOG_SOFTMAX, RJ_NORMALIZE};
    request->op = RJ_OP(.kind = kinds[norm], .axes = request->op.axes);
    if (norm == NORM_COUNT - 1)
        request->op.p = (rj_real)RJ_REAL(1);
    if (request->input.shape.count == 0) /* a scalar has no last axis */
        request->op.axes = (rj_list)RJ_EMPTY;
}

void norm_draw_attributes(random_source *rng, test_request *request) {
    static const double epsilons[] = {0,     0,    0,    DBL_TRUE_MIN, 1e-300, 1e-60, 1e-40,
                                      1e-12, 1e-5, 0.25, 1000,         1e40,   1e300, DBL_MAX};
    static const double scales[] = {
        0.125, 0.17677669529663687, 1.0 / 3, 1, 3, 100, 1e-4, 1e-20, 1e20, 0};
    rj_op *op = &request->op;
    if (random_one_in(rng, 4))
        op->out_dtype = (rj_dtype)random_between(rng, RJ_F16, RJ_F64);
    if (is_softmax(op)) {
        const double sign = random_one_in(rng, 3) ? -1 : 1;
        if (random_one_in(rng, 2))
            op->scale = (rj_real)RJ_REAL(sign * RANDOM_PICK(rng, scales));
        return;
    }
    if (!random_one_in(rng, 3))
        op->eps = (rj_real)RJ_REAL(RANDOM_PICK(rng, epsilons));
    op->skip_nan = random_one_in(rng, is_float(request->input.dtype) ? 3 : 12);
    op->with_stats = random_one_in(rng, 3);
    op->keepdims = op->with_stats ? (rj_flag)random_below(rng, 3) : RJ_UNSET;
}

static void draw_operand(random_source *rng, test_request *request, rj_tensor_role role) {
    draw_side(rng, request, role, random_one_in(rng, 2) ? request->input.dtype : draw_dtype(rng));
}

void norm_draw_sides(random_source *rng, test_request *request) {
    const rj_kind kind = request->op.kind;
    int order[3];
    random_order(rng, COUNT_OF(order), order);
    for (int i = 0; i < COUNT_OF(order); i++) {
        if (order[i] == 0 && random_one_in(rng, 3))
            draw_masks(rng, request);
        if (order[i] == 1 && (kind == RJ_LAYER_NORM || kind == RJ_RMS_NORM) &&
            random_one_in(rng, 2))
            draw_operand(rng, request, RJ_WEIGHTS);
        if (order[i] == 2 && kind == RJ_LAYER_NORM && random_one_in(rng, 2))
            draw_operand(rng, request, RJ_BIAS);
    }
}

void norm_mirror_strides(test_request *request) {
    const view axes = view_of(&request->input.shape, &request->input.strides);
    if (!view_repeats(&axes))
        request->options.out_strides = request->input.strides;
}

void norm_draw_rest(random_source *rng, test_request *request) {
    norm_draw_attributes(rng, request);
    norm_draw_sides(rng, request);
    const int64_t strides = random_below(rng, 6);
    if (strides == 0)
        draw_out_strides(rng, request);
    else if (strides > 1)
        norm_mirror_strides(request);
}
