/* Stores a normalisation's results, through the caches or past them. */
#ifndef RJ_JIT_NORMALIZE_STORES_H
#define RJ_JIT_NORMALIZE_STORES_H

#include "jit/normalize/box.h"

/* One panel's elements. */
typedef struct {
    ir_value at[RJ_MAX_WRITE_VECTORS];
} rj_results;

/* At the start of a function, once it has its arrays; and at its end. `call` is NULL in an exact
 * kernel. */
void rj_begin_stores(rj_normalize_emitter *n, ir_value call);
void rj_end_stores(const rj_normalize_emitter *n);

/* An i1, or NULL if no box does. */
ir_value rj_box_bypasses_cache(const rj_normalize_emitter *n, const rj_write_box *box);

void rj_store_result_panel(const rj_normalize_emitter *n, const rj_write_box *box,
                           ir_value bypasses_cache, rj_array_offsets at, const rj_results *results);

#endif
