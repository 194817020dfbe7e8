/* Lays the workspace out, and runs the rounds for a few quantiles at a time. */
#include "jit/select/rounds.h"

#include "jit/ir/record.h"
#include "jit/select/enclosure.h"

#define WORKSPACE(field) IR_GET(b, r->workspace, rj_workspace, field)
#define SET_PASS(field, value) IR_SET(b, r->pass, rj_pass_record, field, value)

typedef struct {
    const rj_select_emitter *emitter;
    ir_value run_pass; /* the two functions */
    ir_value quickselect;
    ir_value outputs;
    ir_value batch;
    ir_value workspace;
    ir_value pass;
    ir_value first_quantile;
    ir_value quantiles;
} rounds;

static ir_value quantiles_from(const rj_select_emitter *e, ir_value first) {
    ir_builder *b = e->b;
    return ir_min(b, ir_sub(b, rj_quantile_count(e), first), ir_index(b, RJ_QUANTILES_PER_PASS));
}

ir_value rj_bytes_to_sift(const rj_select_emitter *e) {
    enum { SAMPLES_OF_ROOM = 10 };
    ir_builder *b = e->b;
    ir_value keys =
        ir_mul(b, rj_balanced_sample(b, e->nest.count), quantiles_from(e, ir_index(b, 0)));
    return ir_mul(b, keys, ir_index(b, SAMPLES_OF_ROOM * rj_key_bytes(e)));
}

/* The threads' reports come first, then the searches' regions, and last the searches. */
static void lay_out(const rounds *r) {
    const rj_select_emitter *e = r->emitter;
    ir_builder *b = e->b;
    ir_value start = IR_GET_POINTER(b, r->workspace, rj_workspace, start);
    ir_value report_bytes = ir_mul(b, WORKSPACE(threads), ir_index(b, sizeof(rj_report_record)));
    SET_PASS(batch, r->batch);
    SET_PASS(quantiles, r->quantiles);
    ir_value searches = rj_search_count(e, r->pass);
    ir_value each = ir_sub(b, ir_div(b, ir_sub(b, WORKSPACE(bytes), report_bytes), searches),
                           ir_index(b, sizeof(rj_search_record)));
    ir_value region_bytes = ir_and(b, each, ir_index(b, -RJ_LINE_BYTES));
    ir_value regions = ir_offset(b, start, report_bytes, 1);
    SET_PASS(reports, start);
    SET_PASS(regions, regions);
    SET_PASS(room, ir_div(b, region_bytes, ir_index(b, rj_key_bytes(e))));
    SET_PASS(searches, ir_offset(b, regions, ir_mul(b, searches, region_bytes), 1));
    if (e->call)
        SET_PASS(call, e->call);
}

/* A loop over the searches. */
typedef struct {
    ir_loop slice;
    ir_loop own; /* the slice's */
    ir_value quantile;
    rj_search search;
} walk;

static walk walk_begin(const rounds *r) {
    ir_builder *b = r->emitter->b;
    walk w = {.slice =
                  ir_loop_begin(b, "slice", ir_index(b, 0), rj_batch_slices(r->emitter, r->batch))};
    w.own = ir_loop_begin(b, "search", ir_index(b, 0), r->quantiles);
    w.quantile = ir_add(b, r->first_quantile, w.own.index);
    w.search = (rj_search){r->emitter, r->quickselect, r->pass,
                           ir_mul_add(b, w.slice.index, r->quantiles, w.own.index)};
    return w;
}

static void walk_end(ir_builder *b, walk *w) {
    ir_loop_end(b, &w->own);
    ir_loop_end(b, &w->slice);
}

static rj_presence presence_of(const rounds *r, const walk *w) {
    const rj_select_emitter *e = r->emitter;
    return rj_presence_of(e, rj_census_load(e, rj_pass_censuses(e, r->pass), w->slice.index));
}

/* It runs on the caller's thread, and leaves half of each region as a spare. */
static void take_sample(const rounds *r, ir_value probes, ir_value seed) {
    ir_builder *b = r->emitter->b;
    SET_PASS(length, probes);
    SET_PASS(seed, seed);
    SET_PASS(threads, ir_index(b, 1));
    SET_PASS(part, ir_div(b, IR_GET(b, r->pass, rj_pass_record, room), ir_index(b, 2)));
    ir_call(b, r->run_pass, (ir_value[]){r->pass, ir_index(b, 0)});
}

