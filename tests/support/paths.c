#include "tests/support/paths.h"

#include "jit/ir/flow.h"
#include "jit/jit.h"
#include "shape/plan/exact.h"
#include "shape/schedule/reduce/transpose.h"
#include "shape/schedule/schedule.h"
#include "tests/support/draw.h"

#include <string.h>

typedef enum {
    REDUCED_TAIL,
    OVERLAPPING_GROUP,
    OVERLAPPING_CHAIN,
    FOLD,
    UNROLLED_BLOCK,
    STRIP_OF_GROUPS,
    MERGED_BLOCKS,
    COMPENSATED_MERGE,
    CHUNKS,
    STREAMS_OF_A_RUN,
    STREAMS_OF_SLICES,
    PARKED_ACCUMULATORS,
    JOINED_LANES,
    TRANSPOSED_STORES,
    NO_PREFETCH,
    PREFETCH_ALONG_RUNS,
    PREFETCH_OF_NEXT_ROW,
    PREFETCH_OF_NEXT_GROUPS,
    PREFETCH_OF_WHOLE_BOX,
    PREFETCH_OF_BOX_BY_RUNS,
    MIXED_INDEX_ORDER,
    /* These have probes. */
    TAIL_OF_LAST_BLOCK,
    QUICK_LOOK_FAILED,
    SECOND_LOOK,
    STOPPED_EARLY,
    PATH_COUNT
} path;

static const char *const names[PATH_COUNT] = {
    [REDUCED_TAIL] = "tail of a reduced loop",
    [OVERLAPPING_GROUP] = "overlapping last group",
    [OVERLAPPING_CHAIN] = "overlapping last chain",
    [FOLD] = "fold",
    [UNROLLED_BLOCK] = "unrolled block",
    [STRIP_OF_GROUPS] = "strip of several groups",
    [MERGED_BLOCKS] = "merged blocks",
    [COMPENSATED_MERGE] = "compensated merge",
    [CHUNKS] = "chunks",
    [STREAMS_OF_A_RUN] = "streams of one run",
    [STREAMS_OF_SLICES] = "streams of whole slices",
    [PARKED_ACCUMULATORS] = "parked accumulators",
    [JOINED_LANES] = "joined lanes",
    [TRANSPOSED_STORES] = "transposed stores",
    [NO_PREFETCH] = "no prefetch",
    [PREFETCH_ALONG_RUNS] = "prefetch along runs",
    [PREFETCH_OF_NEXT_ROW] = "prefetch of next row",
    [PREFETCH_OF_NEXT_GROUPS] = "prefetch of next groups",
    [PREFETCH_OF_WHOLE_BOX] = "prefetch of a whole box",
    [PREFETCH_OF_BOX_BY_RUNS] = "prefetch of a box by runs",
    [MIXED_INDEX_ORDER] = "indices out of order",
    [TAIL_OF_LAST_BLOCK] = "tail of the last block",
    [QUICK_LOOK_FAILED] = "quick look that failed",
    [SECOND_LOOK] = "second look",
    [STOPPED_EARLY] = "early stop",
};

static bool is_watching;
static bool taken[PATH_COUNT];
static int counts[PATH_COUNT][TARGET_COUNT];

/* Probes. The linker sends the emitters' calls of jit/ir/flow.c through these wrappers. */

