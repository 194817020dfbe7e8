/* Selects from slices one at a time, with the lanes along each. */
#ifndef RJ_JIT_SELECT_SCAN_H
#define RJ_JIT_SELECT_SCAN_H

#include "jit/select/emitter.h"

/* Emits the entry that takes a workspace. */
ir_value rj_emit_scan(rj_select_emitter *e);

#endif
