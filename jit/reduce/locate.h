/* From the numbers of a unit, a group and a block to where they lie. Offsets are i64s that count
 * elements. */
#ifndef RJ_JIT_REDUCE_LOCATE_H
#define RJ_JIT_REDUCE_LOCATE_H

#include "jit/reduce/emitter.h"

typedef struct {
    rj_offsets in;
    ir_value out;
    ir_value place; /* along the strip's loop */
} rj_group;

typedef struct {
    rj_group start;       /* where its loop begins */
    ir_value first_group; /* along that loop */
    ir_value groups;
} rj_strip;

rj_strip rj_locate_strip(const rj_reduce_emitter *e, ir_value unit);
rj_group rj_locate_group(const rj_reduce_emitter *e, const rj_strip *strip, ir_value group);
/* From where a strip keeps its terms to where one of its groups does. */
ir_value rj_terms_of_group(const rj_reduce_emitter *e, ir_value terms, const rj_strip *strip,
                           rj_group group);
/* The block as seen from the first group of the first strip. */
rj_block_view rj_locate_block(const rj_reduce_emitter *e, rj_addresses inputs, ir_value block);
/* The same block of another group. */
rj_block_view rj_view_in_group(const rj_reduce_emitter *e, rj_block_view view, rj_group group);

#endif
