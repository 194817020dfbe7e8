/* Emits a normalisation, as shape/schedule/normalize/normalize_schedule.h lays it out. */
#ifndef RJ_JIT_NORMALIZE_NORMALIZE_H
#define RJ_JIT_NORMALIZE_NORMALIZE_H

#include "jit/entries/entries.h"

/* For a schedule with at least one unit. */
rj_entries rj_emit_normalization(ir_builder *b, const rj_schedule *schedule, const char *name);

#endif
