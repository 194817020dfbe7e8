/* What the emitters of a normalisation share. */
#ifndef RJ_JIT_NORMALIZE_EMITTER_H
#define RJ_JIT_NORMALIZE_EMITTER_H

#include "jit/reduce/emitter.h"
#include "shape/schedule/normalize/normalize_schedule.h"

typedef struct {
    ir_builder *b;
    const rj_normalize_schedule *schedule;
    const rj_reduce_emitter *reduce;

    /* Of the function that is being emitted. */
    rj_plan_values nest;
    /* Where each array begins, or NULL. The statistics and the factors are several, below. */
    ir_value arrays[RJ_ARRAY_END];
    ir_value stats[RJ_MAX_NORM_STATS];
    ir_value bypasses_cache; /* an i1: whether the call would, if it could. Or NULL */
    /* On the stack. A factor that the formula lacks is NULL. */
    ir_value factors[RJ_MAX_FACTORS];
    ir_value held_stats[RJ_MAX_NORM_STATS];
} rj_normalize_emitter;

#endif
