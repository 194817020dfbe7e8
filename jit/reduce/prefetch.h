/* Emits the prefetches that shape/schedule/reduce/prefetch.h chooses for the data. A side that
 * mirrors the data gets the same ones. Any other is mostly small, and is left to the hardware. */
#ifndef RJ_JIT_REDUCE_PREFETCH_H
#define RJ_JIT_REDUCE_PREFETCH_H

#include "jit/reduce/emitter.h"

/* Before a box's first step. `inputs` are the kernel's, and `box` is this box's first element. */
rj_prefetcher rj_prefetch_begin(const rj_reduce_emitter *e, rj_addresses inputs, rj_addresses box,
                                ir_value unit, ir_value block);
/* Before the first step of each of its groups. */
rj_prefetcher rj_prefetch_group(const rj_reduce_emitter *e, const rj_block_view *view);
/* In each step but a tail. */
void rj_prefetch_step(const rj_reduce_emitter *e, const rj_prefetcher *prefetcher,
                      rj_addresses panel);
/* Before a parked group's lap, which takes these rows along the loop. */
void rj_prefetch_lap(const rj_reduce_emitter *e, rj_addresses group, int loop,
                     const ir_value *rows);

#endif
