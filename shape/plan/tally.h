/* A tally is what a kernel keeps while it reads, such as a sum of squares. Its state is what it
 * knows about some elements, in a form that merges with any other. This is the one description of
 * each state's fields: kernels, accumulators and saved states all follow it. */
#ifndef RJ_SHAPE_PLAN_TALLY_H
#define RJ_SHAPE_PLAN_TALLY_H

#include "shape/op/stat.h"

/* A bit for each rj_tally. */
typedef uint32_t rj_tally_set;

/* The first tally of `set` after `tally`, or RJ_TALLY_NONE. */
static inline rj_tally rj_next_tally(rj_tally_set set, rj_tally tally) {
    const rj_tally_set later = set >> (tally + 1) << (tally + 1);
    return later ? (rj_tally)__builtin_ctz(later) : RJ_TALLY_NONE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `tally` is declared here. */
#define RJ_EACH_TALLY(tally, set)                                                      \
    for (rj_tally tally = rj_next_tally(set, RJ_TALLY_NONE); (tally) != RJ_TALLY_NONE; \
         (tally) = rj_next_tally(set, tally))
/* NOLINTEND(bugprone-macro-parentheses) */

enum { RJ_MAX_FIELDS = 6 };

/* The places of the fields. docs/streams.md says what each one means. */
enum { RJ_SUM_HIGH, RJ_SUM_LOW, RJ_SUM_SCALE };
enum { RJ_PRODUCT_FRACTION, RJ_PRODUCT_EXPONENT };
enum { RJ_INTEGER_LOW, RJ_INTEGER_HIGH };
enum {
    RJ_MOMENTS_SHIFT,
    RJ_MOMENTS_OFFSET,
    RJ_MOMENTS_SCALE,
    RJ_MOMENTS_COUNT,
    RJ_MOMENTS_M2,
    RJ_MOMENTS_M2_LOW
};
enum { RJ_ARG_BEST, RJ_ARG_RANK };
enum { RJ_EXP_PEAK, RJ_EXP_REST, RJ_EXP_REST_LOW };
/* No accumulator keeps this tally. jit/tallies/partition.c explains it. */
enum { RJ_PARTITION_SUM, RJ_PARTITION_SUM_LOW, RJ_PARTITION_SHIFT, RJ_PARTITION_SCALE };

/* A field's type, and when it is there. None takes more than 8 bytes. */
typedef enum {
    RJ_STATE_NONE,
    RJ_STATE_F64,
    RJ_STATE_ERROR,        /* an f64 of rounding errors, if merges are compensated */
    RJ_STATE_SCALE,        /* an f64 power of two, if the data may need scaling */
    RJ_STATE_WEIGHT_SCALE, /* the same, if the weights may */
    RJ_STATE_EXPONENT,     /* an i64, if a product may leave f64's range */
    RJ_STATE_LOW_LIMB,     /* the low 32 or 64 bits of an integer sum */
    RJ_STATE_HIGH_LIMB,    /* the next 64, if the sum may need them */
    RJ_STATE_WRAPPED,      /* an integer as wide as the tally's lanes */
    RJ_STATE_VALUE,        /* an element; for f16 and bf16, its 16-bit key */
    RJ_STATE_FLAGS,        /* an integer as wide as an element */
    RJ_STATE_INDEX         /* an integer that holds any index into a slice */
} rj_state_field;

typedef struct {
    const char *name;
    rj_state_field fields[RJ_MAX_FIELDS];
} rj_tally_row;

extern const rj_tally_row rj_tally_rows[RJ_TALLY_END];

static inline const char *rj_tally_name(rj_tally tally) {
    return rj_tally_rows[tally].name;
}

/* The most fields that the tally's state has, for any request. */
int rj_tally_field_count(rj_tally tally);

#endif
