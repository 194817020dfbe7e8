/* A dialect is one framework's defaults and edge cases. Nothing after inference sees it. */
#ifndef RJ_SHAPE_DIALECT_H
#define RJ_SHAPE_DIALECT_H

#include "redjit_shape.h"

enum { RJ_DIALECT_END = RJ_MIR + 1 };

/* When a release corrects a dialect, the rules before it stay as an older edition, so that a saved
 * accumulator keeps the results that it had. Saved states hold these numbers. */
typedef enum rj_edition {
    RJ_EDITION_1_0 = 1,
    RJ_EDITION_1_1 = 2,
    RJ_EDITION_LATEST = RJ_EDITION_1_1
} rj_edition;

/* What an empty list of axes reduces. */
typedef enum { RJ_EMPTY_IS_NONE, RJ_EMPTY_IS_ALL, RJ_EMPTY_IS_ALL_BUT_FOR_TRUTH } rj_empty_rule;

/* Where ones go in a list that is too short. */
typedef enum { RJ_PAD_NEVER, RJ_PAD_IN_FRONT, RJ_PAD_BEHIND } rj_padding;

/* The result type of a sum of integers. */
typedef enum { RJ_TOTAL_SAME, RJ_TOTAL_WIDE, RJ_TOTAL_I64 } rj_total_rule;

typedef struct {
    const char *name;
    unsigned own_attributes; /* a bit for each rj_attribute that no other dialect takes */

    rj_empty_rule empty_axes;
    bool merges_repeated_axes;
    bool wraps_negative_axes;
    bool scalar_has_axis;
    bool indexes_first_axis; /* argmin and argmax, when the axes are unset */
    bool has_all_axes_mark;  /* the list (INT32_MAX) */
    bool second_input_wins;  /* over `axes` and `multiples`; otherwise both at once are an error */
    bool keepdims;           /* when the op leaves it unset */
    double correction;       /* likewise */

    bool has_empty_extremes;  /* min and max of nothing are the type's limits */
    bool zero_without_spread; /* var is 0 once the correction reaches the count */
    rj_total_rule integer_total;
    rj_dtype integer_real;   /* of a mean of integers; unset: the input's */
    bool real_must_be_asked; /* that mean needs a float out_dtype */

    bool lacks_tile;
    rj_padding few_multiples;
    bool tile_adds_axes;
    bool refuses_zero_multiple;
} rj_dialect_row;

/* The latest edition. */
extern const rj_dialect_row rj_dialect_rows[RJ_DIALECT_END];
extern const rj_dialect_row rj_dialect_rows_1_0[RJ_DIALECT_END];

/* For an edition and a dialect that are checked. */
static inline const rj_dialect_row *rj_dialect_rules(rj_edition edition, rj_dialect dialect) {
    return edition == RJ_EDITION_1_0 ? &rj_dialect_rows_1_0[dialect] : &rj_dialect_rows[dialect];
}

/* The release that brought in a checked edition, such as "1.0". */
const char *rj_edition_name(rj_edition edition);

rj_status rj_check_dialect(rj_dialect dialect);
rj_status rj_check_edition(rj_edition edition);

#endif
