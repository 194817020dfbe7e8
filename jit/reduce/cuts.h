/* Where a reduction is cut into strips, blocks and chunks. An exact schedule has decided that. For
 * a variant it has only set bounds, and each call makes its own cuts. */
#ifndef RJ_JIT_REDUCE_CUTS_H
#define RJ_JIT_REDUCE_CUTS_H

#include "jit/reduce/emitter.h"

/* At the start of a function, gives the emitter its numbers. `call` is NULL in an exact kernel. */
void rj_open_nest(rj_reduce_emitter *e, ir_value call);

/* Makes a variant's cuts for about `pieces` pieces, and stores them in `call`. */
void rj_cut_reduction(ir_builder *b, const rj_reduce_schedule *schedule, const rj_plan_values *nest,
                      ir_value pieces, ir_value call);

/* An operand's stride along a loop, in bytes. */
ir_value rj_bytes_along(const rj_reduce_emitter *e, int loop, rj_operand operand);

/* Which row of the input a row of the panel holds, counted from the panel's first. */
ir_value rj_row_of(const rj_reduce_emitter *e, int row);

#endif
