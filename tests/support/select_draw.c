#include "tests/support/select_draw.h"

#include "tests/support/element.h"

#include <math.h>

/* Some lie on an element or halfway for many counts, and some are neighbours of the one before. */
static double draw_quantile(random_source *rng, double before) {
    static const double round[] = {0,   1,   0.5,     0.5,   0.25,  0.75,
                                   0.1, 0.9, 1.0 / 3, 0.001, 0.999, 1e-300};
    const int64_t sort = random_below(rng, 6);
    return sort < 3   ? RANDOM_PICK(rng, round)
           : sort < 5 ? random_fraction(rng)
                      : nextafter(before, 0.5 - before < 0 ? 0 : 1);
}

static bool is_empty(const rj_list *shape) {
    bool empty = false;
    for (int a = 0; a < shape->count; a++)
        empty |= shape->at[a] == 0;
    return empty;
}

void select_choose(random_source *rng, test_request *request, int method) {
    static const int counts[] = {1, 1, 2, 3, 3, 4, 5, 9};
    const rj_dtype dtype = request->input.dtype;
    rj_op *op = &request->op;
    *op = RJ_OP(.kind = RJ_MEDIAN, .axes = op->axes, .keepdims = (rj_flag)random_below(rng, 3));
    if (method < METHOD_COUNT) {
        op->kind = RJ_QUANTILE;
        op->method = (rj_method)method;
        op->q.count = random_one_in(rng, 40) ? RJ_MAX_OUTPUTS : RANDOM_PICK(rng, counts);
        for (int i = 0; i < op->q.count; i++)
            op->q.at[i] = draw_quantile(rng, i ? op->q.at[i - 1] : 0.5);
    }
    op->skip_nan = random_one_in(rng, 2);
    if (dtype == RJ_I64 && random_one_in(rng, 3))
        snprintf(op->time_type, sizeof op->time_type, "datetime64[ns]");
    else if (random_one_in(rng, 5) || is_empty(&request->input.shape)) /* no integer is a NaN */
        op->out_dtype = (rj_dtype)random_between(rng, RJ_F16, RJ_F64);
}

void select_draw(random_source *rng, test_request *request) {
    const int64_t sort = random_below(rng, 3);
    select_choose(rng, request,
                  sort == 0   ? METHOD_COUNT
                  : sort == 1 ? RJ_METHOD_LINEAR
                              : (int)random_below(rng, METHOD_COUNT));
}
