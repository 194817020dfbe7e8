/* A tally is what statistics keep while they read. It works at two levels. Over a block it has
 * cheap accumulators: `begin`, `step`, `close` and `fold`. A block then flushes into a state, which
 * is independent of form and CPU, and merges with any other. Every builder works lane by lane and
 * knows nothing of loops, so a tally serves every form. */
#ifndef RJ_JIT_TALLIES_TALLY_H
#define RJ_JIT_TALLIES_TALLY_H

#include "jit/ir/ir.h"
#include "shape/base/dtype.h"
#include "shape/plan/state_layout.h"
#include "shape/schedule/reduce/reduce_schedule.h"

/* Vectors of one width. A field that the schedule has no use for is NULL. */
typedef struct {
    ir_value at[RJ_MAX_FIELDS];
} rj_fields;

typedef struct {
    rj_fields of[RJ_TALLY_END];
} rj_bundle;

/* Where a builder works. */
typedef struct {
    ir_builder *b;
    const rj_reduce_schedule *schedule;
    const rj_numerics *numerics;
    rj_dtype dtype;
    rj_tally tally;
    int width;
    int chain;          /* in a step */
    bool is_quick_look; /* in a quick first look, whose shift is 0 and scale 1 */
} rj_tally_context;

/* What a step reads. */
typedef struct {
    ir_value elements;
    ir_value position; /* an i64: the flat index of the step's first lane, from the block's */
} rj_sample;

/* A block that has been read, with a lane for each output. */
typedef struct {
    const rj_bundle *adjustments;
    const rj_bundle *totals;
    ir_value count; /* an i64: each output's elements in the block, NaN included */
    ir_value index; /* an i64: the flat index of its first element */
} rj_block;

/* Those marked with a star may be NULL. */
typedef struct {
    /* A tally that must read the block first. */
    rj_tally previews;
    /* (*) Gives each output's adjustment, such as a shift or a scale, from its first element in the
     * block or from the preview's total. */
    rj_fields (*adjustment)(const rj_tally_context *c, ir_value first);
    rj_fields (*begin)(const rj_tally_context *c);
    rj_fields (*step)(const rj_tally_context *c, rj_fields sums, rj_fields adjustment,
                      rj_sample sample);
    /* (*) Readies a chain for folding. `indices` holds each lane's flat index within the panel. */
    rj_fields (*close)(const rj_tally_context *c, rj_fields sums, ir_value indices);
    rj_fields (*fold)(const rj_tally_context *c, rj_fields x, rj_fields y);
    /* (*) Gives the lanes that need another look, or NULL, and sets their new adjustment. */
    ir_value (*review)(const rj_tally_context *c, const rj_block *block, rj_fields *adjustment);
    /* (*) If NULL, the totals are the state. */
    rj_fields (*flush)(const rj_tally_context *c, const rj_block *block);
    rj_fields (*merge)(const rj_tally_context *c, rj_fields x, rj_fields y);
    /* (*) The lanes of a chain or a state that no further element could change. */
    ir_value (*settled)(const rj_tally_context *c, rj_fields fields);
    /* (*) The state of the same elements, had their flat indices been higher by an i64. */
    rj_fields (*move)(const rj_tally_context *c, rj_fields state, ir_value offset);
} rj_tally_builder;

extern const rj_tally_builder *const rj_tally_builders[RJ_TALLY_END];

rj_tally_context rj_tally_context_of(ir_builder *b, const rj_reduce_schedule *schedule,
                                     rj_tally tally, int width);

/* The first tally of `set` after `tally`, or RJ_TALLY_NONE. */
rj_tally rj_next_tally(rj_tally_set set, rj_tally tally);

/* NOLINTBEGIN(bugprone-macro-parentheses): `tally` is declared here. */
#define RJ_EACH_TALLY(tally, set)                                                      \
    for (rj_tally tally = rj_next_tally(set, RJ_TALLY_NONE); (tally) != RJ_TALLY_NONE; \
         (tally) = rj_next_tally(set, tally))
/* NOLINTEND(bugprone-macro-parentheses) */

/* For the builders */

ir_type rj_floats(const rj_tally_context *c, int bits);
ir_type rj_integers(const rj_tally_context *c, int bits);

/* The elements as floats of `bits`. */
ir_value rj_reals(const rj_tally_context *c, ir_value elements, int bits);
/* A float's bits without the sign; an integer as it is. Either is 0 only for a zero. */
ir_value rj_unsigned_bits(const rj_tally_context *c, ir_value elements);
/* The bits of inf in f16 or bf16, whichever the elements are. */
int rj_half_infinity(const rj_tally_context *c);
/* Takes float elements. */
ir_value rj_is_nan(const rj_tally_context *c, ir_value elements);
/* The elements, with 0 for each NaN that is to be skipped. */
ir_value rj_without_nan(const rj_tally_context *c, ir_value elements);

/* sum + x. Conversions take the adders' ports, so where the elements need them this is a
 * multiply-add by 1; in every other chain, if the multipliers have as much to do. */
ir_value rj_add_beside_conversions(const rj_tally_context *c, ir_value sum, ir_value x);

/* A fold that adds every field. */
rj_fields rj_add_fields(const rj_tally_context *c, rj_fields x, rj_fields y);

#endif
