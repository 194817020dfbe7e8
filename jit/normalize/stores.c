/* Follows shape/schedule/normalize/stores.c, with the tests that only a call can make. */
#include "jit/normalize/stores.h"

#include "jit/ir/flow.h"
#include "jit/ir/vector.h"
#include "shape/base/arith.h"
#include "shape/schedule/normalize/arrays.h"
#include "shape/schedule/normalize/write_panel.h"

/* In place, the lines are in the cache already. */
void rj_begin_stores(rj_normalize_emitter *n, ir_value call) {
    ir_builder *b = n->b;
    if (!n->schedule->may_bypass_cache)
        return;
    ir_value result = ir_offset(b, n->arrays[RJ_ARRAY_RESULT], n->nest.index_start,
                                rj_array_bytes(n, RJ_ARRAY_RESULT));
    ir_value data = ir_offset_by(b, n->arrays[RJ_OPERAND_DATA],
                                 n->schedule->plan->in_starts[RJ_OPERAND_DATA] *
                                     rj_array_bytes(n, RJ_OPERAND_DATA));
    n->bypasses_cache = ir_unequal(b, ir_address_bits(b, result), ir_address_bits(b, data));
    if (!call)
        return;
    ir_value bytes = ir_mul(b, ir_mul(b, n->nest.outputs, n->nest.count),
                            ir_index(b, rj_array_bytes(n, RJ_ARRAY_RESULT)));
    ir_value is_small = ir_less(b, bytes, RJ_CALL_GET(b, call, bypass_bytes));
    n->bypasses_cache = ir_and(b, n->bypasses_cache, ir_not(b, is_small));
}

void rj_end_stores(const rj_normalize_emitter *n) {
    if (!n->bypasses_cache)
        return;
    ir_branch branch = ir_if_begin(n->b, "fence", n->bypasses_cache);
    ir_fence_bypasses(n->b);
    ir_if_end(n->b, branch);
}

/* Each of its runs must begin and end at a line. */
ir_value rj_box_bypasses_cache(const rj_normalize_emitter *n, const rj_write_box *box) {
    ir_builder *b = n->b;
    if (!n->bypasses_cache)
        return NULL;
    const int inner = rj_write_loop(n->schedule, &n->schedule->panel);
    ir_value elements =
        ir_mul(b, box->extents[inner], rj_array_stride_value(n, RJ_ARRAY_RESULT, inner));
    for (int i = inner + 1; i < n->schedule->plan->loop_count; i++)
        if (rj_box_steps_along(n, box, i))
            elements = ir_or(b, elements, rj_array_stride_value(n, RJ_ARRAY_RESULT, i));
    ir_value bits = ir_or(b, ir_address_bits(b, rj_array_address(n, RJ_ARRAY_RESULT, box->start)),
                          ir_mul(b, elements, ir_index(b, rj_array_bytes(n, RJ_ARRAY_RESULT))));
    return ir_and(b, n->bypasses_cache,
                  ir_equal(b, ir_rem(b, bits, ir_index(b, RJ_LINE_BYTES)), ir_index(b, 0)));
}

static void store_past_cache(const rj_normalize_emitter *n, ir_value start,
                             const rj_results *results) {
    const rj_packing vectors = n->schedule->panel.vectors;
    const int bytes = vectors.width * rj_array_bytes(n, RJ_ARRAY_RESULT);
    for (int vector = 0; vector < vectors.vectors; vector++)
        ir_bypass_cache(
            n->b, ir_store(n->b, results->at[vector], ir_offset_by(n->b, start, vector * bytes)),
            (int)rj_min(bytes, RJ_LINE_BYTES));
}

/* `offsets` rise. */
static void prefetch_next_strip(const rj_normalize_emitter *n, const rj_write_box *box,
                                ir_value start, const int64_t *offsets) {
    const int loop = n->reduce->schedule->strip_loop;
    const int bytes = rj_array_bytes(n, RJ_ARRAY_RESULT);
    ir_value next = ir_stride(n->b, start, box->extents[loop],
                              rj_array_stride_value(n, RJ_ARRAY_RESULT, loop), bytes);
    for (int lane = 0, fetched = 0; lane < n->schedule->panel.vectors.lanes; lane++)
        if (lane == 0 || (offsets[lane] - offsets[fetched]) * bytes >= RJ_LINE_BYTES) {
            ir_prefetch(n->b, ir_offset_by(n->b, next, offsets[lane] * bytes), 2);
            fetched = lane;
        }
}

static void store_through_cache(const rj_normalize_emitter *n, const rj_write_box *box,
                                ir_value start, const rj_results *results) {
    const rj_normalize_schedule *s = n->schedule;
    const rj_packing vectors = s->panel.vectors;
    int slots[RJ_MAX_WRITE_VECTORS * RJ_MAX_WIDTH];
    int64_t offsets[RJ_MAX_WRITE_VECTORS * RJ_MAX_WIDTH];
    for (int lane = 0; lane < vectors.lanes; lane++) {
        const int64_t offset = rj_write_offset(s, &s->panel, RJ_ARRAY_RESULT, lane);
        int place = lane;
        for (; place > 0 && offsets[place - 1] > offset; place--) {
            offsets[place] = offsets[place - 1];
            slots[place] = slots[place - 1];
        }
        offsets[place] = offset;
        slots[place] = rj_slot_of(vectors, lane);
    }
    if (s->prefetches_result)
        prefetch_next_strip(n, box, start, offsets);
    ir_scatter(n->b, results->at, slots, offsets, vectors.lanes, start);
}

void rj_store_result_panel(const rj_normalize_emitter *n, const rj_write_box *box,
                           ir_value bypasses_cache, rj_array_offsets at,
                           const rj_results *results) {
    ir_builder *b = n->b;
    ir_value start = rj_array_address(n, RJ_ARRAY_RESULT, at);
    if (!bypasses_cache) {
        store_through_cache(n, box, start, results);
        return;
    }
    ir_branch branch = ir_if_begin(b, "past_cache", bypasses_cache);
    store_past_cache(n, start, results);
    branch = ir_else(b, branch);
    store_through_cache(n, box, start, results);
    ir_if_end(b, branch);
}
