/* Selects from slices that are too long to hold, in rounds of a sample and a pass. One round is
 * enough as a rule, if the workspace has room for a few percent of a slice. */
#ifndef RJ_JIT_SELECT_ROUNDS_H
#define RJ_JIT_SELECT_ROUNDS_H

#include "jit/select/emitter.h"

/* Emits a function of the outputs, a batch and a workspace. It takes the two that it calls. */
ir_value rj_emit_rounds(rj_select_emitter *e, ir_value stage, ir_value quickselect);

/* The bytes of workspace with which a slice is likely to need one round. */
ir_value rj_bytes_to_sift(const rj_select_emitter *e);

#endif
