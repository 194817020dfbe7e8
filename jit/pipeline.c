/* The whole compile, as a list of calls: see rj_pipeline_run. */
#include "jit/pipeline.h"

#include "jit/emit.h"
#include "jit/export/parallel.h"
#include "shape/base/error.h"
#include "shape/schedule/twin.h"

static void emit(rj_pipeline *p) {
    p->entries = p->plan->is_flexible ? rj_emit_flexible(&p->module.ir, p->plan, p->target->tuning,
                                                         p->name, &p->schedule)
                                      : rj_emit_exact(&p->module.ir, &p->schedule, p->name);
}

/* A dump offers the kernel alone. The runtime needs every entry, hidden so that calls stay direct.
 */
static void export_entries(rj_pipeline *p) {
    LLVMSetLinkage(p->entries.at[RJ_ENTRY_FUNCTION], LLVMExternalLinkage);
    if (p->symbol)
        rj_module_rename(&p->module, p->entries.at[RJ_ENTRY_FUNCTION], p->symbol);
    if (p->parallel_symbol) {
        ir_value parallel =
            rj_emit_parallel(&p->module.ir, p->plan, rj_exact_schedule(p), &p->entries, p->name);
        LLVMSetLinkage(parallel, LLVMExternalLinkage);
        rj_module_rename(&p->module, parallel, p->parallel_symbol);
    }
    if (p->purpose == RJ_TO_DUMP)
        return;
    for (int i = 0; i < RJ_ENTRY_END; i++) {
        if (p->entries.at[i]) {
            LLVMSetLinkage(p->entries.at[i], LLVMExternalLinkage);
            LLVMSetVisibility(p->entries.at[i], LLVMHiddenVisibility);
        }
    }
}

rj_status rj_pipeline_run(rj_pipeline *p, rj_stage stage) {
    p->form = rj_form_of(p->plan, p->target->tuning);
    rj_name_kernel(p->plan, p->form, p->target, p->name);
    if (p->plan->is_twin)
        rj_schedule_twin(p->plan, p->target->tuning, p->model_tuning, &p->schedule);
    else if (!p->plan->is_flexible)
        rj_schedule_make(p->plan, p->target->tuning, &p->schedule);
    if (!p->plan->is_flexible)
        RJ_TRY(rj_check_candidate(&p->schedule));
    if (stage == RJ_STAGE_PLAN || stage == RJ_STAGE_HEADER)
        return RJ_OK;

    RJ_TRY(rj_module_begin(&p->module, p->name, p->target, p->purpose));
    p->module.ir.tuning =
        p->plan->is_flexible ? rj_tuning_for_plan(p->plan, p->target->tuning) : p->schedule.tuning;
    emit(p);
    export_entries(p);
    rj_module_set_attributes(&p->module);
    RJ_TRY(rj_module_verify(&p->module));
    if (stage == RJ_STAGE_IR)
        return RJ_OK;

    RJ_TRY(rj_module_optimize(&p->module));
    if (stage == RJ_STAGE_OPTIMIZED_IR)
        return RJ_OK;

    return rj_module_generate(
        &p->module, stage == RJ_STAGE_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile, &p->output);
}

void rj_pipeline_end(rj_pipeline *p) {
    LLVMDisposeMemoryBuffer(p->output);
    rj_module_end(&p->module);
}
