/* The stages of a compile, from a plan to an object. A dump is a compile that stops early. */
#ifndef RJ_JIT_PIPELINE_H
#define RJ_JIT_PIPELINE_H

#include "jit/entries/entries.h"
#include "jit/llvm/module.h"
#include "jit/name.h"
#include "redjit.h"

/* The caller sets the first six, and zeroes the rest. */
typedef struct {
    const rj_plan *plan;
    const rj_target *target;
    const rj_tuning *model_tuning; /* for a twin */
    rj_purpose purpose;
    const char *symbol;          /* the user's name for the function, or NULL */
    const char *parallel_symbol; /* that for a second one on threads, or NULL if there is none */

    rj_form form;
    rj_schedule schedule; /* of an exact plan */
    char name[RJ_NAME_SIZE];
    rj_module module;
    rj_entries entries;
    LLVMMemoryBufferRef output; /* assembly or object */
} rj_pipeline;

static inline const rj_schedule *rj_exact_schedule(const rj_pipeline *p) {
    return p->plan->is_flexible ? NULL : &p->schedule;
}

/* Runs the stages up to and including `stage`. */
rj_status rj_pipeline_run(rj_pipeline *p, rj_stage stage);

/* Frees what the stages made, whether or not they succeeded. */
void rj_pipeline_end(rj_pipeline *p);

#endif
