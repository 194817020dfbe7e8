/* The whole compile. A dump is a compile that stops early. */
#include "jit/entries/entries.h"
#include "jit/export/header.h"
#include "jit/export/symbol.h"
#include "jit/ir/flow.h"
#include "jit/llvm/host.h"
#include "jit/llvm/linker.h"
#include "jit/llvm/module.h"
#include "jit/name.h"
#include "shape/base/error.h"
#include "shape/base/memstream.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum { FUNCTION, RUN_UNITS, RUN_CHUNK, MERGE, FINISH, ENTRY_COUNT };

typedef struct {
    const rj_plan *plan;
    const rj_target *target;
    rj_purpose purpose;
    const rj_origin *origin; /* of a dump */
    const char *symbol;      /* the user's name for the function, or NULL */
    rj_schedule schedule;
    char name[RJ_NAME_SIZE];
    rj_module module;
    ir_value entries[ENTRY_COUNT];
    size_t state_size;
    int64_t state_cells;
    LLVMMemoryBufferRef output; /* assembly or object */
} compilation;

static rj_entries emit_entries(ir_builder *b, const rj_schedule *schedule, const char *name) {
    if (schedule->units == 0) {
        ir_value nothing = ir_function_begin(b, name, "", "*inputs *outputs");
        ir_function_end(b);
        return (rj_entries){.function = nothing};
    }
    if (schedule->plan->recipe.work == RJ_WORK_COPY)
        return rj_emit_copy(b, schedule, name);
    if (rj_is_elementwise(&schedule->plan->recipe))
        return rj_emit_elementwise(b, schedule, name);
    return rj_emit_reduction(b, schedule, name);
}

static void emit(compilation *c) {
    /* A key may be compiled again while its evicted kernel is held, so linked symbols are numbered.
     */
    static atomic_uint_least64_t next_number;
    char symbol[RJ_NAME_SIZE + 32];
    if (c->purpose == RJ_TO_RUN)
        (void)snprintf(symbol, sizeof symbol, "%s.%016" PRIx64, c->name,
                       atomic_fetch_add(&next_number, 1));
    const rj_entries made =
        emit_entries(&c->module.ir, &c->schedule, c->purpose == RJ_TO_RUN ? symbol : c->name);
    c->entries[FUNCTION] = made.function;
    c->entries[RUN_UNITS] = made.run_units;
    c->entries[RUN_CHUNK] = made.run_chunk;
    c->entries[MERGE] = made.merge;
    c->entries[FINISH] = made.finish;
    c->state_size = made.state_size;
    c->state_cells = made.state_cells;
}

/* A dump offers the kernel alone. The linker needs every entry, hidden so that calls stay direct.
 */
static void export_entries(compilation *c) {
    LLVMSetLinkage(c->entries[FUNCTION], LLVMExternalLinkage);
    if (c->symbol)
        rj_module_rename(&c->module, c->entries[FUNCTION], c->symbol);
    if (c->purpose == RJ_TO_DUMP)
        return;
    for (int i = 0; i < ENTRY_COUNT; i++) {
        if (c->entries[i]) {
            LLVMSetLinkage(c->entries[i], LLVMExternalLinkage);
            LLVMSetVisibility(c->entries[i], LLVMHiddenVisibility);
        }
    }
}

static rj_status compile_to(compilation *c, rj_stage stage) {
    rj_schedule_make(c->plan, c->target->tuning, &c->schedule);
    rj_name_kernel(&c->schedule, c->target, c->name);
    if (stage == RJ_STAGE_PLAN || stage == RJ_STAGE_HEADER)
        return RJ_OK;

    RJ_TRY(rj_module_begin(&c->module, c->name, c->target, c->purpose));
    c->module.ir.tuning = c->schedule.tuning;
    emit(c);
    export_entries(c);
    rj_module_set_attributes(&c->module);
    RJ_TRY(rj_module_verify(&c->module));
    if (stage == RJ_STAGE_IR)
        return RJ_OK;

    RJ_TRY(rj_module_optimize(&c->module));
    if (stage == RJ_STAGE_OPTIMIZED_IR)
        return RJ_OK;

    return rj_module_generate(
        &c->module, stage == RJ_STAGE_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile, &c->output);
}

