/* Where a selection's groups lie, and the parts of their slices. A line is all groups along the
 * schedule's kept loop, and a run is all of a slice's elements along its reduced loop. */
#ifndef RJ_JIT_SELECT_LOCATE_H
#define RJ_JIT_SELECT_LOCATE_H

#include "jit/select/emitter.h"

typedef struct {
    rj_addresses in;
    ir_value out; /* an offset into each output */
} rj_location;

rj_addresses rj_step_along(const rj_select_emitter *e, rj_addresses from,
                           const rj_loop_values *loop, ir_value steps);

ir_value rj_groups_in_line(const rj_select_emitter *e);
/* From the kernel's array of inputs. */
rj_location rj_locate_line(const rj_select_emitter *e, ir_value inputs, ir_value line);
/* The last group of a line moves back, and overlaps the one before it. */
rj_location rj_group_of_line(const rj_select_emitter *e, rj_location line, ir_value group);

/* From a slice's first element. */
rj_addresses rj_locate_run(const rj_select_emitter *e, rj_addresses slice, ir_value run);

#endif