static void take_whole(const rounds *r) {
    const rj_select_emitter *e = r->emitter;
    ir_builder *b = e->b;
    ir_value threads = WORKSPACE(threads);
    SET_PASS(length, e->nest.count);
    SET_PASS(seed, ir_index(b, 0));
    SET_PASS(threads, threads);
    SET_PASS(part, ir_div(b, IR_GET(b, r->pass, rj_pass_record, room), threads));
    ir_branch branch = ir_if_begin(b, "alone", ir_equal(b, threads, ir_index(b, 1)));
    ir_call(b, r->run_pass, (ir_value[]){r->pass, ir_index(b, 0)});
    branch = ir_else(b, branch);
    ir_call_pointer(b, IR_GET_POINTER(b, r->workspace, rj_workspace, parallel_for),
                    (ir_value[]){IR_GET_POINTER(b, r->workspace, rj_workspace, user), threads,
                                 r->run_pass, r->pass},
                    4);
    rj_pass_gather(e, r->pass);
    ir_if_end(b, branch);
}

static void search_to_the_end(const rounds *r) {
    const rj_select_emitter *e = r->emitter;
    ir_builder *b = e->b;
    ir_value seed = ir_variable(b, ir_index(b, 0), "seed");
    ir_branch done = ir_leavable_begin(b, "found");
    ir_repeat round = ir_repeat_begin(b, "round");
    ir_value probes = ir_variable(b, ir_index(b, -1), "probes");
    walk w = walk_begin(r);
    ir_value wanted = rj_search_want_sample(&w.search);
    ir_set(b, probes, ir_max(b, ir_get(b, probes), wanted));
    walk_end(b, &w);
    ir_leave_if(b, done, ir_less(b, ir_get(b, probes), ir_index(b, 0)));

    ir_set(b, seed, ir_add(b, ir_get(b, seed), ir_index(b, RJ_MAX_ELEMENTS)));
    take_sample(r, ir_get(b, probes), ir_get(b, seed));
    w = walk_begin(r);
    rj_search_aim(&w.search);
    walk_end(b, &w);

    take_whole(r);
    w = walk_begin(r);
    const rj_presence presence = presence_of(r, &w);
    rj_search_learn(&w.search, rj_ranks_of(e, w.quantile, presence.present), presence);
    walk_end(b, &w);
    ir_repeat_end(b, round, NULL);
    ir_if_end(b, done);
}

static void find_quantiles(const rounds *r) {
    const rj_select_emitter *e = r->emitter;
    ir_builder *b = e->b;
    lay_out(r);
    walk w = walk_begin(r);
    rj_search_open(&w.search, rj_ranks_of(e, w.quantile, e->nest.count));
    walk_end(b, &w);
    search_to_the_end(r);

    w = walk_begin(r);
    const rj_presence presence = presence_of(r, &w);
    const rj_ranks ranks = rj_ranks_of(e, w.quantile, presence.present);
    const rj_key_range keys = rj_search_answer(&w.search);
    const rj_neighbours found = {keys.low, ranks.upper == ranks.lower ? keys.low : keys.high,
                                 ranks.weight, presence.is_void};
    rj_batch_give(e, r->batch, w.slice.index, found, r->outputs, w.quantile);
    walk_end(b, &w);
}

ir_value rj_emit_rounds(rj_select_emitter *e, ir_value stage, ir_value quickselect) {
    ir_builder *b = e->b;
    ir_value run_pass = rj_emit_pass(e, stage);
    ir_value function = rj_select_begin(e, ".rounds", "&outputs &batch &workspace");
    ir_mark_cold(b, function);
    rounds r = {e,
                run_pass,
                quickselect,
                LLVMGetParam(function, 0),
                LLVMGetParam(function, 1),
                LLVMGetParam(function, 2),
                .pass = ir_stack_buffer(b, sizeof(rj_pass_record), "pass")};
    ir_range some = ir_for_begin(b, "quantiles", ir_index(b, 0), rj_quantile_count(e),
                                 ir_index(b, RJ_QUANTILES_PER_PASS));
    r.first_quantile = some.index;
    r.quantiles = quantiles_from(e, some.index);
    find_quantiles(&r);
    ir_for_end(b, &some);
    ir_function_end(b);
    return function;
}