/* Code */

static rj_status link_code(const compilation *c, rj_linker *linker, rj_code *code) {
    rj_symbol symbols[RJ_MAX_SYMBOLS] = {0};
    for (int i = 0; i < ENTRY_COUNT; i++)
        if (c->entries[i])
            symbols[i].name = LLVMGetValueName2(c->entries[i], &(size_t){0});
    RJ_TRY(rj_link(linker, c->output, symbols, code));

    code->function = (rj_function)symbols[FUNCTION].address;
    code->run_units = (__typeof__(code->run_units))symbols[RUN_UNITS].address;
    code->run_chunk = (__typeof__(code->run_chunk))symbols[RUN_CHUNK].address;
    code->merge = (__typeof__(code->merge))symbols[MERGE].address;
    code->finish = (__typeof__(code->finish))symbols[FINISH].address;
    code->units = c->schedule.units;
    code->chunks = c->schedule.chunks;
    code->max_threads = c->schedule.max_threads;
    code->cycles = c->schedule.cycles;
    code->state_size = c->state_size;
    code->state_cells = c->state_cells;
    code->form = rj_forms[c->schedule.form].name;
    memcpy(code->name, c->name, sizeof code->name);
    return RJ_OK;
}

rj_status rj_jit_compile(rj_linker *linker, const rj_plan *plan, const rj_target *target,
                         rj_code *code) {
    *code = (rj_code){0};
    RJ_TRY(rj_target_check_runs_on(target, &rj_host_get()->target));
    compilation c = {.plan = plan, .target = target, .purpose = RJ_TO_RUN};
    rj_status status = compile_to(&c, RJ_STAGE_OBJECT);
    if (status == RJ_OK)
        status = link_code(&c, linker, code);
    rj_module_end(&c.module);
    return status;
}

/* Dumps */

static rj_status print_stage(const compilation *c, rj_stage stage, FILE *out) {
    if (stage == RJ_STAGE_HEADER)
        return rj_header_print(c->origin, c->symbol ? c->symbol : c->name, c->target, out);
    if (stage == RJ_STAGE_PLAN) {
        fprintf(out, "kernel    %s\n", c->name);
        fprintf(out, "cpu       %s (%s)\n", c->target->name, c->schedule.tuning->name);
        rj_schedule_print(&c->schedule, out);
    } else if (c->output) {
        fwrite(LLVMGetBufferStart(c->output), 1, LLVMGetBufferSize(c->output), out);
    } else {
        char *text = LLVMPrintModuleToString(c->module.ir.module);
        fputs(text, out);
        LLVMDisposeMessage(text);
    }
    return RJ_OK;
}

static rj_status copy_stage(const compilation *c, rj_stage stage, char **data, size_t *size) {
    rj_memstream memstream;
    if (rj_memstream_open(&memstream)) {
        const rj_status status = print_stage(c, stage, memstream.out);
        if (status != RJ_OK) {
            rj_memstream_discard(&memstream);
            return status;
        }
        if (rj_memstream_close(&memstream, data, size))
            return RJ_OK;
    }
    return rj_fail(RJ_ERROR_MEMORY, "no memory for the dump of %s", c->name);
}

rj_status rj_jit_dump(const rj_origin *origin, const rj_plan *plan, const rj_target *target,
                      rj_stage stage, char **data, size_t *size) {
    const char *symbol = origin->options->symbol;
    if (symbol)
        RJ_TRY(rj_symbol_check(symbol));
    compilation c = {
        .plan = plan, .target = target, .purpose = RJ_TO_DUMP, .origin = origin, .symbol = symbol};
    rj_status status = compile_to(&c, stage);
    if (status == RJ_OK) {
        status = copy_stage(&c, stage, data, size);
        LLVMDisposeMemoryBuffer(c.output);
    }
    rj_module_end(&c.module);
    return status;
}