static void probe(ir_builder *b, path which, ir_value condition) {
    if (!is_watching)
        return;
    ir_value flag = LLVMConstIntToPtr(ir_index(b, (intptr_t)&taken[which]), ir_pointer_type(b));
    ir_value before = ir_load(b, ir_int_type(b, 8), flag);
    ir_store(b, ir_or(b, before, ir_resize(b, condition, 8, false)), flag);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
__typeof__(ir_if_begin) __real_ir_if_begin, __wrap_ir_if_begin;
__typeof__(ir_rare_if_begin) __real_ir_rare_if_begin, __wrap_ir_rare_if_begin;
__typeof__(ir_retry_end) __real_ir_retry_end, __wrap_ir_retry_end;
__typeof__(ir_leave_if) __real_ir_leave_if, __wrap_ir_leave_if;

ir_branch __wrap_ir_if_begin(ir_builder *b, const char *name, ir_value condition) {
    if (strcmp(name, "tail") == 0)
        probe(b, TAIL_OF_LAST_BLOCK, condition);
    return __real_ir_if_begin(b, name, condition);
}

ir_branch __wrap_ir_rare_if_begin(ir_builder *b, const char *name, ir_value condition) {
    if (strcmp(name, "again") == 0)
        probe(b, QUICK_LOOK_FAILED, condition);
    return __real_ir_rare_if_begin(b, name, condition);
}

void __wrap_ir_retry_end(ir_builder *b, ir_loop *loop, ir_value again) {
    probe(b, SECOND_LOOK, again);
    __real_ir_retry_end(b, loop, again);
}

void __wrap_ir_leave_if(ir_builder *b, ir_branch stretch, ir_value condition) {
    if (strcmp(LLVMGetBasicBlockName(stretch), "open") != 0)
        probe(b, STOPPED_EARLY, condition);
    __real_ir_leave_if(b, stretch, condition);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* The schedule */

static path prefetch_path(const rj_prefetch *fetch) {
    static const path paths[] = {[RJ_FETCH_NOTHING] = NO_PREFETCH,
                                 [RJ_FETCH_ALONG_RUNS] = PREFETCH_ALONG_RUNS,
                                 [RJ_FETCH_NEXT_ROW] = PREFETCH_OF_NEXT_ROW,
                                 [RJ_FETCH_NEXT_GROUPS] = PREFETCH_OF_NEXT_GROUPS,
                                 [RJ_FETCH_LATER_BOX] = PREFETCH_OF_WHOLE_BOX};
    return fetch->pitch ? PREFETCH_OF_BOX_BY_RUNS : paths[fetch->kind];
}

static void take_scheduled_paths(const rj_plan *plan, const rj_reduce_schedule *schedule) {
    for (int i = 0; i < plan->loop_count; i++)
        taken[rj_is_reduced(&plan->loops[i]) ? REDUCED_TAIL : OVERLAPPING_GROUP] |=
            rj_tail_lanes(plan, &schedule->panel, i) > 0;
    taken[OVERLAPPING_CHAIN] =
        schedule->chains.vectors > 1 && schedule->chains.lanes % schedule->chains.width;
    taken[FOLD] = schedule->panel.reduced > 1;
    taken[UNROLLED_BLOCK] = schedule->unrolls;
    taken[STRIP_OF_GROUPS] = schedule->strip_groups > 1;
    taken[MERGED_BLOCKS] = schedule->blocks > 1;
    taken[COMPENSATED_MERGE] =
        schedule->compensates && (schedule->numerics.tallies & RJ_REAL_TALLIES);
    taken[CHUNKS] = schedule->chunks > 1;
    taken[STREAMS_OF_A_RUN] = schedule->streams > 1 && !schedule->streams_rows;
    taken[STREAMS_OF_SLICES] = schedule->panel.streams > 1;
    taken[PARKED_ACCUMULATORS] = schedule->parks;
    RJ_EACH_TALLY(tally, schedule->numerics.tallies)
        taken[JOINED_LANES] |= schedule->joins[tally] > 1;
    taken[TRANSPOSED_STORES] = rj_transposes(schedule);
    taken[prefetch_path(&schedule->prefetch)] = true;
    taken[MIXED_INDEX_ORDER] = schedule->order == RJ_ORDER_MIXED;
}

void paths_begin(void) {
    memset(taken, 0, sizeof taken);
    is_watching = true;
}

bool paths_took_second_look(void) {
    return taken[SECOND_LOOK];
}

void paths_end(const test_request *request) {
    is_watching = false;
    rj_plan plan;
    const rj_target *target;
    if (rj_plan_make(&request->op, &request->input, 1, &request->options.out_strides, &plan) ||
        rj_jit_target(request->options.cpu, &target) || plan.count == 0)
        return;
    rj_schedule schedule;
    plan.candidate = request->options.candidate;
    rj_schedule_make(&plan, target->tuning, &schedule);
    take_scheduled_paths(&plan, &schedule.reduce);
    for (int t = 0; t < TARGET_COUNT; t++)
        for (path p = 0; p < PATH_COUNT && test_targets[t] == request->options.cpu; p++)
            counts[p][t] += taken[p];
}

/* Some ways of reading pay only on some CPUs. */
static bool is_expected(path p, const char *cpu) {
    const rj_target *target;
    if (!cpu)
        return false;
    if (rj_jit_target(cpu, &target))
        return true;
    const rj_tuning *tuning = target->tuning;
    return p == STREAMS_OF_A_RUN      ? tuning->run_streams > 1
           : p == STREAMS_OF_SLICES   ? tuning->lone_run_loss > 0
           : p == PREFETCH_ALONG_RUNS ? rj_prefetches_runs(tuning)
                                      : true;
}

/* The host's schedules differ from machine to machine, so its column is only shown. */
bool paths_report(FILE *out) {
    bool all_taken = true;
    fprintf(out, "%-26s", "kernels that took");
    for (int t = 0; t < TARGET_COUNT; t++)
        fprintf(out, " %8.8s", test_targets[t] ? test_targets[t] : "host");
    for (path p = 0; p < PATH_COUNT; p++) {
        fprintf(out, "\n%-26s", names[p]);
        for (int t = 0; t < TARGET_COUNT; t++) {
            fprintf(out, " %8d", counts[p][t]);
            all_taken &= counts[p][t] > 0 || !is_expected(p, test_targets[t]);
        }
    }
    fputc('\n', out);
    return all_taken;
}
