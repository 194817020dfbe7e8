/* Draws input values that suit a request's statistics. */
#include "bench/workloads/data.h"

#include "bench/random.h"
#include "common/element.h"
#include "common/layout.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Elements after which the data repeat, since copying is far quicker than drawing. A prime, so
 * that rows do not fall into step with it. */
enum { PERIOD = 262139 };

const char *const data_kind_names[] = {
    [DATA_NOISE] = "noise",           [DATA_OFFSET] = "offset",
    [DATA_CONSTANT] = "constant",     [DATA_ZERO] = "zero",
    [DATA_SORTED] = "sorted",         [DATA_REVERSED] = "reversed",
    [DATA_ORGAN_PIPE] = "organ-pipe", [DATA_TWO_VALUED] = "two-valued",
    [DATA_MOSTLY_NAN] = "mostly-nan", NULL};

bool parse_data_kind(const char *text, data_kind *kind, problem *why) {
    for (*kind = 0; data_kind_names[*kind]; ++*kind)
        if (strcasecmp(text, data_kind_names[*kind]) == 0)
            return true;
    return fail(
        why,
        "'%.40s' is none of noise, offset, constant, zero, sorted, reversed, organ-pipe, two-valued and mostly-nan",
        text);
}

typedef struct {
    data_kind kind;
    bool is_float;
    bool is_half;
    bool is_bool;
    bool near_one;    /* so that a product neither overflows nor vanishes */
    bool positive;    /* so that a sum has a logarithm */
    bool gappy;       /* a tenth is NaN */
    bool mostly_zero; /* so that a search for a true can seldom stop early */
    bool mostly_one;  /* the same for a false */
    int64_t slice_length;
} recipe;

