/* Draws input values that suit a request's statistics. */
#include "bench/data.h"

#include "bench/random.h"
#include "common/element.h"
#include "common/layout.h"

#include <math.h>
#include <string.h>

/* Elements after which the data repeat, since copying is far quicker than drawing. A prime, so
 * that rows do not fall into step with it. */
enum { PERIOD = 262139 };

typedef struct {
    bool is_float;
    bool is_bool;
    bool near_one;    /* so that a product neither overflows nor vanishes */
    bool positive;    /* so that a sum has a logarithm */
    bool gappy;       /* a tenth is NaN */
    bool mostly_zero; /* for any, so that few slices can stop early */
    bool mostly_one;  /* the same for all */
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

static double draw_value(generator *random, const recipe *wanted) {
    if (wanted->gappy && one_in(random, 10))
        return NAN;
    if (wanted->mostly_zero || wanted->mostly_one)
        return one_in(random, 32 * wanted->slice_length) == wanted->mostly_zero;
    if (wanted->near_one)
        return draw_factor(random, wanted);
    if (!wanted->is_float)
        return wanted->is_bool ? one_in(random, 2) : random_below(random, 100);
    return wanted->positive ? fabs(draw_normal(random)) : draw_normal(random);
}

static recipe choose_recipe(const request *asked, int64_t elements) {
    const bool is_float = element_type_of(asked->input.dtype).precision;
    const bool alone = asked->result.output_count == 1;
    const int64_t outputs = element_count(&asked->result.shape);
    return (recipe){
        .is_float = is_float,
        .is_bool = asked->input.dtype == RJ_BOOL,
        .near_one = request_has(asked, RJ_PROD),
        .positive = request_has(asked, RJ_LOG_SUM),
        .gappy = is_float && asked->op.skip_nan,
        .mostly_zero = alone && request_has(asked, RJ_ANY),
        .mostly_one = alone && request_has(asked, RJ_ALL),
        .slice_length = 2 + elements / (outputs ? outputs : 1),
    };
}

void fill_input(const request *asked, void *data, size_t bytes) {
    const size_t size = rj_dtype_size(asked->input.dtype);
    const size_t period = bytes < PERIOD * size ? bytes : PERIOD * size;
    const recipe wanted = choose_recipe(asked, element_count(&asked->input.shape));
    generator random = {1};
    for (size_t i = 0; i < period / size; i++)
        element_store(asked->input.dtype, data, i, draw_value(&random, &wanted));
    for (size_t done = period; done < bytes; done += period)
        memcpy((char *)data + done, data, bytes - done < period ? bytes - done : period);
}
