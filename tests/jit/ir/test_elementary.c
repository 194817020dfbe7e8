#include "jit/ir/elementary.h"
#include "tests/jit/ir/lanewise.h"
#include "tests/support/random.h"

#include <math.h>
#include <mpfr.h>

enum { SAMPLES = 1 << 14, PRECISION = 128 };

static double x[SAMPLES], y[SAMPLES], got[LANEWISE_RESULTS][SAMPLES];
static quad expected[SAMPLES];

typedef int mpfr_function(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

/* function(argument 2^inner) 2^outer */
static quad reference(mpfr_function *function, double argument, int inner, int outer) {
    MPFR_DECL_INIT(value, PRECISION);
    mpfr_set_d(value, argument, MPFR_RNDN);
    mpfr_mul_2si(value, value, inner, MPFR_RNDN);
    function(value, value, MPFR_RNDN);
    mpfr_mul_2si(value, value, outer, MPFR_RNDN);
    const long double high = mpfr_get_ld(value, MPFR_RNDN);
    if (!isfinite(high))
        return high;
    MPFR_DECL_INIT(taken, PRECISION);
    mpfr_set_ld(taken, high, MPFR_RNDN);
    mpfr_sub(value, value, taken, MPFR_RNDN);
    return (quad)high + mpfr_get_ld(value, MPFR_RNDN);
}

/* The error of sample `i`, in the unit of its bound. */
typedef double error_measure(const lanewise *job, int i);

static void check(lanewise job, error_measure *measure, double bound) {
    static int turn;
    vector_unit units[3];
    job.count = SAMPLES;
    job.operands[0] = x;
    job.operands[1] = y;
    for (int i = 0; i < LANEWISE_RESULTS; i++)
        job.results[i] = got[i];
    for (int u = host_units(units); u-- > 0;)
        for (int w = 0; w < 3; w++) {
            const int width = lanewise_widths[turn++ % COUNT_OF(lanewise_widths)];
            run_lanewise(&job, units[u], width);
            for (int i = 0; i < SAMPLES; i++) {
                const double error = measure(&job, i);
                if (!(error <= bound))
                    fail_msg("error %g for %a (%s, width %d, option %d)", error,
                             (double)element_value(job.dtype, element_load(job.dtype, x, i)),
                             units[u].tuning->name, width, job.option);
            }
        }
}

/* 0 if `value` is the special value that it should be. */
static double error_in(quad unit, quad value, quad right) {
    if (value == right || (quad_is_nan(value) && quad_is_nan(right)))
        return 0;
    return (double)(quad_abs(value - right) / unit);
}

static double ulps(const lanewise *job, int i) {
    const quad ulp = quad_is_finite(expected[i]) ? element_ulp(job->dtype, expected[i]) : 1;
    return error_in(ulp, element_value(job->dtype, element_load(job->dtype, got[0], i)),
                    expected[i]);
}

static double relative_error(const lanewise *job, int i) {
    (void)job;
    return error_in(quad_abs(expected[i]), got[0][i], expected[i]);
}

static double any_magnitude(random_source *rng, int lowest, int highest) {
    return ldexp(1 + random_fraction(rng), (int)random_between(rng, lowest, highest));
}

/* Error-free sums and products */

static void emit_pair(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    const ir_pair pair = (job->option ? ir_two_product : ir_two_sum)(b, in[0], in[1]);
    out[0] = pair.high;
    out[1] = pair.low;
}

static double pair_is_wrong(const lanewise *job, int i) {
    return got[0][i] != (double)expected[i] || got[1][i] != expected[i] - got[0][i] ||
           got[0][i] != (job->option ? x[i] * y[i] : x[i] + y[i]);
}

static void sums_and_products_are_exact(void **state) {
    (void)state;
    random_source rng = {1};
    for (int product = 0; product < 2; product++) {
        const int reach = product ? 249 : 29; /* binary128 holds the result */
        for (int i = 0; i < SAMPLES; i++) {
            x[i] = any_magnitude(&rng, -reach, reach) * (i % 3 - 1);
            y[i] = any_magnitude(&rng, -reach, reach) * (i % 2 ? 1 : -1);
            expected[i] = product ? (quad)x[i] * y[i] : (quad)x[i] + y[i];
        }
        check((lanewise){.emit = emit_pair, .dtype = RJ_F64, .option = product}, pair_is_wrong, 0);
    }
}

/* exp */

static double exp_argument(random_source *rng, int i, double lowest) {
    return i == 0       ? 0
           : i == 1     ? lowest
           : i % 4 == 0 ? -any_magnitude(rng, -70, 2)
                        : lowest * random_fraction(rng);
}

/* The option is the digits. */
static int exp_bias(int digits) {
    return digits == 53 ? 1000 : 127;
}

static void emit_exp(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    const ir_exp_factors factors = ir_exp_scaled(b, in[0], exp_bias(job->option), job->option);
    out[0] = ir_mul(b, factors.fraction, factors.power);
    out[1] = ir_like(in[0], b->tuning->has_fma);
}

static double share_of_exp_bound(const lanewise *job, int i) {
    const double depth = -(double)element_value(job->dtype, element_load(job->dtype, x, i));
    const double units = element_load(job->dtype, got[1], i) ? 3.5 + depth / 4 : 4 + 1.25 * depth;
    const double error =
        error_in(expected[i] * ldexp(units, -job->option),
                 element_value(job->dtype, element_load(job->dtype, got[0], i)), expected[i]);
    return depth == 0 && error != 0 ? INFINITY : error;
}

static void exp_is_within_its_bound(void **state) {
    (void)state;
    static const struct {
        rj_dtype dtype;
        int digits;
        double lowest;
    } cases[] = {{RJ_F32, 13, -175}, {RJ_F32, 24, -175}, {RJ_F64, 53, -1400}};
    random_source rng = {2};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        const rj_dtype dtype = cases[c].dtype;
        for (int i = 0; i < SAMPLES; i++) {
            const uint64_t bits =
                element_bits(dtype, i == 2 ? NAN : exp_argument(&rng, i, cases[c].lowest));
            element_store(dtype, x, i, bits);
            expected[i] = reference(mpfr_exp, (double)element_value(dtype, bits), 0,
                                    exp_bias(cases[c].digits));
        }
        check((lanewise){.emit = emit_exp, .dtype = dtype, .option = cases[c].digits},
              share_of_exp_bound, 1);
    }
}

