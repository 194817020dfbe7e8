/* How a tally is emitted. It works at two levels. Within a block it has cheap accumulators, with a
 * lane for each lane of the panel. The block then becomes a state, with a lane for each output,
 * which is the same on every CPU and merges with any other:
 *
 *   adjustment -> begin -> step, step, ... -> close -> fold -> review -> flush -> merge
 *                   ^------------------- another look ------------'
 *
 * An adjustment is what a step applies to each element before it adds: a shift, a scale or a peak.
 * Every builder works lane by lane and knows nothing of loops, so a tally serves every panel. */
#ifndef RJ_JIT_TALLIES_TALLY_H
#define RJ_JIT_TALLIES_TALLY_H

#include "jit/ir/elementary.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/reduce_schedule.h"

/* Vectors of one width. A field that the schedule has no use for is NULL. */
typedef struct {
    ir_value at[RJ_MAX_FIELDS];
} rj_fields;

/* The fields of every tally. */
typedef struct {
    rj_fields of[RJ_TALLY_END];
} rj_bundle;

/* What follows from a softmax's scale. All but that are scalars of its lanes' type. */
typedef struct {
    ir_value scale;    /* an f64, and never negative */
    ir_pair doublings; /* of a term, as its element rises by 1 */
    ir_value floor;    /* how far below the shift a term becomes 0 */
    ir_value room;     /* how far from the shift a peak may lie */
} rj_exp_rate;

/* What a builder is emitting: which tally, of which kernel, in vectors of how many lanes. */
typedef struct {
    ir_builder *b;
    const rj_reduce_schedule *schedule;
    const rj_numerics *numerics;
    rj_dtype dtype;
    rj_tally tally;
    int width;
    int chain; /* in a step */
    bool is_quick_look;
    const rj_exp_rate *rate; /* but not in a fold or a merge */
} rj_tally_context;

/* What a step reads. */
typedef struct {
    ir_value elements;
    ir_value masked;       /* i1s, if the numerics mask: the elements that a mask leaves out */
    ir_value weights;      /* in their own type, if the numerics weigh */
    ir_value weight_scale; /* f64s, or NULL for 1 */
    ir_value position;     /* an i64: the flat index of the step's first lane, from the block's */
} rj_sample;

/* A block that has been read, with a lane for each output. */
typedef struct {
    const rj_bundle *adjustments;
    const rj_bundle *totals;
    ir_value count; /* an i64: each output's elements in the block, used or not */
    ir_value index; /* an i64: the flat index of its first element */
} rj_block;

/* Those marked with a star may be NULL. */
typedef struct {
    /* A tally that must read the block first, as max does for logsumexp; or RJ_TALLY_NONE. */
    rj_tally previews;
    /* (*) Gives each output's adjustment, such as a shift or a scale, from one of its elements in
     * the block or from the preview's total. The element is 0 if none that is used was found. */
    rj_fields (*adjustment)(const rj_tally_context *c, ir_value first);
    /* The accumulators before any element, and after one more vector of them. */
    rj_fields (*begin)(const rj_tally_context *c);
    rj_fields (*step)(const rj_tally_context *c, rj_fields sums, rj_fields adjustment,
                      rj_sample sample);
    /* An element that changes nothing. A tally that joins lanes gets it in the place of those
     * that a tail has read before. Its accumulators have fewer lanes, until it closes them. */
    int neutral;

    /* (*) Readies a chain for folding. `indices` holds each lane's flat index within the panel. */
    rj_fields (*close)(const rj_tally_context *c, rj_fields sums, ir_value indices);
    /* Joins the accumulators of two lanes of one output. */
    rj_fields (*fold)(const rj_tally_context *c, rj_fields x, rj_fields y);
    /* (*) Gives the lanes that need another look, or NULL, and sets their new adjustment. */
    ir_value (*review)(const rj_tally_context *c, const rj_block *block, rj_fields *adjustment);
    /* (*) The block's state, with the fields of shape/plan/tally.c. If NULL, the totals are that.
     */
    rj_fields (*flush)(const rj_tally_context *c, const rj_block *block);
    /* The state of the elements of both. `y` is the later one. */
    rj_fields (*merge)(const rj_tally_context *c, rj_fields x, rj_fields y);
    /* (*) The state of the same elements, had their weights been higher by a factor. */
    rj_fields (*reweigh)(const rj_tally_context *c, rj_fields state, ir_value factor);
    /* (*) The lanes of a chain or a state that no further element could change. */
    ir_value (*settled)(const rj_tally_context *c, rj_fields fields);
    /* (*) The state of the same elements, had their flat indices been higher by an i64. */
    rj_fields (*move)(const rj_tally_context *c, rj_fields state, ir_value offset);
} rj_tally_builder;

rj_tally_context rj_tally_context_of(ir_builder *b, const rj_reduce_schedule *schedule,
                                     rj_tally tally, int width);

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
/* Takes i64s that are times. */
ir_value rj_is_nat(ir_builder *b, ir_value elements);

/* The lanes that are masked or are a NaN to be skipped; or NULL if there can be none. */
ir_value rj_is_left_out(const rj_tally_context *c, rj_sample sample);
/* `x`, with `neutral` in the lanes of `left_out`, which may be NULL. */
ir_value rj_unless(ir_builder *b, ir_value left_out, ir_value x, double neutral);
/* The elements; those as floats; and the weights, as f64s with their scale. Each is 0 where it is
 * left out. */
ir_value rj_used_elements(const rj_tally_context *c, rj_sample sample);
ir_value rj_used_reals(const rj_tally_context *c, rj_sample sample, int bits);
ir_value rj_used_weights(const rj_tally_context *c, rj_sample sample);
/* Adds the weights times x, or if that is NULL the weights alone, in the lanes that are used. */
ir_value rj_add_weighted(const rj_tally_context *c, ir_value sum, rj_sample sample, ir_value x);
/* `scaled`, which comes from `x`, but 0 where a finite x has no weight. There the scale takes no
 * heed of x, and may have made it overflow. */
ir_value rj_unless_weightless(ir_builder *b, ir_value weights, ir_value x, ir_value scaled);

/* sum + x, by the instruction that the schedule has chosen for this chain. */
ir_value rj_add_in_step(const rj_tally_context *c, ir_value sum, ir_value x);

/* The lanes that the tally joins; and their accumulators, each in the first of its lanes, with
 * `neutral` in the others. */
int rj_joined_lanes(const rj_tally_context *c);
ir_value rj_unjoin(const rj_tally_context *c, ir_value joined, int neutral);
/* A fold that adds every field. */
rj_fields rj_add_fields(const rj_tally_context *c, rj_fields x, rj_fields y);

#endif
