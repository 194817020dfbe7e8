/* Runs the pipeline up to one stage, and hands that stage over as text or bytes. */
#include "jit/export/parallel.h"
#include "jit/export/symbol.h"
#include "jit/jit.h"
#include "jit/pipeline.h"
#include "shape/base/error.h"
#include "shape/base/memstream.h"
#include "shape/schedule/print.h"

#include <string.h>

static const char *symbol_of(const rj_pipeline *p) {
    return p->symbol ? p->symbol : p->name;
}

static rj_status print_stage(rj_pipeline *p, const rj_origin *origin, rj_stage stage, FILE *out) {
    if (stage == RJ_STAGE_HEADER)
        return rj_header_print(origin, symbol_of(p), p->target,
                               rj_parallel_scratch_size(p->plan, rj_exact_schedule(p)), out);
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
    const char *parallel = origin->options->parallel_symbol;
    if (symbol)
        RJ_TRY(rj_symbol_check("symbol", symbol));
    if (parallel)
        RJ_TRY(rj_symbol_check("parallel_symbol", parallel));
    rj_pipeline p = {.plan = plan,
                     .target = target,
                     .purpose = RJ_TO_DUMP,
                     .symbol = symbol,
                     .parallel_symbol = parallel};
    rj_status status = rj_pipeline_run(&p, stage);
    if (status == RJ_OK && parallel && strcmp(parallel, symbol_of(&p)) == 0)
        status = rj_fail(
            RJ_ERROR_ARGUMENT,
            "parallel_symbol is \"%.64s\", as the function's is, but each needs a name of its own",
            parallel);
    if (status == RJ_OK)
        status = copy_stage(&p, origin, stage, data, size);
    rj_pipeline_end(&p);
    return status;
}
