/* The functions that a kernel's object offers, and the two that all kinds of work share. */
#ifndef RJ_JIT_ENTRIES_ENTRIES_H
#define RJ_JIT_ENTRIES_ENTRIES_H

#include "jit/ir/ir.h"
#include "shape/schedule/schedule.h"

/* call.h has their parameters. The first has the kernel's name, and the others add a
 * suffix to it. */
typedef enum {
    RJ_ENTRY_FUNCTION, /* the whole work, on one thread */
    RJ_ENTRY_UNITS,    /* a range of units */
    RJ_ENTRY_CHUNK,    /* one chunk of a unit, into states */
    RJ_ENTRY_MERGE,    /* the states of two chunks */
    RJ_ENTRY_FINISH,   /* from states to a unit's results */
    RJ_ENTRY_SETTLED,  /* of a search: whether a unit's states have settled its results */
    RJ_ENTRY_WRITE,    /* of a normalisation: from states to a part of a unit's result */
    RJ_ENTRY_SCAN,     /* of a selection: a range of units, in a workspace */
    RJ_ENTRY_MEASURE,  /* of a flexible kernel: picks a variant, which has its own of those */
    RJ_ENTRY_END
} rj_entry;

/* With internal linkage. Those that the schedule has no use for are NULL. */
typedef struct {
    ir_value at[RJ_ENTRY_END];
} rj_entries;

/* Emits the work of units `begin` to below `end` into `function`, whose first two parameters are
 * the inputs and the outputs. */
typedef void (*rj_units_emitter)(void *emitter, ir_value function, ir_value begin, ir_value end);

/* Emits the kernel's function. If threads are to share the units, they get an entry of their own,
 * and the function calls that, so that the work is compiled once. A variant has only that entry. */
void rj_emit_unit_entries(ir_builder *b, const rj_schedule *schedule, const char *name,
                          bool are_shared, rj_units_emitter emit_units, void *emitter,
                          rj_entries *entries);

/* Begins an entry. In a variant, it has the call as a last parameter. */
ir_value rj_entry_begin(ir_builder *b, const rj_schedule *schedule, const char *name,
                        const char *suffix, const char *parameters);
/* That parameter, or NULL. */
ir_value rj_call_of(const rj_schedule *schedule, ir_value entry);

/* Sets what a call of a flexible kernel needs before it is measured, where no runtime does. */
void rj_call_begin(ir_builder *b, const rj_plan *plan, const rj_tuning *tuning, ir_value call);
/* Stores the addresses of those that threads use, or NULL. */
void rj_call_set_entries(ir_builder *b, ir_value call, const rj_entries *entries);

/* A function that returns at once, for a plan with no outputs. */
rj_entries rj_emit_nothing(ir_builder *b, const char *name);

#endif
