/* Each loop compares a vector with the ends of a range, and keeps its tallies lane by lane. */
#include "jit/select/scans.h"

#include "jit/ir/compress.h"
#include "jit/ir/vector.h"
#include "jit/select/keys.h"
#include "shape/base/arith.h"

static ir_value in_lanes(const rj_select_emitter *e, ir_value key) {
    return ir_splat(e->b, ir_resize(e->b, key, e->schedule->key_bits, true), e->schedule->lanes);
}

static ir_value tally_begin(const rj_select_emitter *e, int64_t first, const char *name) {
    return ir_variable(e->b, ir_constant_bits(rj_key_type(e, e->schedule->lanes), first), name);
}

static void count_lanes(ir_builder *b, ir_value tally, ir_value mask) {
    ir_set(b, tally, ir_count_lanes(b, ir_get(b, tally), mask));
}

/* `how` is as in ir_fold_lanes. */
static ir_value tally_end(ir_builder *b, ir_value tally, const char *how) {
    return ir_resize(b, ir_fold_lanes(b, how, ir_get(b, tally)), 64, true);
}

enum { STEP_VECTORS = 2 };

typedef struct {
    ir_range loop;
    ir_value keys[STEP_VECTORS];
} scan;

static scan scan_begin(const rj_select_emitter *e, rj_key_list list, const char *name) {
    ir_builder *b = e->b;
    const int vector_bytes = e->schedule->lanes * rj_key_bytes(e);
    ir_value bytes = ir_mul(b, list.count, ir_index(b, rj_key_bytes(e)));
    scan each = {.loop = ir_for_begin(b, name, ir_index(b, 0), bytes,
                                      ir_index(b, STEP_VECTORS * vector_bytes))};
    for (int line = 0; list.ahead && line < STEP_VECTORS * vector_bytes / RJ_LINE_BYTES; line++) {
        ir_prefetch(b, ir_get(b, list.ahead), 2);
        ir_set(b, list.ahead, ir_offset(b, ir_get(b, list.ahead), list.ahead_step, 1));
    }
    ir_value first = ir_offset(b, list.keys, each.loop.index, 1);
    for (int v = 0; v < STEP_VECTORS; v++)
        each.keys[v] = ir_load(b, rj_key_type(e, e->schedule->lanes),
                               ir_offset_by(b, first, v * vector_bytes));
    return each;
}

void rj_pad_keys(const rj_select_emitter *e, rj_key_list list) {
    const int count = (int)rj_max(STEP_VECTORS * e->schedule->lanes, RJ_FEW_KEYS);
    ir_store(e->b, ir_constant_bits(rj_key_type(e, count), rj_top_key(e)),
             rj_key_at(e, list.keys, list.count));
}

rj_split rj_count_keys(const rj_select_emitter *e, rj_key_list list, rj_key_range range) {
    ir_builder *b = e->b;
    ir_value low = in_lanes(e, range.low);
    ir_value high = in_lanes(e, range.high);
    ir_value below = tally_begin(e, 0, "below");
    ir_value above = tally_begin(e, 0, "above");
    scan each = scan_begin(e, list, "count");
    for (int v = 0; v < STEP_VECTORS; v++) {
        count_lanes(b, below, ir_less(b, each.keys[v], low));
        count_lanes(b, above, ir_greater(b, each.keys[v], high));
    }
    ir_for_end(b, &each.loop);
    ir_value step = ir_index(b, STEP_VECTORS * e->schedule->lanes);
    ir_value padded = ir_mul(b, ir_ceil_div(b, list.count, step), step);
    return (rj_split){tally_end(b, below, "add"),
                      ir_min(b, ir_sub(b, padded, tally_end(b, above, "add")), list.count)};
}

/* Moving the range to the bottom of all keys leaves one comparison. */
ir_value rj_sift_keys(const rj_select_emitter *e, rj_key_list list, rj_key_range range,
                      rj_key_list *kept, ir_value room) {
    ir_builder *b = e->b;
    ir_value low = in_lanes(e, range.low);
    ir_value shift = ir_sub(b, ir_index(b, rj_bottom_key(e)), range.low);
    ir_value shifts = in_lanes(e, shift);
    ir_value high = in_lanes(e, ir_add(b, range.high, shift));
    ir_value below = tally_begin(e, 0, "below");
    ir_value count = ir_variable(b, kept->count, "kept");
    scan each = scan_begin(e, list, "sift");
    for (int v = 0; v < STEP_VECTORS; v++) {
        ir_value is_inside = ir_not(b, ir_greater(b, ir_add(b, each.keys[v], shifts), high));
        count_lanes(b, below, ir_less(b, each.keys[v], low));
        ir_value end = room ? ir_min(b, ir_get(b, count), room) : ir_get(b, count);
        ir_value stored =
            ir_store_compressed(b, each.keys[v], is_inside, rj_key_at(e, kept->keys, end));
        ir_set(b, count, ir_add(b, ir_get(b, count), stored));
    }
    ir_for_end(b, &each.loop);
    kept->count = ir_get(b, count);
    return tally_end(b, below, "add");
}

rj_key_range rj_keys_around(const rj_select_emitter *e, rj_key_list list, ir_value cut) {
    ir_builder *b = e->b;
    ir_value cuts = in_lanes(e, cut);
    ir_value before = tally_begin(e, rj_bottom_key(e), "before");
    ir_value after = tally_begin(e, rj_top_key(e), "after");
    scan each = scan_begin(e, list, "around");
    for (int v = 0; v < STEP_VECTORS; v++) {
        ir_value is_below = ir_less(b, each.keys[v], cuts);
        ir_set(
            b, before,
            ir_select(b, is_below, ir_max(b, ir_get(b, before), each.keys[v]), ir_get(b, before)));
        ir_set(b, after,
               ir_select(b, is_below, ir_get(b, after), ir_min(b, ir_get(b, after), each.keys[v])));
    }
    ir_for_end(b, &each.loop);
    return (rj_key_range){tally_end(b, before, "smax"), tally_end(b, after, "smin")};
}
