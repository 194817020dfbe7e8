#include "tests/support/data.h"

#include "tests/support/element.h"
#include "tests/support/random.h"

#include <math.h>

typedef struct {
    random_source rng;
    rj_dtype dtype;
    const element_type *type;
    int64_t count;
    int64_t position;
    /* Drawn once for each slice: */
    int variety;
    int64_t marked; /* a position */
    double level;   /* in [0, 1) */
    long double sign;
    long double carried; /* from one element to a later one */
} pattern;

static uint64_t bits_of(const pattern *p, long double value) {
    return element_bits(p->dtype, value);
}

static long double extreme(const pattern *p) {
    return p->sign < 0 ? p->type->lowest : p->type->highest;
}

/* So large that adding 1 to it in its own type is lost, where the range allows. */
static long double large(const pattern *p) {
    if (!is_float(p->dtype))
        return extreme(p);
    return p->sign * fminl(ldexpl(1, p->type->precision + 3), p->type->highest / 4);
}

static long double noise(pattern *p) {
    const double bell = random_bell(&p->rng);
    if (is_float(p->dtype))
        return bell;
    if (p->dtype == RJ_BOOL)
        return bell > 0;
    return 40 * bell + (p->type->lowest < 0 ? 0 : 125);
}

/* Of either sign, quiet or signalling. */
static uint64_t any_nan(pattern *p) {
    const uint64_t payload = random_one_in(&p->rng, 4) ? 1 : random_bits(&p->rng) | 1;
    return bits_of(p, INFINITY) | payload;
}

static uint64_t normal(pattern *p) {
    return bits_of(p, noise(p));
}

static uint64_t ties(pattern *p) {
    static const double values[] = {0.0, -0.0, 1, -1, 2, -2};
    const double value = values[random_below(&p->rng, 2 + p->variety % 5)];
    return bits_of(p, p->type->lowest < 0 ? value : value + 1);
}

static uint64_t offset(pattern *p) {
    long double base = large(p) * (0.5 + p->level / 4);
    if (is_float(p->dtype))
        base = ldexpl(base, -6 - p->variety % 3 * p->type->precision / 5);
    return bits_of(p, base + 3 * random_bell(&p->rng));
}

static uint64_t outlier_at(pattern *p, int64_t position) {
    if (p->position == position)
        return bits_of(p, p->variety % 4 == 3 ? 0.1 : large(p) * (1 - p->level / 4));
    return bits_of(p, p->variety % 4 == 0 ? noise(p) / 8 : p->variety % 4 == 1);
}

static uint64_t outlier_first(pattern *p) {
    return outlier_at(p, 0);
}

static uint64_t outlier_last(pattern *p) {
    return outlier_at(p, p->count - 1);
}

static uint64_t cancelling(pattern *p) {
    if (p->position % 3 == 1 || (p->position % 3 == 0 && p->position + 2 >= p->count))
        return normal(p);
    p->carried = p->position % 3 ? -p->carried : large(p) * random_fraction(&p->rng);
    return bits_of(p, p->carried);
}

static uint64_t constant(pattern *p) {
    const long double netcdf_fill = fminl(9.96921e36, p->type->highest);
    const long double values[] = {0.1, large(p) * p->level, extreme(p) * p->level, 3,
                                  255, netcdf_fill};
    return bits_of(p, values[p->variety % COUNT_OF(values)]);
}

static uint64_t ramp(pattern *p) {
    const long double rise = (long double)(p->position + 1) / p->count;
    const long double heights[] = {1, 30, 900, p->count};
    const long double height = is_float(p->dtype) ? heights[p->variety % 4] : p->type->highest;
    return bits_of(p, height * (p->sign > 0 ? rise : 1 - rise) * (1 - p->level / 2));
}

static uint64_t near_one(pattern *p) {
    if (!is_float(p->dtype))
        return p->variety % 2 ? normal(p) | 1 : bits_of(p, p->position == p->marked ? 3 : 1);
    const double sign = p->variety % 2 && random_one_in(&p->rng, 2) ? -1 : 1;
    return bits_of(p, sign * (1 + random_bell(&p->rng) * fmin(0.25, 100.0 / (double)p->count)));
}

/* Two values by turns, so that the variance is often a whole number. */
static uint64_t two_values(pattern *p) {
    const int digits = is_float(p->dtype) ? p->type->precision : 8 * p->type->bytes;
    const long double half_gap = floorl(powl(2, fmin(digits - 2, 32) * p->level));
    const long double base = p->variety % 2 ? 0 : floorl(large(p) / 32);
    const bool is_high = p->variety % 3 ? p->position % 2 : 2 * p->position < p->count;
    return bits_of(p, base + 2 * half_gap * is_high);
}

/* Zeros or none, but for at most one place. */
static uint64_t sparse(pattern *p) {
    const bool differs = p->position == p->marked && p->variety % 3 > 0;
    if (differs == (p->sign > 0))
        return bits_of(p, random_one_in(&p->rng, 2) ? 0.0 : -0.0);
    const int magnitude_bits = 8 * p->type->bytes - is_float(p->dtype);
    return UINT64_C(1) << random_below(&p->rng, magnitude_bits);
}

static uint64_t limits(pattern *p) {
    const long double values[] = {
        extreme(p), extreme(p) * random_fraction(&p->rng), p->type->lowest, p->type->highest, 0, 1};
    return bits_of(p, values[random_below(&p->rng, 1 + p->variety % COUNT_OF(values))]);
}

