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

/* One vector of an operand's elements, in the machine's byte order. `rows` are as in
 * ir_load_windows. */
ir_value rj_load_elements(ir_builder *b, const rj_recipe *recipe, rj_operand operand,
                          const ir_value *rows, const rj_windows *windows);
/* The lanes that a mask's flags let through. */
ir_value rj_lets_through(ir_builder *b, rj_operand mask, ir_value flags);

/* What a chain reads of the panel that starts at `panel`; and the same for the first element of
 * each of a cell's outputs. They leave the sample's position and weight scale unset. */
rj_sample rj_load_chain(const rj_reduce_emitter *e, rj_addresses panel, int chain);
rj_sample rj_load_firsts(const rj_reduce_emitter *e, rj_addresses panel, int cell);
/* Whether the masks let the panel's first element through. */
ir_value rj_is_first_used(const rj_reduce_emitter *e, rj_addresses panel);

#endif
