/* The reference is binary128, which holds every element exactly. */
#include "tests/jit/ir/lanewise.h"
#include "tests/support/random.h"

#include <inttypes.h>
#include <math.h>

enum { ALL_HALVES = 1 << 16, SAMPLES = 1 << 13, ROOM = 4 * ALL_HALVES };

static uint64_t source[ROOM], expected[2][ROOM], got[2][ROOM];

static bool is_signed(rj_dtype dtype) {
    return element_types[dtype].lowest < 0;
}

static quad source_value(rj_dtype dtype, int64_t i) {
    return element_value(dtype, element_load(dtype, source, i));
}

/* Of few digits, so that it is often a tie of a narrower type, or next to one. */
static uint64_t near_a_tie(random_source *rng, rj_dtype dtype) {
    static const int digits[] = {1, 9, 12, 25, 54};
    const uint64_t top = (random_bits(rng) | UINT64_C(1) << 63) >> (64 - RANDOM_PICK(rng, digits));
    const int exponent = is_float(dtype) && random_one_in(rng, 2)
                             ? (int)random_between(rng, -152, 129)
                             : (int)random_between(rng, -2, 64);
    const long double value = ldexpl(top, exponent - ilogbl(top));
    const bool negative = is_signed(dtype) && random_one_in(rng, 2);
    return element_bits(dtype, negative ? -value : value) + (uint64_t)random_between(rng, -1, 1);
}

static int64_t fill_source(rj_dtype dtype) {
    const element_type *type = &element_types[dtype];
    if (type->bytes <= 2) {
        const int64_t count = INT64_C(1) << 8 * type->bytes;
        for (int64_t i = 0; i < count; i++)
            element_store(dtype, source, i, (uint64_t)i);
        return count;
    }
    const long double edges[] = {0,       -0.0,   INFINITY,   -INFINITY,    NAN,
                                 65520,   0x1p31, -0x1p31,    0x1p32,       0x1p63,
                                 -0x1p63, 0x1p64, 0x1.ffp127, type->lowest, type->highest};
    random_source rng = {dtype};
    for (int64_t i = 0; i < SAMPLES; i++)
        element_store(dtype, source, i,
                      i < 3 * COUNT_OF(edges) ? element_bits(dtype, edges[i / 3]) + i % 3 - 1
                      : i % 4                 ? near_a_tie(&rng, dtype)
                                              : random_bits(&rng));
    return SAMPLES;
}

static void compare(const lanewise *job, rj_dtype to, int result, vector_unit unit, int width) {
    for (int64_t i = 0; i < job->count; i++) {
        const uint64_t bits = element_load(to, got[result], i);
        const uint64_t right = expected[result][i];
        if (bits != right &&
            !(quad_is_nan(element_value(to, bits)) && quad_is_nan(element_value(to, right))))
            fail_msg("%s %#" PRIx64 " to %s is %#" PRIx64 ", not %#" PRIx64 " (%s, width %d)",
                     rj_dtype_name(job->dtype), element_load(job->dtype, source, i),
                     rj_dtype_name(to), bits, right, unit.tuning->name, width);
    }
}

static void set_expected(int result, int64_t i, rj_dtype to, quad value) {
    uint64_t element;
    element_store(to, &element, 0, to == RJ_BOOL ? value != 0 : element_bits(to, value));
    expected[result][i] = element_load(to, &element, 0);
}

/* Each check takes the next `widths` of the widths in turn. */
static void check(lanewise job, rj_dtype to, int results, int widths) {
    static int turn;
    vector_unit units[3];
    job.operands[0] = source;
    job.results[0] = got[0];
    job.results[1] = got[1];
    for (int u = host_units(units); u-- > 0;)
        for (int w = 0; w < widths; w++) {
            const int width = lanewise_widths[turn++ % COUNT_OF(lanewise_widths)];
            run_lanewise(&job, units[u], width);
            for (int result = 0; result < results; result++)
                compare(&job, to, result, units[u], width);
        }
}

static void emit_conversion(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    out[0] = ir_encode(b, ir_decode(b, in[0], job->dtype), is_signed(job->dtype), job->option);
}