static uint64_t any_bits(pattern *p) {
    return random_bits(&p->rng);
}

static uint64_t subnormal(pattern *p) {
    const int below = p->variety % p->type->precision;
    return bits_of(p, ldexpl(noise(p), p->type->min_exponent - below));
}

/* Anywhere in the type's range; in some slices the scale jumps part of the way along. */
static uint64_t scaled(pattern *p) {
    const double level = p->variety % 2 && p->position >= p->marked ? 1 - p->level : p->level;
    return bits_of(p, ldexpl(noise(p), (int)(p->type->min_exponent * (1 - 2 * level))));
}

/* Each factor is undone by another, next to it or at the far end, so that the product is near 1
 * though parts of it are far beyond f64's range. Some slices have a zero too. */
static uint64_t swinging(pattern *p) {
    const int64_t mirrored = p->count - 1 - p->position;
    const int64_t turns[] = {p->position % 2 ? -1 : mirrored > 0,
                             (p->position < mirrored) - (p->position > mirrored)};
    const int exponent = (int)(p->sign * p->level * p->type->min_exponent);
    if (p->variety % 5 == 0 && p->position == p->marked)
        return 0;
    const long double wobble = 1 + random_bell(&p->rng) * fmin(0.25, 10.0 / (double)p->count);
    return bits_of(p, ldexpl(wobble, exponent * (int)turns[p->variety % 2]));
}

static uint64_t one_nan(pattern *p) {
    const int64_t places[] = {p->marked, 0, p->count - 1, -1};
    return p->position == places[p->variety % COUNT_OF(places)] ? any_nan(p) : normal(p);
}

static uint64_t mostly_nan(pattern *p) {
    const bool choices[] = {true, p->position != p->marked,
                            p->position<p->marked, p->position> p->marked,
                            random_one_in(&p->rng, 2)};
    if (choices[p->variety % COUNT_OF(choices)])
        return any_nan(p);
    return random_one_in(&p->rng, 1 + p->variety % 4) && p->level < 0.25
               ? bits_of(p, p->sign * INFINITY)
               : offset(p);
}

static uint64_t infinite(pattern *p) {
    const bool choices[] = {true, p->position == 0, p->position == p->marked,
                            p->position < p->marked, random_one_in(&p->rng, 1 + p->count / 3)};
    const int choice = p->variety % COUNT_OF(choices);
    if (!choices[choice])
        return normal(p);
    const long double values[] = {p->sign * INFINITY, -p->sign * INFINITY, NAN};
    return bits_of(p, choice == COUNT_OF(choices) - 1 ? RANDOM_PICK(&p->rng, values) : values[0]);
}

static const struct {
    const char *name;
    uint64_t (*next)(pattern *);
} kinds[DATA_KINDS] = {
    [DATA_NORMAL] = {"normal", normal},
    [DATA_TIES] = {"ties", ties},
    [DATA_OFFSET] = {"large offset", offset},
    [DATA_OUTLIER_FIRST] = {"outlier first", outlier_first},
    [DATA_OUTLIER_LAST] = {"outlier last", outlier_last},
    [DATA_CANCELLING] = {"cancelling", cancelling},
    [DATA_CONSTANT] = {"constant", constant},
    [DATA_RAMP] = {"ramp", ramp},
    [DATA_NEAR_ONE] = {"near one", near_one},
    [DATA_TWO_VALUES] = {"two values", two_values},
    [DATA_SPARSE] = {"sparse", sparse},
    [DATA_LIMITS] = {"limits", limits},
    [DATA_ANY_BITS] = {"any bits", any_bits},
    [DATA_SUBNORMAL] = {"subnormal", subnormal},
    [DATA_SCALED] = {"scaled", scaled},
    [DATA_SWINGING] = {"swinging", swinging},
    [DATA_ONE_NAN] = {"one NaN", one_nan},
    [DATA_MOSTLY_NAN] = {"mostly NaN", mostly_nan},
    [DATA_INFINITE] = {"infinite", infinite},
};

const char *data_kind_name(data_kind kind) {
    return kinds[kind].name;
}

int data_kind_count(rj_dtype dtype) {
    return is_float(dtype) ? DATA_KINDS : DATA_KINDS_OF_INTEGERS;
}

void data_fill(rj_dtype dtype, void *array, const slicing *slices, data_kind kind, uint64_t seed) {
    pattern p = {.rng = {seed},
                 .dtype = dtype,
                 .type = &element_types[dtype],
                 .count = view_count(&slices->slice)};
    cursor starts = {.axes = &slices->starts};
    cursor within = {.axes = &slices->slice};
    for (int64_t left = p.count ? view_count(&slices->starts) : 0; left > 0; left--) {
        const int64_t start = cursor_next(&starts);
        p.variety = (int)random_below(&p.rng, 60);
        p.marked = random_below(&p.rng, p.count);
        p.level = random_fraction(&p.rng);
        p.sign = random_one_in(&p.rng, 2) ? -1 : 1;
        for (p.position = 0; p.position < p.count; p.position++) {
            uint64_t bits = kinds[kind].next(&p);
            if (dtype == RJ_BOOL && bits == 1)
                bits = (uint64_t)random_between(&p.rng, 1, UINT8_MAX);
            element_store(dtype, array, start + cursor_next(&within), bits);
        }
    }
}
