/* Brings some of the elements of a batch's slices into lists of keys, however those lie. */
#ifndef RJ_JIT_SELECT_STAGE_H
#define RJ_JIT_SELECT_STAGE_H

#include "jit/select/batch.h"
#include "jit/select/scans.h"

/* The list of slice s begins `s * pitch` keys after `keys`. */
typedef struct {
    ir_value batch;
    ir_value first;
    ir_value count; /* at least 1 */
    ir_value keys;
    ir_value pitch;
    ir_value censuses;
} rj_staging;

/* Each emits a function. The first takes the elements in the order of their runs, and adds them to
 * the censuses. The second takes them from random places, which follow from `first`. */
ir_value rj_emit_stage(rj_select_emitter *e);
ir_value rj_emit_probe(rj_select_emitter *e);

/* Calls either. */
void rj_stage_keys(const rj_select_emitter *e, ir_value function, rj_staging staging);

/* Makes the list prefetch along a slice's run from `data` on, about as fast as its keys are scanned
 * `scans` times. Down columns it takes a row for each line of keys, which serves a whole batch. */
void rj_prefetch_with(const rj_select_emitter *e, ir_value data, ir_value scans, rj_key_list *list);

#endif
