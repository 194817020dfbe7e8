/* A dialect is one framework's defaults and edge cases. Nothing after inference sees it. */
#ifndef RJ_SHAPE_OP_DIALECT_H
#define RJ_SHAPE_OP_DIALECT_H

#include "shape/op/stat.h"

enum { RJ_DIALECT_END = RJ_MIR + 1 };

/* When a release corrects a dialect, the rules before it stay as an older edition, so that a saved
 * accumulator keeps the results that it had. Saved states hold these numbers. */
typedef enum rj_edition {
    RJ_EDITION_1_0 = 1,
    RJ_EDITION_1_1 = 2,
    RJ_EDITION_LATEST = RJ_EDITION_1_1
} rj_edition;

/* What an empty list of axes reduces. The last rule is none for any and all, and otherwise all. */
typedef enum { RJ_EMPTY_IS_NONE, RJ_EMPTY_IS_ALL, RJ_EMPTY_IS_ALL_BUT_FOR_TRUTH } rj_empty_rule;

/* Where ones go in a list that is too short. */
typedef enum { RJ_PAD_NEVER, RJ_PAD_IN_FRONT, RJ_PAD_BEHIND } rj_padding;

/* The result type of a sum of integers: the input's, 64 bits with the input's sign, or i64. */
typedef enum { RJ_TOTAL_SAME, RJ_TOTAL_WIDE, RJ_TOTAL_I64 } rj_total_rule;

/* The older editions leave a new rule at 0, so its 0 must mean what they did. */
typedef struct {
    const char *name;
    unsigned own_attributes; /* a bit for each rj_attribute that not every dialect takes */

    rj_empty_rule empty_axes;
    bool merges_repeated_axes;
    bool wraps_negative_axes;
    bool scalar_has_axis;    /* axes 0 and -1 are in range for a scalar */
    bool indexes_first_axis; /* argmin and argmax reduce axis 0 when the axes are unset */
    bool has_all_axes_mark;  /* the list (INT32_MAX) means all axes */
    bool pools_to_end;       /* reduce_to_end heeds keepdims, and may start after the last axis */
    bool keepdims;           /* the default, for an op that leaves it unset */
    double correction;       /* the default too */

    bool second_input_wins;  /* over the op's own list; otherwise both at once are an error */
    bool full_multiples_win; /* but the op's multiples win if they have an entry for each axis */
    bool casts_second_input; /* the second input may have any type and rank */

    bool has_empty_extremes;   /* min and max of nothing are the type's limits */
    bool zero_without_freedom; /* var is 0 once the correction reaches the count */
    rj_total_rule integer_total;
    rj_dtype integer_real;                    /* of a mean of integers; unset: the input's */
    bool real_must_be_asked;                  /* that mean needs a float out_dtype */
    rj_dtype integer_exceptions[RJ_STAT_END]; /* a statistic's own type for integers and bool */
    bool truth_keeps_u8;                      /* any and all of u8 give u8 */
    bool sum_to_shape_widens; /* the gradient of broadcast has a sum's type, if it sums an axis */

    bool weights_give_axes; /* a norm with unset axes spans as many last ones as its weights have */
    bool rms_eps_is_of_type; /* the default is the epsilon of f32, or for f64 data of f64 */

    bool median_is_lower; /* of the two middle elements, and not their mean */

    bool lacks_tile;
    rj_padding few_multiples;
    bool tile_adds_axes;
    bool refuses_zero_multiple;

    bool minus_one_keeps_extent; /* in a broadcast's shape */
    bool broadcasts_both_ways;   /* that shape stretches to fit the input too */
} rj_dialect_row;

/* The latest edition. */
extern const rj_dialect_row rj_dialect_rows[RJ_DIALECT_END];
extern const rj_dialect_row rj_dialect_rows_1_0[RJ_DIALECT_END];

/* For an edition and a dialect that are checked. */
static inline const rj_dialect_row *rj_dialect_rules(rj_edition edition, rj_dialect dialect) {
    const bool is_old = edition == RJ_EDITION_1_0 && rj_dialect_rows_1_0[dialect].name;
    return is_old ? &rj_dialect_rows_1_0[dialect] : &rj_dialect_rows[dialect];
}

/* The release that brought in a checked edition, such as "1.0". */
const char *rj_edition_name(rj_edition edition);

rj_status rj_check_dialect(rj_dialect dialect);
rj_status rj_check_edition(rj_edition edition);

#endif
