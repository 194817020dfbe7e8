/* Each round sorts a sample of 16 keys, and takes from it a range that is likely to hold the rank.
 * One scan counts the keys below, in and above that range. A second keeps the part with the rank,
 * which is about a third of the keys.
 *
 * Ties can stall that. The next round then tries a range of one key, and if that stalls too, the
 * lower half of all keys that are still possible. A key has at most 64 bits, so no input takes more
 * than a fixed number of scans. */
#include "jit/select/quickselect.h"

#include "jit/ir/vector.h"
#include "jit/select/keys.h"

enum { REACH = 2 }; /* of a range, in places of the sample to each side of the rank's */
enum { BY_SAMPLE, BY_ONE_KEY, BY_HALVING };

/* What is left of the list. All but the emitter are variables. */
typedef struct {
    const rj_select_emitter *emitter;
    ir_value keys;
    ir_value count;
    ir_value rank;
    rj_key_range possible;
    ir_value tactic;
} search;

ir_value rj_has_stalled(ir_builder *b, ir_value before, ir_value after) {
    return ir_not(b, ir_less(b, after, ir_sub(b, before, ir_shift_right(b, before, 3, true))));
}

rj_key_range rj_lower_half(ir_builder *b, rj_key_range range) {
    ir_value half_width = ir_shift_right(b, ir_sub(b, range.high, range.low), 1, false);
    return (rj_key_range){range.low, ir_add(b, range.low, half_width)};
}

/* Multiples of the golden ratio spread evenly, and fall in step with no period of the data. */
static ir_value draw_sample(const rj_select_emitter *e, rj_key_list list) {
    enum { BITS = 16, GOLDEN = 40503 };
    ir_builder *b = e->b;
    ir_value sample = LLVMGetPoison(rj_key_type(e, RJ_FEW_KEYS));
    for (int i = 0; i < RJ_FEW_KEYS; i++) {
        ir_value share = ir_index(b, (i + 1) * GOLDEN % (1 << BITS));
        ir_value index = ir_shift_right(b, ir_mul(b, list.count, share), BITS, false);
        sample = ir_with_lane(b, sample, i,
                              ir_load(b, ir_lane_type(sample), rj_key_at(e, list.keys, index)));
    }
    return sample;
}

/* One level of a bitonic sort: each lane meets the one whose number differs by the bits of `flips`.
 */
static ir_value exchange_lanes(ir_builder *b, ir_value keys, int flips) {
    int partners[RJ_FEW_KEYS];
    int sides[RJ_FEW_KEYS];
    for (int lane = 0; lane < RJ_FEW_KEYS; lane++) {
        partners[lane] = lane ^ flips;
        sides[lane] = lane + (partners[lane] < lane ? RJ_FEW_KEYS : 0);
    }
    ir_value others = ir_pick(b, &keys, partners, RJ_FEW_KEYS);
    return ir_pick(b, (ir_value[]){ir_min(b, keys, others), ir_max(b, keys, others)}, sides,
                   RJ_FEW_KEYS);
}

/* Leaves a sample of the list in `sorted`, or all of a short list. */
static void sort_few(const rj_select_emitter *e, rj_key_list list, ir_value is_short,
                     ir_value sorted) {
    ir_builder *b = e->b;
    ir_value few = ir_variable(b, ir_load(b, rj_key_type(e, RJ_FEW_KEYS), list.keys), "few");
    ir_branch is_long = ir_if_begin(b, "sample", ir_not(b, is_short));
    ir_set(b, few, draw_sample(e, list));
    ir_if_end(b, is_long);
    ir_value keys = ir_get(b, few);
    for (int size = 2; size <= RJ_FEW_KEYS; size *= 2) {
        keys = exchange_lanes(b, keys, size - 1);
        for (int distance = size / 4; distance > 0; distance /= 2)
            keys = exchange_lanes(b, keys, distance);
    }
    ir_store(b, keys, sorted);
}

