/* Compiles a plan to run here: the pipeline makes an object, and the linker maps it. */
#include "jit/jit.h"
#include "jit/llvm/object.h"
#include "jit/pipeline.h"
#include "shape/base/error.h"

#include <string.h>

static rj_status link_code(const rj_pipeline *p, rj_linker *linker, rj_code *code) {
    const char *object = LLVMGetBufferStart(p->output);
    rj_symbol symbols[RJ_MAX_SYMBOLS] = {0};
    for (int i = 0; i < RJ_ENTRY_END; i++)
        if (p->entries.at[i])
            symbols[i].name = LLVMGetValueName2(p->entries.at[i], &(size_t){0});
    code->object_size = LLVMGetBufferSize(p->output);
    code->mapped_size = rj_object_mapped_size(object);
    RJ_TRY(rj_link(linker, object, code->object_size, symbols, &code->tracker));

#define TAKE(pointer, entry) (pointer) = (__typeof__(pointer))symbols[entry].address
    if (p->plan->is_flexible)
        TAKE(code->flexible_function, RJ_ENTRY_FUNCTION);
    else
        TAKE(code->function, RJ_ENTRY_FUNCTION);
    TAKE(code->measure, RJ_ENTRY_MEASURE);
    TAKE(code->pieces.run_units, RJ_ENTRY_UNITS);
    TAKE(code->pieces.run_chunk, RJ_ENTRY_CHUNK);
    TAKE(code->pieces.merge, RJ_ENTRY_MERGE);
    TAKE(code->pieces.finish, RJ_ENTRY_FINISH);
    return RJ_OK;
}

/* What the runtime must know of the schedule, to share the work among threads. */
static void describe_work(const rj_schedule *schedule, rj_code *code) {
    code->pieces.units = schedule->units;
    code->pieces.chunks = schedule->chunks;
    code->max_threads = schedule->max_threads;
    code->pieces.cycles = schedule->cycles;
    if (schedule->chunks > 1) {
        code->pieces.state_size = schedule->reduce.strip_state_bytes;
        code->pieces.state_cells = rj_strip_cells(&schedule->reduce);
    }
}

rj_status rj_jit_compile(rj_linker *linker, const rj_plan *plan, const rj_target *target,
                         rj_code *code) {
    *code = (rj_code){0};
    RJ_TRY(rj_target_check_runs_on(target, &rj_host_get()->target));
    rj_pipeline p = {.plan = plan, .target = target, .purpose = RJ_TO_RUN};
    rj_status status = rj_pipeline_run(&p, RJ_STAGE_OBJECT);
    if (status == RJ_OK) {
        if (!plan->is_flexible)
            describe_work(&p.schedule, code);
        code->form = rj_forms[p.form].name;
        memcpy(code->name, p.name, sizeof code->name);
        status = link_code(&p, linker, code);
    }
    rj_pipeline_end(&p);
    return status;
}

void rj_jit_free(rj_linker *linker, rj_code *code) {
    rj_unlink(linker, code->tracker);
    *code = (rj_code){0};
}
