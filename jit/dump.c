/* Runs the pipeline up to one stage, and hands that stage over as text or bytes. */
#include "jit/export/symbol.h"
#include "jit/jit.h"
#include "jit/pipeline.h"
#include "shape/base/error.h"
#include "shape/base/memstream.h"
#include "shape/schedule/print.h"

static rj_status print_stage(rj_pipeline *p, const rj_origin *origin, rj_stage stage, FILE *out) {
    if (stage == RJ_STAGE_HEADER)
        return rj_header_print(origin, p->symbol ? p->symbol : p->name, p->target, out);
    if (stage == RJ_STAGE_PLAN) {
        fprintf(out, "kernel    %s\n", p->name);
        fprintf(out, "cpu       %s (%s)\n", p->target->name,
                rj_tuning_for_plan(p->plan, p->target->tuning)->name);
        if (p->plan->is_flexible)
            rj_variants_print(p->plan, p->target->tuning, &p->schedule, out);
        else
            rj_schedule_print(&p->schedule, out);
    } else if (p->output) {
        fwrite(LLVMGetBufferStart(p->output), 1, LLVMGetBufferSize(p->output), out);
    } else {
        char *text = LLVMPrintModuleToString(p->module.ir.module);
        fputs(text, out);
        LLVMDisposeMessage(text);
    }
    return RJ_OK;
}

static rj_status copy_stage(rj_pipeline *p, const rj_origin *origin, rj_stage stage, char **data,
                            size_t *size) {
    rj_memstream memstream;
    if (rj_memstream_open(&memstream)) {
        const rj_status status = print_stage(p, origin, stage, memstream.out);
        if (status != RJ_OK) {
            rj_memstream_discard(&memstream);
            return status;
        }
        if (rj_memstream_close(&memstream, data, size))
            return RJ_OK;
    }
    return rj_fail(RJ_ERROR_MEMORY, "no memory for the dump of %s", p->name);
}

rj_status rj_jit_dump(const rj_origin *origin, const rj_plan *plan, const rj_target *target,
                      rj_stage stage, char **data, size_t *size) {
    const char *symbol = origin->options->symbol;
    if (symbol)
        RJ_TRY(rj_symbol_check(symbol));
    rj_pipeline p = {.plan = plan, .target = target, .purpose = RJ_TO_DUMP, .symbol = symbol};
    rj_status status = rj_pipeline_run(&p, stage);
    if (status == RJ_OK)
        status = copy_stage(&p, origin, stage, data, size);
    rj_pipeline_end(&p);
    return status;
}
