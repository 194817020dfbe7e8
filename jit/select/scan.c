/* Takes the units in batches. If the workspace holds all keys of a batch, each quantile is selected
 * from those. Otherwise the batch is sifted in rounds. */
#include "jit/select/scan.h"

#include "jit/ir/record.h"
#include "jit/select/quickselect.h"
#include "jit/select/ranks.h"
#include "jit/select/rounds.h"
#include "jit/select/stage.h"

typedef struct {
    const rj_select_emitter *emitter;
    ir_value stage; /* the three functions */
    ir_value quickselect;
    ir_value rounds;
    ir_value outputs;
    ir_value workspace;
    ir_value batch;
    ir_value pitch; /* from one held list to the next */
} scanner;

/* The lists of a batch are staged a few rows at a time, so that its groups find their common lines
 * in the cache. */
static void stage_all(const scanner *s, ir_value keys, ir_value censuses) {
    enum { ROWS = 128 };
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    ir_value step = e->schedule->batch_groups > 1 ? ir_index(b, ROWS) : e->nest.count;
    rj_censuses_clear(e, censuses, rj_batch_slices(e, s->batch));
    ir_range block = ir_for_begin(b, "block", ir_index(b, 0), e->nest.count, step);
    ir_value count = ir_min(b, step, ir_sub(b, e->nest.count, block.index));
    rj_stage_keys(e, s->stage,
                  (rj_staging){s->batch, block.index, count, rj_key_at(e, keys, block.index),
                               s->pitch, censuses});
    ir_for_end(b, &block);
}

/* Each search fetches its own share of that, and scans its keys about twice over. */
static void prefetch_next_batch(const scanner *s, ir_value slice, ir_value quantile,
                                rj_key_list *list) {
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    ir_value slices = rj_batch_slices(e, s->batch);
    ir_value quantiles = rj_quantile_count(e);
    ir_value share = ir_div(b, e->reduced.extent, ir_mul(b, slices, quantiles));
    ir_value last_of_next = ir_sub(b, ir_add(b, slices, slices), ir_index(b, 1));
    rj_addresses next =
        rj_step_along(e, rj_batch_group(e, s->batch, ir_index(b, 0)), &e->kept, last_of_next);
    next = rj_step_along(e, next, &e->reduced,
                         ir_mul(b, share, ir_mul_add(b, slice, quantiles, quantile)));
    rj_prefetch_with(e, next.of[RJ_OPERAND_DATA], ir_add(b, quantiles, quantiles), list);
}

static void select_from_list(const scanner *s, rj_key_list list, ir_value spare, ir_value slice,
                             rj_presence presence) {
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    ir_loop quantile = ir_loop_begin(b, "quantile", ir_index(b, 0), rj_quantile_count(e));
    const rj_ranks ranks = rj_ranks_of(e, quantile.index, presence.present);
    const rj_key_range keys = {ir_variable(b, ir_index(b, 0), "lower"),
                               ir_variable(b, ir_index(b, 0), "upper")};
    ir_branch branch = ir_if_begin(b, "some", ir_not(b, presence.is_void));
    if (e->schedule->reduced_loops == 1)
        prefetch_next_batch(s, slice, quantile.index, &list);
    const rj_key_range pair =
        rj_quickselect(e, s->quickselect, list, ranks.lower, spare ? spare : list.keys);
    ir_set(b, keys.low, pair.low);
    ir_set(b, keys.high, ir_select(b, ir_equal(b, ranks.upper, ranks.lower), pair.low, pair.high));
    ir_if_end(b, branch);
    rj_neighbours found = {ir_get(b, keys.low), NULL, ranks.weight, presence.is_void};
    found.upper = ranks.upper == ranks.lower ? found.lower : ir_get(b, keys.high);
    rj_batch_give(e, s->batch, slice, found, s->outputs, quantile.index);
    ir_loop_end(b, &quantile);
}