static ir_value key_at(const rj_select_emitter *e, ir_value keys, ir_value index, int further) {
    ir_builder *b = e->b;
    ir_value address = rj_key_at(e, keys, ir_add(b, index, ir_index(b, further)));
    return ir_resize(b, ir_load(b, ir_int_type(b, e->schedule->key_bits), address), 64, true);
}

/* Room for the sample, between bottom keys and top keys. */
static ir_value sorted_begin(const rj_select_emitter *e) {
    ir_builder *b = e->b;
    ir_value room = ir_stack_buffer(b, 3 * RJ_FEW_KEYS * rj_key_bytes(e), "sorted");
    ir_value sorted = rj_key_at(e, room, ir_index(b, RJ_FEW_KEYS));
    ir_store(b, ir_constant_bits(rj_key_type(e, REACH), rj_bottom_key(e)),
             rj_key_at(e, sorted, ir_index(b, -REACH)));
    ir_store(b, ir_constant_bits(rj_key_type(e, REACH), rj_top_key(e)),
             rj_key_at(e, sorted, ir_index(b, RJ_FEW_KEYS)));
    return sorted;
}

static rj_key_range get_range(ir_builder *b, rj_key_range variables) {
    return (rj_key_range){ir_get(b, variables.low), ir_get(b, variables.high)};
}

static ir_value has_tactic(const search *s, int tactic) {
    return ir_equal(s->emitter->b, ir_get(s->emitter->b, s->tactic),
                    ir_index(s->emitter->b, tactic));
}

static rj_key_range choose_range(const search *s, ir_value sorted) {
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    const rj_key_range possible = get_range(b, s->possible);
    ir_value place =
        ir_div(b, ir_mul(b, ir_get(b, s->rank), ir_index(b, RJ_FEW_KEYS)), ir_get(b, s->count));
    ir_value pivot = key_at(e, sorted, place, 0);
    const rj_key_range likely = {ir_max(b, key_at(e, sorted, place, -REACH), possible.low),
                                 ir_min(b, key_at(e, sorted, place, REACH), possible.high)};
    return rj_either_range(b, has_tactic(s, BY_SAMPLE), likely,
                           rj_either_range(b, has_tactic(s, BY_ONE_KEY),
                                           (rj_key_range){pivot, pivot},
                                           rj_lower_half(b, possible)));
}

static void answer_if(ir_builder *b, ir_branch done, ir_branch branch, ir_value pair,
                      rj_key_range keys) {
    ir_store(b, keys.low, pair);
    ir_store(b, keys.high, ir_offset_by(b, pair, sizeof(int64_t)));
    ir_leave_if(b, done, ir_constant_bits(ir_int_type(b, 1), true));
    ir_if_end(b, branch);
}

/* Goes on with the keys below the range, in it or above it. */
static void narrow(const search *s, rj_key_range range, rj_split split) {
    ir_builder *b = s->emitter->b;
    ir_value one = ir_index(b, 1);
    ir_value rank = ir_get(b, s->rank);
    ir_value count = ir_get(b, s->count);
    ir_value is_below = ir_less(b, rank, split.below);
    ir_value is_within = ir_less(b, rank, split.through);
    const rj_key_range possible = get_range(b, s->possible);
    const rj_key_range lower = {possible.low, ir_sub(b, range.low, one)};
    const rj_key_range upper = {ir_add(b, range.high, one), possible.high};
    const rj_key_range part =
        rj_either_range(b, is_below, lower, rj_either_range(b, is_within, range, upper));
    ir_value begin =
        ir_select(b, is_below, ir_index(b, 0), ir_select(b, is_within, split.below, split.through));
    ir_value end =
        ir_select(b, is_below, split.below, ir_select(b, is_within, split.through, count));
    ir_set(b, s->possible.low, part.low);
    ir_set(b, s->possible.high, part.high);
    ir_set(b, s->rank, ir_sub(b, rank, begin));
    ir_set(b, s->count, ir_sub(b, end, begin));
    ir_value tries_another = ir_and(b, rj_has_stalled(b, count, ir_get(b, s->count)),
                                    ir_not(b, has_tactic(s, BY_HALVING)));
    ir_set(
        b, s->tactic,
        ir_select(b, tries_another, ir_add(b, ir_get(b, s->tactic), one), ir_index(b, BY_SAMPLE)));
}

