/* Stages a block of each slice in L1, and then scans it for each search. */
#include "jit/select/pass.h"

#include "jit/ir/record.h"
#include "shape/base/arith.h"

enum {
    STAGE_BYTES = 16 << 10,
    BLOCK_BYTES = 4 << 10,
    /* Threads take turns by so many blocks. In sorted data the keys that are kept lie together, and
     * would not all fit one thread's part. */
    STRIPE_BLOCKS = 16
};

#define PASS(field) IR_GET(b, pass, rj_pass_record, field)
#define PASS_POINTER(field) IR_GET_POINTER(b, pass, rj_pass_record, field)
#define FINDING(record, field) IR_GET(b, record, rj_finding_record, field)
#define ADD_TO(record, field, more) \
    IR_SET(b, record, rj_finding_record, field, ir_add(b, FINDING(record, field), more))

rj_key_range rj_range_load(ir_builder *b, ir_value record) {
    return (rj_key_range){IR_GET(b, record, rj_range_record, low),
                          IR_GET(b, record, rj_range_record, high)};
}

void rj_range_store(ir_builder *b, ir_value record, rj_key_range range) {
    IR_SET(b, record, rj_range_record, low, range.low);
    IR_SET(b, record, rj_range_record, high, range.high);
}

ir_value rj_search_count(const rj_select_emitter *e, ir_value pass) {
    ir_builder *b = e->b;
    return ir_mul(b, rj_batch_slices(e, PASS_POINTER(batch)), PASS(quantiles));
}

ir_value rj_search_at(const rj_select_emitter *e, ir_value pass, ir_value search) {
    ir_builder *b = e->b;
    return IR_ELEMENT(b, PASS_POINTER(searches), rj_search_record, search);
}

ir_value rj_region_at(const rj_select_emitter *e, ir_value pass, ir_value search) {
    ir_builder *b = e->b;
    return rj_key_at(e, PASS_POINTER(regions), ir_mul(b, search, PASS(room)));
}

static ir_value report_of(ir_builder *b, ir_value pass, ir_value thread) {
    return IR_ELEMENT(b, PASS_POINTER(reports), rj_report_record, thread);
}

static ir_value finding_in(ir_builder *b, ir_value report, ir_value search) {
    return IR_ELEMENT(b, IR_FIELD(b, report, rj_report_record, findings), rj_finding_record,
                      search);
}

static ir_value censuses_in(ir_builder *b, ir_value report) {
    return IR_FIELD(b, report, rj_report_record, censuses);
}

ir_value rj_finding_at(const rj_select_emitter *e, ir_value pass, ir_value search) {
    return finding_in(e->b, report_of(e->b, pass, ir_index(e->b, 0)), search);
}

ir_value rj_pass_censuses(const rj_select_emitter *e, ir_value pass) {
    return censuses_in(e->b, report_of(e->b, pass, ir_index(e->b, 0)));
}

static ir_value part_of(const rj_select_emitter *e, ir_value pass, ir_value search,
                        ir_value thread) {
    ir_builder *b = e->b;
    return rj_key_at(e, rj_region_at(e, pass, search), ir_mul(b, thread, PASS(part)));
}

/* One thread's share */

typedef struct {
    const rj_select_emitter *emitter;
    ir_value pass;
    ir_value thread;
    ir_value report;
    ir_value stage; /* the two functions */
    ir_value probe;
    ir_value keys; /* of a block */
    ir_value pitch;
} share;

static void clear_report(const share *s) {
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    ir_value pass = s->pass;
    rj_censuses_clear(e, censuses_in(b, s->report), rj_batch_slices(e, PASS_POINTER(batch)));
    ir_loop search = ir_loop_begin(b, "clear", ir_index(b, 0), rj_search_count(e, pass));
    for (size_t at = 0; at < sizeof(rj_finding_record); at += sizeof(int64_t))
        ir_store(b, ir_index(b, 0),
                 ir_offset_by(b, finding_in(b, s->report, search.index), (int64_t)at));
    ir_loop_end(b, &search);
}

static void scan_block(const share *s, rj_key_list block, ir_value search) {
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    ir_value pass = s->pass;
    ir_value record = rj_search_at(e, pass, search);
    ir_value finding = finding_in(b, s->report, search);

    rj_key_range range = rj_range_load(b, IR_FIELD(b, record, rj_search_record, kept));
    ir_branch branch = ir_if_begin(b, "keeps", rj_has_keys_in(b, range));
    rj_key_list kept = {.keys = part_of(e, pass, search, s->thread),
                        .count = FINDING(finding, kept)};
    ir_value room = ir_sub(b, PASS(part), ir_index(b, RJ_PAD_KEYS));
    ir_value below = rj_sift_keys(e, block, range, &kept, room);
    ADD_TO(finding, below_kept, below);
    IR_SET(b, finding, rj_finding_record, kept, kept.count);
    IR_SET(b, finding, rj_finding_record, is_lost,
           ir_resize(b, ir_greater(b, kept.count, room), 64, false));
    ir_if_end(b, branch);

    range = rj_range_load(b, IR_FIELD(b, record, rj_search_record, counted));
    branch = ir_if_begin(b, "counts", rj_has_keys_in(b, range));
    const rj_split split = rj_count_keys(e, block, range);
    ADD_TO(finding, below_counted, split.below);
    ADD_TO(finding, through_counted, split.through);
    ir_if_end(b, branch);
}

