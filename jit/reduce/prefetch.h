/* Emits the prefetches that shape/schedule/reduce/prefetch.h chooses. */
#ifndef RJ_JIT_REDUCE_PREFETCH_H
#define RJ_JIT_REDUCE_PREFETCH_H

#include "jit/reduce/emitter.h"

/* Before a box's first step. `input` is the kernel's, and `box` this box's first element. */
rj_prefetcher rj_prefetch_begin(const rj_reduce_emitter *e, ir_value input, ir_value box,
                                ir_value unit, ir_value block);
/* Before the first step of each of its groups. */
rj_prefetcher rj_prefetch_group(const rj_reduce_emitter *e, const rj_block_view *view);
/* In each step but a tail. */
void rj_prefetch_step(const rj_reduce_emitter *e, const rj_prefetcher *prefetcher, ir_value panel);
/* Before a parked group's lap, which takes these rows along the loop. */
void rj_prefetch_lap(const rj_reduce_emitter *e, ir_value group, int loop, const ir_value *rows);

#endif
