/* Where a copy's loops are cut into units. An exact schedule has decided that, and in a variant
 * each call does. */
#ifndef RJ_JIT_COPY_CUTS_H
#define RJ_JIT_COPY_CUTS_H

#include "jit/entries/values.h"
#include "shape/schedule/schedule.h"

/* An rj_copy_cut, as i64s. */
typedef struct {
    ir_value block;
    ir_value blocks;
} rj_copy_cut_values;

/* Of a loop that is one of the nest's digits. `call` is NULL in an exact kernel. */
rj_copy_cut_values rj_load_copy_cut(ir_builder *b, const rj_copy_nest *nest, int loop,
                                    ir_value call);

/* Makes a variant's cuts, and stores them in `call`. */
void rj_cut_copy(ir_builder *b, const rj_schedule *schedule, const rj_plan_values *values,
                 ir_value call);

#endif
