/* The straight-line code of a copy: the loads and the stores of one panel. */
#ifndef RJ_JIT_COPY_PANEL_H
#define RJ_JIT_COPY_PANEL_H

#include "jit/entries/values.h"
#include "jit/ir/ir.h"
#include "shape/schedule/copy/copy_schedule.h"

typedef struct {
    ir_value in;
    ir_value out;
} rj_cursor;

/* What the emitters of one copy nest share. */
typedef struct {
    ir_builder *b;
    const rj_plan *plan;
    const rj_copy_nest *nest;
    const rj_copy_schedule *schedule; /* which has the stages; NULL within a stage */
    rj_plan_values values;
    ir_value call;                  /* NULL in an exact kernel */
    ir_value lengths[RJ_MAX_LOOPS]; /* of the unit's block of each loop */
    rj_cursor lead; /* bytes from this unit to the next; NULL on a side that is not prefetched */
    ir_value vectors[RJ_MAX_STORES];
    ir_value buffer; /* in place of the vectors, if the panel is staged */
} rj_copy_emitter;

/* Fills the vectors from the panel that starts at `in`. */
void rj_load_panel(rj_copy_emitter *c, ir_value in);

/* Stores them, which may be done at several places. */
void rj_store_panel(const rj_copy_emitter *c, ir_value out);

#endif
