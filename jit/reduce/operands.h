/* Walks all of a kernel's operands together, and loads from them. */
#ifndef RJ_JIT_REDUCE_OPERANDS_H
#define RJ_JIT_REDUCE_OPERANDS_H

#include "jit/reduce/emitter.h"

/* From the kernel's array of inputs. */
rj_addresses rj_load_inputs(const rj_reduce_emitter *e, ir_value array);

rj_offsets rj_no_offsets(const rj_reduce_emitter *e);
/* On by an i64 of elements along a loop. */
rj_offsets rj_move_along(const rj_reduce_emitter *e, rj_offsets from, int loop, ir_value elements);
rj_addresses rj_addresses_at(const rj_reduce_emitter *e, rj_addresses from, rj_offsets offsets);

/* What a chain reads of the panel that starts at `panel`; and the same for the first element of
 * each of a cell's outputs. They leave the sample's position and weight scale unset. */
rj_sample rj_load_chain(const rj_reduce_emitter *e, rj_addresses panel, int chain);
rj_sample rj_load_firsts(const rj_reduce_emitter *e, rj_addresses panel, int cell);
/* Whether the masks let the panel's first element through. */
ir_value rj_is_first_used(const rj_reduce_emitter *e, rj_addresses panel);

#endif