static void check_conversion(rj_dtype from, rj_dtype to, int64_t count, int widths) {
    for (int64_t i = 0; i < count; i++)
        set_expected(0, i, to, source_value(from, i));
    check((lanewise){.emit = emit_conversion, .dtype = from, .option = to, .count = count}, to, 1,
          widths);
}

static void every_type_converts_to_every_type(void **state) {
    (void)state;
    for (rj_dtype from = RJ_BOOL; from <= RJ_F64; from++) {
        const int64_t count = fill_source(from);
        for (rj_dtype to = RJ_BOOL; to <= RJ_F64; to++)
            check_conversion(from, to, count, 1);
    }
}

static void halves_widen_at_every_width(void **state) {
    (void)state;
    for (rj_dtype from = RJ_F16; from <= RJ_BF16; from++)
        check_conversion(from, RJ_F32, fill_source(from), COUNT_OF(lanewise_widths));
}

/* Every half, the tie above it, and the two neighbours of that tie. */
static void halves_round_once_at_every_tie(void **state) {
    (void)state;
    for (rj_dtype to = RJ_F16; to <= RJ_BF16; to++)
        for (rj_dtype from = RJ_F32; from <= RJ_F64; from++) {
            for (int64_t i = 0; i < ALL_HALVES; i++) {
                const quad value = element_value(to, (uint64_t)i);
                const quad step = quad_is_finite(value) ? element_ulp(to, value) / 2 : 0;
                const uint64_t tie = element_bits(from, value + (i >> 15 ? -step : step));
                element_store(from, source, 4 * i, element_bits(from, value));
                for (int k = 1; k < 4; k++)
                    element_store(from, source, 4 * i + k, tie + k - 2);
            }
            check_conversion(from, to, ROOM, COUNT_OF(lanewise_widths));
        }
}

static void emit_split(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    ir_split_long(b, in[0], is_signed(job->dtype), &out[0], &out[1]);
}

static void longs_split_exactly(void **state) {
    (void)state;
    static const rj_dtype longs[] = {RJ_I64, RJ_U64};
    for (int t = 0; t < COUNT_OF(longs); t++) {
        const int64_t count = fill_source(longs[t]);
        for (int64_t i = 0; i < count; i++) {
            set_expected(0, i, RJ_F64, source_value(longs[t], i) - (uint32_t)source[i]);
            set_expected(1, i, RJ_F64, (uint32_t)source[i]);
        }
        check((lanewise){.emit = emit_split, .dtype = longs[t], .count = count}, RJ_F64, 2, 3);
    }
}

static void emit_small(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    out[0] = ir_small_to_float(b, in[0], job->option);
}

static void small_integers_round_once(void **state) {
    (void)state;
    const int64_t count = fill_source(RJ_I64);
    for (rj_dtype to = RJ_F32; to <= RJ_F64; to++) {
        for (int64_t i = 0; i < count; i++) {
            source[i] = (uint64_t)((int64_t)source[i] % (INT64_C(1) << 51));
            set_expected(0, i, to, (int64_t)source[i]);
        }
        const int bits = 8 * element_types[to].bytes;
        check((lanewise){.emit = emit_small, .dtype = RJ_I64, .option = bits, .count = count}, to,
              1, 3);
    }
}

static void emit_round(ir_builder *b, const lanewise *job, const ir_value *in, ir_value *out) {
    (void)job;
    out[0] = ir_round(b, in[0]);
}

static void ties_round_to_even(void **state) {
    (void)state;
    random_source rng = {1};
    for (rj_dtype dtype = RJ_F32; dtype <= RJ_F64; dtype++) {
        for (int64_t i = 0; i < SAMPLES; i++) {
            const int64_t limit = INT64_C(1) << random_below(&rng, element_types[dtype].precision);
            const double value = (double)random_between(&rng, 1 - limit, limit - 1) / (2 << i % 2);
            element_store(dtype, source, i, element_bits(dtype, value));
            set_expected(0, i, dtype, llrint(value));
        }
        check((lanewise){.emit = emit_round, .dtype = dtype, .count = SAMPLES}, dtype, 1, 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_converts_to_every_type),
        cmocka_unit_test(halves_widen_at_every_width),
        cmocka_unit_test(halves_round_once_at_every_tie),
        cmocka_unit_test(longs_split_exactly),
        cmocka_unit_test(small_integers_round_once),
        cmocka_unit_test(ties_round_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