static void emit_parts(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    (void)job;
    const ir_exp_parts parts = ir_exp_in_parts(b, in[0]);
    out[0] = parts.excess;
    out[1] = parts.powers[0];
    out[2] = parts.powers[1];
}

static double ulps_of_excess(const lanewise *job, int i) {
    (void)job;
    assert_true(isnormal(got[1][i]) && isnormal(got[2][i]));
    const quad power = (quad)got[1][i] * got[2][i];
    const quad right = power == 1 ? reference(mpfr_expm1, x[i], 0, 0) : expected[i] / power - 1;
    return error_in(element_ulp(RJ_F64, right), got[0][i], right);
}

static void exp_in_parts_keeps_the_excess(void **state) {
    (void)state;
    random_source rng = {3};
    for (int i = 0; i < SAMPLES; i++) {
        x[i] = exp_argument(&rng, i, -1400);
        expected[i] = reference(mpfr_exp, x[i], 0, 0);
    }
    check((lanewise){.emit = emit_parts, .dtype = RJ_F64}, ulps_of_excess, 1.5);
}

/* log */

static void check_both_accuracies(lanewise job) {
    job.option = 53;
    check(job, ulps, 1);
    job.option = 24;
    check(job, relative_error, 0x1p-28);
}

static void emit_log(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    out[0] = ir_log(b, in[0], NULL, job->option);
}

static void emit_scaled_log(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    out[0] = ir_log(b, in[0], in[1], job->option);
}

static void log_takes_any_number(void **state) {
    (void)state;
    static const double edges[] = {0,   -0.0, 1,       -1,      INFINITY,     -INFINITY,
                                   NAN, 1.5,  DBL_MAX, DBL_MIN, DBL_TRUE_MIN, -DBL_TRUE_MIN};
    random_source rng = {4};
    for (int scaled = 0; scaled < 2; scaled++) {
        for (int i = 0; i < SAMPLES; i++) {
            const int exponent = scaled ? (int)random_between(&rng, -1022, 1023) : 0;
            y[i] = ldexp(1, exponent);
            x[i] = i < COUNT_OF(edges) ? edges[i]
                   : i % 4 == 0        ? any_magnitude(&rng, -1074, 1023)
                   : i % 4 == 1 ? y[i] * (1 + any_magnitude(&rng, -54, -2) * (i & 4 ? 1 : -1))
                                : y[i] * any_magnitude(&rng, -2, 1);
            expected[i] = reference(mpfr_log, x[i], -exponent, 0);
        }
        check_both_accuracies(
            (lanewise){.emit = scaled ? emit_scaled_log : emit_log, .dtype = RJ_F64});
    }
}

static void emit_log1p(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    out[0] = ir_log1p(b, in[0], job->option);
}

static void log1p_loses_nothing_to_the_one(void **state) {
    (void)state;
    static const double edges[] = {0, DBL_TRUE_MIN, 0.5 - 0x1p-54, 0.5, 1, 2, 0x1p53, DBL_MAX};
    random_source rng = {5};
    for (int i = 0; i < SAMPLES; i++) {
        x[i] = i < COUNT_OF(edges) ? edges[i]
               : i % 4 == 0        ? any_magnitude(&rng, -1074, 1023)
               : i % 4 == 1        ? any_magnitude(&rng, -60, 60)
                                   : any_magnitude(&rng, -3, 2);
        expected[i] = reference(mpfr_log1p, x[i], 0, 0);
    }
    check_both_accuracies((lanewise){.emit = emit_log1p, .dtype = RJ_F64});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_and_products_are_exact),    cmocka_unit_test(exp_is_within_its_bound),
        cmocka_unit_test(exp_in_parts_keeps_the_excess),  cmocka_unit_test(log_takes_any_number),
        cmocka_unit_test(log1p_loses_nothing_to_the_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
