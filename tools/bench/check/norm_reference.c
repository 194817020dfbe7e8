/* Finds a slice's centre in one pass and its divisor in a second, and applies them. */
#include "bench/check/norm_reference.h"

#include "common/element.h"

#include <float.h>
#include <math.h>

typedef struct {
    normaliser found;
    int64_t count;
    long double sum; /* of the distances from the shift */
    long double abs_sum;
    long double terms;
} totals;

static double scale_of(const request *asked) {
    return asked->op.scale.set ? asked->op.scale.value : 1;
}

static double eps_of(const request *asked) {
    const rj_op *op = &asked->op;
    if (op->eps.set)
        return op->eps.value;
    if (op->kind == RJ_RMS_NORM && op->dialect == RJ_TORCH)
        return asked->input.dtype == RJ_F64 ? DBL_EPSILON : FLT_EPSILON;
    return op->kind == RJ_LAYER_NORM ? 1e-5 : op->kind == RJ_RMS_NORM ? 1e-6 : 1e-12;
}

static long double centred(const normaliser *by, double value) {
    return value - by->shift - by->rest;
}

static void find_mean(void *user, const block *next) {
    totals *t = user;
    long double sum = 0;
    for (int i = 0; i < next->count; i++) {
        if (t->count++ == 0)
            t->found.shift = next->values[i];
        sum += next->values[i] - t->found.shift;
        t->abs_sum += fabs(next->values[i]);
    }
    t->sum += sum;
}

static void find_peak(void *user, const block *next) {
    totals *t = user;
    const double scale = scale_of(t->found.asked);
    for (int i = 0; i < next->count; i++)
        if (t->count++ == 0 || scale * centred(&t->found, next->values[i]) > 0)
            t->found.shift = next->values[i];
}

static void add_powers(void *user, const block *next) {
    totals *t = user;
    const bool is_l1 = t->found.asked->op.p.value == 1;
    long double sum = 0;
    for (int i = 0; i < next->count; i++) {
        const long double distance = centred(&t->found, next->values[i]);
        sum += is_l1 ? fabsl(distance) : distance * distance;
    }
    t->count += next->count;
    t->terms += sum;
}

/* expl is slow, and only a result in f64 needs it. */
static void add_exponentials(void *user, const block *next) {
    totals *t = user;
    const request *asked = t->found.asked;
    long double sum = 0;
    for (int i = 0; i < next->count; i++) {
        const long double power = scale_of(asked) * centred(&t->found, next->values[i]);
        sum += asked->result.dtypes[0] == RJ_F64 ? expl(power) : exp((double)power);
    }
    t->terms += sum;
}

static expectation positive(long double value) {
    return (expectation){.value = value, .scale = value};
}

normaliser find_normaliser(const request *asked, const slice *part) {
    totals t = {.found.asked = asked};
    normaliser *found = &t.found;
    if (request_is_softmax(asked)) {
        slice_visit(asked, part, find_peak, &t);
        slice_visit(asked, part, add_exponentials, &t);
        found->divisor = t.terms;
        return *found;
    }
    expectation *stat = found->stats;
    if (asked->op.kind == RJ_LAYER_NORM) {
        slice_visit(asked, part, find_mean, &t);
        found->rest = t.sum / t.count;
        *stat++ = (expectation){.value = found->shift + found->rest, .scale = t.abs_sum / t.count};
    }
    t.count = 0;
    slice_visit(asked, part, add_powers, &t);
    if (asked->op.kind == RJ_NORMALIZE) {
        *stat = positive(asked->op.p.value == 1 ? t.terms : sqrtl(t.terms));
        found->divisor = fmaxl(stat->value, eps_of(asked));
    } else {
        found->divisor = sqrtl(t.terms / t.count + eps_of(asked));
        *stat = positive(1 / found->divisor);
    }
    return *found;
}

static long double least_normal(rj_dtype dtype) {
    return ldexpl(1, 2 - (1 << (element_type_of(dtype).exponent_bits - 1)));
}

static long double ulp_of(long double size, rj_dtype dtype) {
    return ldexpl(1,
                  ilogbl(fmaxl(size, least_normal(dtype))) + 1 - element_type_of(dtype).precision);
}

static bounded expect_softmax(const normaliser *by, double element) {
    const rj_dtype dtype = by->asked->result.dtypes[0];
    const bool is_narrow = rj_dtype_size(dtype) == 2;
    const long double power = scale_of(by->asked) * centred(by, element);
    if (by->asked->op.kind == RJ_LOG_SOFTMAX) {
        const long double value = power - logl(by->divisor);
        return (bounded){value, (is_narrow ? 1 : 8) * ulp_of(fmaxl(-value, 1), dtype)};
    }
    const long double value = expl(power) / by->divisor;
    const long double allowed = (is_narrow ? 1 : 8 - power) * ulp_of(value, dtype);
    return (bounded){value, value < least_normal(dtype) ? fmaxl(allowed, value) : allowed};
}

static bounded expect_norm(const normaliser *by, double element, double weight, double bias) {
    const rj_dtype dtype = by->asked->result.dtypes[0];
    const long double z = centred(by, element) / by->divisor;
    const long double size = fabs(weight) * fmaxl(fabsl(z), 1) + fabs(bias);
    const long double ulp = ulp_of(size, dtype);
    return (bounded){weight * z + bias, dtype == RJ_F32   ? 4 * ulp
                                        : dtype == RJ_F64 ? 4 * ulp + ldexpl(size, -36)
                                                          : ulp + ldexpl(size, -18)};
}

static double load_or(const request *asked, const slice *part, const int64_t *at,
                      rj_tensor_role role, double usual) {
    const int input = request_operand(asked, role);
    return input ? slice_load(asked, part, at, input) : usual;
}

bounded expect_element(const normaliser *by, const slice *part, const int64_t *at) {
    const request *asked = by->asked;
    if (load_or(asked, part, at, RJ_MASK, 1) == 0)
        return (bounded){.value = asked->op.kind == RJ_LOG_SOFTMAX ? -INFINITY : 0};
    const double element = slice_load(asked, part, at, 0);
    if (request_is_softmax(asked))
        return expect_softmax(by, element);
    return expect_norm(by, element, load_or(asked, part, at, RJ_WEIGHTS, 1),
                       load_or(asked, part, at, RJ_BIAS, 0));
}