/* Near enough to normal: the sum of four uniform values, with variance 1. */
static double draw_normal(generator *random) {
    const uint64_t bits = random_bits(random);
    const double sum =
        (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return (sum / 0x10000 - 2) * sqrt(3);
}

static double draw_factor(generator *random, const recipe *wanted) {
    if (!wanted->is_float)
        return one_in(random, wanted->slice_length) ? 3 : 1;
    const double size = one_in(random, 1024) ? (one_in(random, 2) ? 1 + 0x1p-7 : 1 - 0x1p-7) : 1;
    return wanted->positive || one_in(random, 2) ? size : -size;
}

static double draw_noise(generator *random, const recipe *wanted) {
    if (wanted->mostly_zero || wanted->mostly_one)
        return one_in(random, 32 * wanted->slice_length) == wanted->mostly_zero;
    if (wanted->near_one)
        return draw_factor(random, wanted);
    if (!wanted->is_float)
        return wanted->is_bool ? one_in(random, 2) : random_below(random, 100);
    return wanted->positive ? fabs(draw_normal(random)) : draw_normal(random);
}

/* Kelvin, or pixels in the types that are too narrow for those. */
static double draw_with_offset(generator *random, const recipe *wanted) {
    if (!wanted->is_float)
        return wanted->is_bool ? 1 : 100 + random_below(random, 28);
    return wanted->is_half ? 128 + 10 * draw_normal(random) : 288 + draw_normal(random);
}

static bool follows_place(data_kind kind) {
    return kind == DATA_SORTED || kind == DATA_REVERSED || kind == DATA_ORGAN_PIPE;
}

static double on_ramp(const recipe *wanted, double height) {
    return wanted->is_float
               ? 100 * height
               : fmin(floor(height * (wanted->is_bool ? 2 : 100)), wanted->is_bool ? 1 : 100);
}

/* `place` runs from 0 to 1 along the input. */
static double draw_value(generator *random, const recipe *wanted, double place) {
    if (wanted->gappy &&
        (wanted->kind == DATA_MOSTLY_NAN ? !one_in(random, 20) : one_in(random, 10)))
        return NAN;
    switch (wanted->kind) {
    case DATA_NOISE:
    case DATA_MOSTLY_NAN:
        return draw_noise(random, wanted);
    case DATA_OFFSET:
        return draw_with_offset(random, wanted);
    case DATA_CONSTANT:
        return wanted->is_float ? 288.15 : wanted->is_bool ? 1 : 100;
    case DATA_SORTED:
        return on_ramp(wanted, place);
    case DATA_REVERSED:
        return on_ramp(wanted, 1 - place);
    case DATA_ORGAN_PIPE:
        return on_ramp(wanted, 1 - fabs(2 * place - 1));
    case DATA_TWO_VALUED:
        return one_in(random, 2);
    default:
        return 0;
    }
}

static recipe choose_recipe(const request *asked, data_kind kind, int64_t elements) {
    const bool is_float = element_type_of(asked->input.dtype).precision;
    const bool is_bool = asked->input.dtype == RJ_BOOL;
    const bool alone = asked->result.output_count == 1;
    const int64_t outputs = element_count(&asked->result.shape);
    return (recipe){
        .kind = kind,
        .is_float = is_float,
        .is_half = is_float && rj_dtype_size(asked->input.dtype) == 2,
        .is_bool = is_bool,
        .near_one = request_has(asked, RJ_PROD),
        .positive = request_has(asked, RJ_LOG_SUM),
        .gappy = is_float && asked->op.skip_nan,
        .mostly_zero = (alone && request_has(asked, RJ_ANY)) ||
                       (is_bool && alone && request_has(asked, RJ_ARGMAX)),
        .mostly_one = (alone && request_has(asked, RJ_ALL)) ||
                      (is_bool && alone && request_has(asked, RJ_ARGMIN)),
        .slice_length = 2 + elements / (outputs ? outputs : 1),
    };
}

static void repeat(char *data, size_t period, size_t bytes) {
    for (size_t done = period; done < bytes; done += period)
        memcpy(data + done, data, bytes - done < period ? bytes - done : period);
}

void fill_input(const request *asked, data_kind kind, void *data, size_t bytes) {
    const size_t size = rj_dtype_size(asked->input.dtype);
    const size_t period = bytes < PERIOD * size || follows_place(kind) ? bytes : PERIOD * size;
    const recipe wanted = choose_recipe(asked, kind, element_count(&asked->input.shape));
    generator random = {1};
    for (size_t i = 0; i < period / size; i++)
        element_store(asked->input.dtype, data, i,
                      draw_value(&random, &wanted, (double)(i * size) / (double)bytes));
    if (asked->input.byte_swapped)
        swap_bytes(asked->input.dtype, data, period / size);
    repeat(data, period, bytes);
}

/* In place, each call reads the results of the last. Weights of another size than 1 would then
 * shrink some elements until they are subnormal, and slow. */
static double draw_operand(generator *random, const rj_tensor *operand, bool in_place) {
    const element_type type = element_type_of(operand->dtype);
    if (operand->role == RJ_MASK)
        return random_below(random, 10) < 7;
    if (operand->role == RJ_WEIGHTS && in_place)
        return type.kind != 'u' && one_in(random, 2) ? -1 : 1;
    if (!type.precision)
        return 1 + random_below(random, 9);
    return (operand->role == RJ_BIAS ? -0.5 : 0.5) + ldexp(random_bits(random) >> 12, -52);
}

void fill_operand(const request *asked, int input, void *data, size_t bytes) {
    const rj_tensor *operand = &asked->inputs[input];
    const size_t size = rj_dtype_size(operand->dtype);
    const size_t period = bytes < PERIOD * size ? bytes : PERIOD * size;
    generator random = {1 + operand->role};
    for (size_t i = 0; i < period / size; i++) {
        /* A mask starts with a true, so that even a tiny one leaves some work. */
        const double value = i == 0 && operand->role == RJ_MASK
                                 ? 1
                                 : draw_operand(&random, operand, asked->in_place);
        element_store(operand->dtype, data, i, value);
    }
    repeat(data, period, bytes);
}