static void take_block(const share *s, ir_value first, ir_value count) {
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    ir_value pass = s->pass;
    ir_value batch = PASS_POINTER(batch);
    ir_value seed = PASS(seed);
    const rj_staging staging = {batch,    ir_add(b, first, seed),   count, s->keys,
                                s->pitch, censuses_in(b, s->report)};
    ir_branch branch = ir_if_begin(b, "whole", ir_equal(b, seed, ir_index(b, 0)));
    rj_stage_keys(e, s->stage, staging);
    branch = ir_else(b, branch);
    rj_stage_keys(e, s->probe, staging);
    ir_if_end(b, branch);

    ir_value quantiles = PASS(quantiles);
    rj_key_list block = {.count = count};
    if (e->schedule->reduced_loops == 1) {
        rj_addresses next = rj_step_along(e, rj_batch_group(e, batch, ir_index(b, 0)), &e->reduced,
                                          ir_add(b, first, count));
        rj_prefetch_with(e, next.of[RJ_OPERAND_DATA], quantiles, &block);
    }
    ir_loop slice = ir_loop_begin(b, "slice", ir_index(b, 0), rj_batch_slices(e, batch));
    block.keys = rj_key_at(e, s->keys, ir_mul(b, slice.index, s->pitch));
    rj_pad_keys(e, block);
    ir_value first_search = ir_mul(b, slice.index, quantiles);
    ir_loop search = ir_loop_begin(b, "search", first_search, ir_add(b, first_search, quantiles));
    scan_block(s, block, search.index);
    ir_loop_end(b, &search);
    ir_loop_end(b, &slice);
}

ir_value rj_emit_pass(rj_select_emitter *e, ir_value stage) {
    ir_builder *b = e->b;
    ir_value probe = rj_emit_probe(e);
    ir_value function = ir_function_begin(b, e->name, ".pass", "&pass thread");
    ir_value pass = LLVMGetParam(function, 0);
    ir_value thread = LLVMGetParam(function, 1);
    rj_select_enter(e, e->whole->variant ? PASS_POINTER(call) : NULL);
    const int most_slices = e->schedule->batch_groups * e->schedule->slices;
    const int64_t block = rj_min(BLOCK_BYTES, STAGE_BYTES / most_slices) / rj_key_bytes(e);
    const int64_t pitch = block + RJ_PAD_KEYS;
    const share s = {e,
                     pass,
                     thread,
                     report_of(b, pass, thread),
                     stage,
                     probe,
                     ir_stack_buffer(b, most_slices * pitch * rj_key_bytes(e), "block"),
                     ir_index(b, pitch)};
    clear_report(&s);

    ir_value length = PASS(length);
    ir_value stripe = ir_index(b, STRIPE_BLOCKS * block);
    ir_range stripes = ir_for_begin(b, "stripe", ir_mul(b, thread, stripe), length,
                                    ir_mul(b, PASS(threads), stripe));
    ir_value end = ir_min(b, ir_add(b, stripes.index, stripe), length);
    ir_range blocks = ir_for_begin(b, "block", stripes.index, end, ir_index(b, block));
    take_block(&s, blocks.index, ir_min(b, ir_sub(b, end, blocks.index), ir_index(b, block)));
    ir_for_end(b, &blocks);
    ir_for_end(b, &stripes);
    ir_function_end(b);
    return function;
}

/* Gathering */

/* The parts end in room for a vector, so the copy neither overtakes nor overruns its source. */
static void gather_finding(const rj_select_emitter *e, ir_value pass, ir_value search,
                           ir_value thread) {
    ir_builder *b = e->b;
    ir_value all = rj_finding_at(e, pass, search);
    ir_value own = finding_in(b, report_of(b, pass, thread), search);
    ir_value to = rj_key_at(e, rj_region_at(e, pass, search), FINDING(all, kept));
    ir_value from = part_of(e, pass, search, thread);
    for (size_t at = 0; at < sizeof(rj_finding_record); at += sizeof(int64_t)) {
        ir_value sum = ir_offset_by(b, all, (int64_t)at);
        ir_type i64 = ir_int_type(b, 64);
        ir_store(
            b, ir_add(b, ir_load(b, i64, sum), ir_load(b, i64, ir_offset_by(b, own, (int64_t)at))),
            sum);
    }
    ir_value zero = ir_index(b, 0);
    ir_value count =
        ir_select(b, ir_equal(b, FINDING(all, is_lost), zero), FINDING(own, kept), zero);
    ir_range step = ir_for_begin(b, "move", zero, count, ir_index(b, e->schedule->lanes));
    ir_store(b, ir_load(b, rj_key_type(e, e->schedule->lanes), rj_key_at(e, from, step.index)),
             rj_key_at(e, to, step.index));
    ir_for_end(b, &step);
}

void rj_pass_gather(const rj_select_emitter *e, ir_value pass) {
    ir_builder *b = e->b;
    ir_value zero = ir_index(b, 0);
    ir_range thread = ir_for_begin(b, "thread", ir_index(b, 1), PASS(threads), ir_index(b, 1));
    ir_value censuses = censuses_in(b, report_of(b, pass, thread.index));
    ir_loop slice = ir_loop_begin(b, "slice", zero, rj_batch_slices(e, PASS_POINTER(batch)));
    rj_census_add(e, rj_pass_censuses(e, pass), slice.index,
                  rj_census_load(e, censuses, slice.index));
    ir_loop_end(b, &slice);
    ir_loop search = ir_loop_begin(b, "search", zero, rj_search_count(e, pass));
    gather_finding(e, pass, search.index, thread.index);
    ir_loop_end(b, &search);
    ir_for_end(b, &thread);
}