static void emit_round(const search *s, rj_key_list list, ir_value spare, ir_value sorted,
                       ir_value pair, ir_branch done) {
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    ir_value one = ir_index(b, 1);
    ir_value rank = ir_get(b, s->rank);
    rj_pad_keys(e, list);
    ir_value is_short = ir_less(b, list.count, ir_index(b, RJ_FEW_KEYS + 1));
    sort_few(e, list, is_short, sorted);
    ir_branch branch = ir_if_begin(b, "short", is_short);
    answer_if(b, done, branch, pair,
              (rj_key_range){key_at(e, sorted, rank, 0), key_at(e, sorted, rank, 1)});

    const rj_key_range range = choose_range(s, sorted);
    const rj_split split = rj_count_keys(e, list, range);
    ir_value next = ir_add(b, rank, one);
    ir_value ends_below = ir_equal(b, next, split.below);
    ir_value ends_within =
        ir_and(b, ir_equal(b, next, split.through), ir_less(b, next, list.count));
    branch = ir_if_begin(b, "astride", ir_or(b, ends_below, ends_within));
    answer_if(
        b, done, branch, pair,
        rj_keys_around(e, list, ir_select(b, ends_below, range.low, ir_add(b, range.high, one))));

    narrow(s, range, split);
    const rj_key_range part = get_range(b, s->possible);
    branch = ir_if_begin(b, "tied", ir_equal(b, part.low, part.high));
    answer_if(b, done, branch, pair, part);

    branch = ir_if_begin(b, "fewer", ir_less(b, ir_get(b, s->count), list.count));
    rj_sift_keys(e, list, part, &(rj_key_list){.keys = spare, .count = ir_index(b, 0)}, NULL);
    ir_set(b, s->keys, spare);
    ir_if_end(b, branch);
}

ir_value rj_emit_quickselect(rj_select_emitter *e) {
    ir_builder *b = e->b;
    ir_value function =
        ir_function_begin(b, e->name, ".quickselect", "&keys count rank &spare *pair &ahead step");
    const search s = {e,
                      ir_variable(b, LLVMGetParam(function, 0), "keys"),
                      ir_variable(b, LLVMGetParam(function, 1), "count"),
                      ir_variable(b, LLVMGetParam(function, 2), "rank"),
                      {ir_variable(b, ir_index(b, rj_bottom_key(e)), "low"),
                       ir_variable(b, ir_index(b, rj_top_key(e)), "high")},
                      ir_variable(b, ir_index(b, BY_SAMPLE), "tactic")};
    ir_value ahead = ir_variable(b, LLVMGetParam(function, 5), "ahead");
    ir_value sorted = sorted_begin(e);
    ir_branch done = ir_leavable_begin(b, "found");
    ir_repeat rounds = ir_repeat_begin(b, "round");
    const rj_key_list list = {ir_get(b, s.keys), ir_get(b, s.count), ahead,
                              LLVMGetParam(function, 6)};
    emit_round(&s, list, LLVMGetParam(function, 3), sorted, LLVMGetParam(function, 4), done);
    ir_repeat_end(b, rounds, NULL);
    ir_if_end(b, done);
    ir_function_end(b);
    return function;
}

rj_key_range rj_quickselect(const rj_select_emitter *e, ir_value function, rj_key_list list,
                            ir_value rank, ir_value spare) {
    ir_builder *b = e->b;
    ir_type i64 = ir_int_type(b, 64);
    ir_value pair = ir_stack_buffer(b, 2 * sizeof(int64_t), "pair");
    ir_call(b, function,
            (ir_value[]){list.keys, list.count, rank, spare, pair,
                         list.ahead ? ir_get(b, list.ahead) : pair,
                         list.ahead ? list.ahead_step : ir_index(b, 0)});
    return (rj_key_range){ir_load(b, i64, pair),
                          ir_load(b, i64, ir_offset_by(b, pair, sizeof(int64_t)))};
}