static void select_from_held(const scanner *s) {
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    ir_value start = IR_GET_POINTER(b, s->workspace, rj_workspace, start);
    ir_value keys =
        rj_key_at(e, start, ir_mul(b, s->pitch, ir_index(b, e->schedule->spare_slices)));
    ir_value censuses =
        ir_stack_buffer(b, RJ_MAX_BATCH_SLICES * sizeof(rj_census_record), "censuses");
    stage_all(s, keys, censuses);

    rj_key_list list = {.count = e->nest.count};
    ir_loop slice = ir_loop_begin(b, "slice", ir_index(b, 0), rj_batch_slices(e, s->batch));
    list.keys = rj_key_at(e, keys, ir_mul(b, slice.index, s->pitch));
    select_from_list(s, list, e->schedule->spare_slices ? start : NULL, slice.index,
                     rj_presence_of(e, rj_census_load(e, censuses, slice.index)));
    ir_loop_end(b, &slice);
}

/* The groups whose keys fit both the workspace and L2, or 0 if the slices are not to be held. */
static ir_value groups_to_hold(const scanner *s, ir_value bytes) {
    enum { CACHED_BYTES = 320 << 10 };
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    ir_value list_bytes = ir_mul(b, s->pitch, ir_index(b, rj_key_bytes(e)));
    ir_value lists = ir_div(b, ir_min(b, bytes, ir_index(b, CACHED_BYTES)), list_bytes);
    ir_value zero = ir_index(b, 0);
    ir_value groups =
        ir_div(b, ir_max(b, ir_sub(b, lists, ir_index(b, e->schedule->spare_slices)), zero),
               ir_index(b, e->schedule->slices));
    return ir_select(b,
                     ir_greater(b, e->nest.count, ir_index(b, RJ_HELD_KEY_BYTES / rj_key_bytes(e))),
                     zero, groups);
}

static void emit_batches(const scanner *s, ir_value inputs, ir_value begin, ir_value end) {
    const rj_select_emitter *e = s->emitter;
    const rj_select_schedule *schedule = e->schedule;
    ir_builder *b = e->b;
    ir_value one = ir_index(b, 1);
    ir_value bytes = IR_GET(b, s->workspace, rj_workspace, bytes);
    ir_value groups = groups_to_hold(s, bytes);
    ir_value holds = schedule->may_sift && schedule->may_hold
                         ? ir_greater(b, groups, ir_index(b, 0))
                         : ir_constant_bits(ir_int_type(b, 1), schedule->may_hold);
    if (schedule->may_sift) {
        ir_value group_bytes = ir_mul(b, rj_bytes_to_sift(e), ir_index(b, schedule->slices));
        groups = ir_select(b, holds, groups, ir_div(b, bytes, group_bytes));
    }
    groups = schedule->batch_groups == 1
                 ? one
                 : ir_max(b, ir_min(b, groups, ir_index(b, schedule->batch_groups)), one);

    ir_range batch = ir_for_begin(b, "batch", begin, end, groups);
    rj_batch_fill(e, s->batch, inputs, batch.index,
                  schedule->batch_groups == 1 ? one
                                              : ir_min(b, groups, ir_sub(b, end, batch.index)));
    ir_branch branch = ir_if_begin(b, "held", holds);
    if (schedule->may_hold)
        select_from_held(s);
    branch = ir_else(b, branch);
    if (schedule->may_sift)
        ir_call(b, s->rounds, (ir_value[]){s->outputs, s->batch, s->workspace, e->call});
    ir_if_end(b, branch);
    ir_for_end(b, &batch);
}

ir_value rj_emit_scan(rj_select_emitter *e) {
    ir_builder *b = e->b;
    scanner s = {.emitter = e, .stage = rj_emit_stage(e)};
    s.quickselect = rj_emit_quickselect(e);
    s.rounds = e->schedule->may_sift ? rj_emit_rounds(e, s.stage, s.quickselect) : NULL;
    ir_value function = rj_select_begin(e, ".scan", "&inputs &outputs begin end &workspace");
    s.outputs = LLVMGetParam(function, 1);
    s.workspace = LLVMGetParam(function, 4);
    s.batch = ir_stack_buffer(b, sizeof(rj_batch_record), "batch");
    ir_value few = ir_index(b, RJ_PAD_KEYS);
    s.pitch = ir_mul_add(b, ir_ceil_div(b, e->nest.count, few), few, few);
    emit_batches(&s, LLVMGetParam(function, 0), LLVMGetParam(function, 2),
                 LLVMGetParam(function, 3));
    ir_function_end(b);
    return function;
}
