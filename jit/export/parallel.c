/* Does in generated code what runtime/run/share.c does in C, so that a program needs no library.
 * An exact kernel describes its pieces in an rj_call too, and so one path serves both sorts. */
#include "jit/export/parallel.h"

#include "jit/entries/pieces.h"
#include "jit/entries/values.h"
#include "jit/ir/flow.h"
#include "jit/ir/record.h"

/* What the tasks share. Each takes a range of the pieces, which are units or chunks. */
typedef struct {
    const void *const *inputs;
    void *const *outputs;
    int64_t pieces;
    int64_t shares;
    char *scratch;          /* aligned */
    rj_workspace workspace; /* the first share's, which the others' follow */
    rj_call call;
} job_record;

#define GET(field) IR_GET(b, job, job_record, field)
#define GET_POINTER(field) IR_GET_POINTER(b, job, job_record, field)
#define SET(field, value) IR_SET(b, job, job_record, field, value)
#define FIELD(field) IR_FIELD(b, job, job_record, field)
/* Calls an entry, which gets the call as a last argument. An exact kernel's entries ignore that. */
#define CALL(entry, ...)                                                                       \
    ir_call_pointer(b, GET_POINTER(call.pieces.entry), (ir_value[]){__VA_ARGS__, FIELD(call)}, \
                    sizeof((ir_value[]){__VA_ARGS__}) / sizeof(ir_value) + 1)

size_t rj_parallel_scratch_size(const rj_plan *plan, const rj_schedule *exact) {
    if (!exact)
        return plan->recipe.work == RJ_WORK_COPY ? 0 : RJ_SCRATCH_FOR_ANY_SHAPE;
    const rj_pieces pieces = rj_pieces_of(exact);
    return rj_scratch_for(&pieces, exact->max_threads);
}

/* Tasks */

typedef enum { TASK_UNITS, TASK_SCAN, TASK_CHUNKS, TASK_WRITE } task_kind;

static ir_value first_piece(ir_builder *b, ir_value job, ir_value share) {
    return ir_mul_add(b, share, ir_div(b, GET(pieces), GET(shares)),
                      ir_min(b, share, ir_rem(b, GET(pieces), GET(shares))));
}

static ir_value state_of(ir_builder *b, ir_value job, ir_value piece) {
    return ir_offset(b, GET_POINTER(scratch), ir_mul(b, piece, GET(call.pieces.state_size)), 1);
}

static ir_value own_workspace(ir_builder *b, ir_value job, ir_value share) {
    ir_value own = ir_stack_buffer(b, sizeof(rj_workspace), "workspace");
    IR_SET(b, own, rj_workspace, start,
           ir_offset(b, GET_POINTER(scratch), ir_mul(b, share, GET(workspace.bytes)), 1));
    IR_SET(b, own, rj_workspace, bytes, GET(workspace.bytes));
    IR_SET(b, own, rj_workspace, threads, GET(workspace.threads));
    IR_SET(b, own, rj_workspace, parallel_for, GET_POINTER(workspace.parallel_for));
    IR_SET(b, own, rj_workspace, user, GET_POINTER(workspace.user));
    return own;
}

/* In the write, each unit's first state is the merged one. */
static void run_chunks(ir_builder *b, ir_value job, task_kind kind, ir_value begin, ir_value end) {
    ir_loop piece = ir_loop_begin(b, "piece", begin, end);
    ir_value unit = piece.index;
    ir_value chunk = ir_take_digit(b, &unit, GET(call.pieces.chunks));
    if (kind == TASK_CHUNKS)
        CALL(run_chunk, GET_POINTER(inputs), state_of(b, job, piece.index), unit, chunk);
    else
        CALL(write, GET_POINTER(inputs), GET_POINTER(outputs),
             state_of(b, job, ir_sub(b, piece.index, chunk)), unit, chunk,
             ir_add(b, chunk, ir_index(b, 1)));
    ir_loop_end(b, &piece);
}

static ir_value emit_task(ir_builder *b, const char *name, task_kind kind) {
    static const char *const suffixes[] = {".share_of_units", ".share_of_scans", ".share_of_chunks",
                                           ".share_of_writes"};
    LLVMBasicBlockRef here = LLVMGetInsertBlock(b->builder);
    ir_value task = ir_function_begin(b, name, suffixes[kind], "&job share");
    ir_value job = LLVMGetParam(task, 0);
    ir_value share = LLVMGetParam(task, 1);
    ir_value begin = first_piece(b, job, share);
    ir_value end = first_piece(b, job, ir_add(b, share, ir_index(b, 1)));
    if (kind == TASK_UNITS)
        CALL(run_units, GET_POINTER(inputs), GET_POINTER(outputs), begin, end);
    else if (kind == TASK_SCAN)
        CALL(scan, GET_POINTER(inputs), GET_POINTER(outputs), begin, end,
             own_workspace(b, job, share));
    else
        run_chunks(b, job, kind, begin, end);
    ir_function_end(b);
    LLVMPositionBuilderAtEnd(b->builder, here);
    return task;
}

/* The function */

typedef struct {
    ir_builder *b;
    const rj_plan *plan;
    const char *name;
    ir_value job;
    ir_value threads; /* that the work is worth, and the caller allows */
    ir_branch done;
} driver;

static ir_value is_several(ir_builder *b, ir_value count) {
    return ir_greater(b, count, ir_index(b, 1));
}

static void end_way(const driver *d, ir_branch way) {
    ir_leave_if(d->b, d->done, ir_constant_bits(ir_int_type(d->b, 1), true));
    ir_if_end(d->b, way);
}

/* A single share stays on the caller's thread. */
static void run_shares(const driver *d, task_kind kind, ir_value pieces, ir_value shares) {
    ir_builder *b = d->b;
    ir_value job = d->job;
    ir_value task = emit_task(b, d->name, kind);
    SET(pieces, pieces);
    SET(shares, shares);
    ir_branch several = ir_if_begin(b, "shares", is_several(b, shares));
    ir_call_pointer(b, GET_POINTER(workspace.parallel_for),
                    (ir_value[]){GET_POINTER(workspace.user), shares, task, job}, 4);
    several = ir_else(b, several);
    ir_call(b, task, (ir_value[]){job, ir_index(b, 0)});
    ir_if_end(b, several);
}

static ir_value has_few_units(const driver *d) {
    ir_builder *b = d->b;
    ir_value job = d->job;
    return ir_less(b, GET(call.pieces.units),
                   ir_mul(b, d->threads, ir_index(b, RJ_UNITS_PER_THREAD)));
}

/* Threads take units, each in a part of the scratch, or else share each pass over a few. */
static void try_workspace(const driver *d) {
    ir_builder *b = d->b;
    ir_value job = d->job;
    ir_value one = ir_index(b, 1);
    ir_value wanted = GET(call.pieces.workspace_size);
    ir_branch way = ir_if_begin(b, "scans", ir_greater(b, wanted, ir_index(b, RJ_STACK_KEY_BYTES)));
    ir_value units = GET(call.pieces.units);
    ir_value chunks = GET(call.pieces.chunks);
    ir_value threads = ir_min(b, d->threads, ir_index(b, RJ_MAX_CHUNKS));
    ir_value has_few_chunks = ir_less(b, chunks, ir_min(b, threads, ir_add(b, units, one)));
    ir_value shares_passes = ir_and(b, has_few_units(d), ir_not(b, has_few_chunks));
    ir_value shares = ir_select(b, shares_passes, one, ir_min(b, threads, units));
    ir_value bytes = ir_min(b, ir_add(b, wanted, ir_index(b, RJ_LINE_BYTES)),
                            ir_div(b, ir_index(b, RJ_MAX_SCRATCH_BYTES), shares));
    SET(workspace.bytes, ir_and(b, bytes, ir_index(b, -RJ_LINE_BYTES)));
    SET(workspace.threads, ir_select(b, shares_passes, ir_min(b, threads, chunks), one));
    run_shares(d, TASK_SCAN, units, shares);
    end_way(d, way);
}

static void merge_and_finish(const driver *d) {
    ir_builder *b = d->b;
    ir_value job = d->job;
    ir_value chunks = GET(call.pieces.chunks);
    ir_loop unit = ir_loop_begin(b, "unit", ir_index(b, 0), GET(call.pieces.units));
    ir_value first = ir_mul(b, unit.index, chunks);
    ir_value state = state_of(b, job, first);
    ir_loop chunk = ir_loop_begin(b, "chunk", ir_index(b, 1), chunks);
    ir_value later = state_of(b, job, ir_add(b, first, chunk.index));
    ir_call_pointer(b, GET_POINTER(call.pieces.merge),
                    (ir_value[]){state, later, GET(call.pieces.state_cells)}, 3);
    ir_loop_end(b, &chunk);
    if (!d->plan->recipe.norm)
        CALL(finish, state, GET_POINTER(outputs), unit.index);
    ir_loop_end(b, &unit);
}

static void try_chunks(const driver *d) {
    ir_builder *b = d->b;
    ir_value job = d->job;
    ir_value pieces = ir_mul(b, GET(call.pieces.units), GET(call.pieces.chunks));
    ir_value suits = ir_and(b, is_several(b, d->threads), is_several(b, GET(call.pieces.chunks)));
    if (d->plan->is_flexible) {
        ir_value bytes = ir_mul(b, pieces, GET(call.pieces.state_size));
        ir_value fits = ir_less(b, bytes, ir_index(b, RJ_MAX_SCRATCH_BYTES + 1));
        suits = ir_and(b, suits, ir_and(b, fits, has_few_units(d)));
    }
    ir_branch way = ir_if_begin(b, "chunks", suits);
    ir_value shares = ir_min(b, d->threads, pieces);
    run_shares(d, TASK_CHUNKS, pieces, shares);
    merge_and_finish(d);
    if (d->plan->recipe.norm)
        run_shares(d, TASK_WRITE, pieces, shares);
    end_way(d, way);
}

static void try_units(const driver *d) {
    ir_builder *b = d->b;
    ir_value job = d->job;
    ir_value units = GET(call.pieces.units);
    ir_branch way = ir_if_begin(b, "units", is_several(b, d->threads));
    run_shares(d, TASK_UNITS, units, ir_min(b, d->threads, units));
    end_way(d, way);
}

/* Gives the threads that the work is worth. */
static ir_value describe_exact(const driver *d, const rj_schedule *exact,
                               const rj_entries *entries) {
    ir_builder *b = d->b;
    ir_value job = d->job;
    const rj_pieces pieces = rj_pieces_of(exact);
    SET(call.pieces.units, ir_index(b, pieces.units));
    SET(call.pieces.chunks, ir_index(b, pieces.chunks));
    SET(call.pieces.state_size, ir_index(b, pieces.state_size));
    SET(call.pieces.state_cells, ir_index(b, pieces.state_cells));
    SET(call.pieces.workspace_size, ir_index(b, pieces.workspace_size));
    rj_call_set_entries(b, FIELD(call), entries);
    return ir_index(b, exact->max_threads);
}

static ir_value measure_flexible(const driver *d, ir_value measure, ir_value function) {
    ir_builder *b = d->b;
    ir_value job = d->job;
    ir_value arguments[] = {LLVMGetParam(function, 2), LLVMGetParam(function, 3), ir_index(b, 1),
                            FIELD(call)};
    rj_call_begin(b, d->plan, b->tuning, FIELD(call));
    ir_call(b, measure, arguments);
    ir_leave_if(b, d->done, ir_equal(b, GET(call.pieces.units), ir_index(b, 0)));
    ir_value cycles = ir_load(b, ir_float_type(b, 64), FIELD(call.pieces.cycles));
    ir_value worth = ir_div(b, LLVMBuildFPToSI(b->builder, cycles, ir_int_type(b, 64), "cycles"),
                            ir_index(b, RJ_CYCLES_PER_THREAD));
    ir_value threads = ir_max(b, ir_min(b, d->threads, worth), ir_index(b, 1));
    arguments[2] = ir_mul(b, threads, ir_index(b, RJ_PIECES_PER_THREAD));
    ir_call(b, measure, arguments);
    return worth;
}

static void take_arguments(driver *d, ir_value function, unsigned first_own) {
    ir_builder *b = d->b;
    ir_value job = d->job = ir_stack_buffer(b, sizeof(job_record), "job");
    ir_value scratch = LLVMGetParam(function, first_own + 3);
    ir_value padding =
        ir_and(b, ir_neg(b, ir_address_bits(b, scratch)), ir_index(b, RJ_STATE_ALIGNMENT - 1));
    SET(inputs, LLVMGetParam(function, 0));
    SET(outputs, LLVMGetParam(function, 1));
    SET(scratch, ir_offset(b, scratch, padding, 1));
    SET(workspace.parallel_for, LLVMGetParam(function, first_own + 1));
    SET(workspace.user, LLVMGetParam(function, first_own + 2));
    d->threads = LLVMGetParam(function, first_own);
}

ir_value rj_emit_parallel(ir_builder *b, const rj_plan *plan, const rj_schedule *exact,
                          const rj_entries *entries, const char *name) {
    ir_value function = ir_function_begin(
        b, name, ".parallel",
        exact ? "&inputs &outputs threads &parallel_for &user &scratch"
              : "&inputs &outputs &shape &strides threads &parallel_for &user &scratch");
    driver d = {b, plan, name, .done = ir_leavable_begin(b, "done")};
    take_arguments(&d, function, exact ? 2 : 4);
    ir_value worth = exact ? describe_exact(&d, exact, entries)
                           : measure_flexible(&d, entries->at[RJ_ENTRY_MEASURE], function);
    d.threads = ir_max(b, ir_min(b, d.threads, worth), ir_index(b, 1));

    const bool selects = rj_selects(&plan->recipe);
    if (exact ? entries->at[RJ_ENTRY_SCAN] != NULL : selects)
        try_workspace(&d);
    if (exact ? entries->at[RJ_ENTRY_CHUNK] != NULL : !selects && rj_walks_slices(&plan->recipe))
        try_chunks(&d);
    if (!exact || entries->at[RJ_ENTRY_UNITS])
        try_units(&d);
    ir_value parameters[IR_MAX_PARAMETERS];
    LLVMGetParams(function, parameters);
    ir_call(b, entries->at[RJ_ENTRY_FUNCTION], parameters);
    ir_if_end(b, d.done);
    ir_function_end(b);
    return function;
}
