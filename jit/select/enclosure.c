/* This is Floyd and Rivest's way. In a random sample of m keys, the one that is wanted lies within
 * 3 deviations of the place that its rank suggests, for all but 1 search in 370. A pass that keeps
 * the keys between those two ends then has it, among about 3 / sqrt(m) of all.
 *
 * If it misses, or they find no room, its counts still narrow the enclosure for another round. An
 * end that has ties is counted and not kept. A round that gains little is followed by one that
 * halves the range of keys, so no input takes more than n log n. */
#include "jit/select/enclosure.h"

#include "jit/ir/convert.h"
#include "jit/ir/record.h"
#include "jit/select/quickselect.h"

#define FINDING(field) \
    IR_GET(b, rj_finding_at(s->emitter, s->pass, s->index), rj_finding_record, field)
#define SEARCH(field) \
    IR_FIELD(b, rj_search_at(s->emitter, s->pass, s->index), rj_search_record, field)

typedef struct {
    ir_value rank;
    rj_key_range keys;
    ir_value begin;
    ir_value end;
} enclosure;

static ir_value record_of(const rj_search *s, ir_value which) {
    ir_builder *b = s->emitter->b;
    return IR_ELEMENT(b, SEARCH(ranks), rj_enclosure_record, which);
}

static enclosure load(const rj_search *s, ir_value which) {
    ir_builder *b = s->emitter->b;
    ir_value record = record_of(s, which);
    return (enclosure){IR_GET(b, record, rj_enclosure_record, rank),
                       rj_range_load(b, IR_FIELD(b, record, rj_enclosure_record, keys)),
                       IR_GET(b, record, rj_enclosure_record, begin),
                       IR_GET(b, record, rj_enclosure_record, end)};
}

static void store(const rj_search *s, ir_value which, enclosure known) {
    ir_builder *b = s->emitter->b;
    ir_value record = record_of(s, which);
    IR_SET(b, record, rj_enclosure_record, rank, known.rank);
    rj_range_store(b, IR_FIELD(b, record, rj_enclosure_record, keys), known.keys);
    IR_SET(b, record, rj_enclosure_record, begin, known.begin);
    IR_SET(b, record, rj_enclosure_record, end, known.end);
}

static ir_value is_open(ir_builder *b, enclosure known) {
    return ir_less(b, known.keys.low, known.keys.high);
}

/* The rank that a round is after: the lower, until that is found. */
static ir_value pursued(const rj_search *s) {
    ir_builder *b = s->emitter->b;
    return ir_resize(b, ir_not(b, is_open(b, load(s, ir_index(b, 0)))), 64, false);
}

static ir_value size_of(ir_builder *b, enclosure known) {
    return ir_sub(b, known.end, known.begin);
}

static rj_key_range no_keys(ir_builder *b) {
    return (rj_key_range){ir_index(b, 1), ir_index(b, 0)};
}

/* No pass keeps the top key, which pads its blocks and stands for masked elements. */
static rj_key_range below_top(const rj_search *s, rj_key_range range) {
    ir_builder *b = s->emitter->b;
    return (rj_key_range){range.low,
                          ir_min(b, range.high, ir_index(b, rj_ceiling_key(s->emitter)))};
}

static void set_ranges(const rj_search *s, rj_key_range kept, rj_key_range counted) {
    ir_builder *b = s->emitter->b;
    rj_range_store(b, SEARCH(kept), kept);
    rj_range_store(b, SEARCH(counted), counted);
}

void rj_search_open(const rj_search *s, rj_ranks ranks) {
    const rj_select_emitter *e = s->emitter;
    ir_builder *b = e->b;
    const rj_key_range all = {
        ir_index(b, rj_bottom_key(e)),
        ir_index(b, rj_may_be_nan(e->recipe) ? rj_ceiling_key(e) : rj_top_key(e))};
    store(s, ir_index(b, 0), (enclosure){ranks.lower, all, ir_index(b, 0), e->nest.count});
    store(s, ir_index(b, 1), (enclosure){ranks.upper, all, ir_index(b, 0), e->nest.count});
    ir_store(b, ir_index(b, 0), SEARCH(has_stalled));
}

rj_key_range rj_search_answer(const rj_search *s) {
    ir_builder *b = s->emitter->b;
    return (rj_key_range){load(s, ir_index(b, 0)).keys.low, load(s, ir_index(b, 1)).keys.low};
}

/* The sample */

/* About (count / 2)^(2/3), as a power of two. */
ir_value rj_balanced_sample(ir_builder *b, ir_value count) {
    ir_value exponent =
        ir_div(b, ir_mul(b, ir_floor_log2(b, count), ir_index(b, 2)), ir_index(b, 3));
    return LLVMBuildShl(b->builder, ir_index(b, 1), exponent, "");
}

/* The sample grows until what the pass keeps should fit, but it has only half of the region. A
 * probe seldom finds a key of a small enclosure, so that one is kept whole, with no sample. */
static ir_value probes_for(const rj_search *s, ir_value size) {
    enum { RARE = 16 };
    ir_builder *b = s->emitter->b;
    ir_value room = IR_GET(b, s->pass, rj_pass_record, room);
    ir_value root = ir_min(b, ir_div(b, ir_mul(b, size, ir_index(b, 4)), room), room);
    ir_value most = ir_div(b, ir_mul(b, room, ir_index(b, 2)), ir_index(b, 5));
    ir_value wanted =
        ir_min(b, ir_max(b, rj_balanced_sample(b, size), ir_mul(b, root, root)), most);
    ir_value rarity = ir_div(b, s->emitter->nest.count, size);
    ir_value keeps_all =
        ir_and(b, ir_less(b, size, most), ir_greater(b, rarity, ir_index(b, RARE)));
    return ir_select(b, keeps_all, ir_index(b, 0), ir_mul(b, wanted, rarity));
}

ir_value rj_search_want_sample(const rj_search *s) {
    ir_builder *b = s->emitter->b;
    const enclosure known = load(s, pursued(s));
    ir_value probes = ir_variable(b, ir_index(b, -1), "probes");
    set_ranges(s, no_keys(b), no_keys(b));
    ir_branch branch = ir_if_begin(b, "open", is_open(b, known));
    rj_range_store(b, SEARCH(kept), below_top(s, known.keys));
    ir_set(b, probes, probes_for(s, size_of(b, known)));
    ir_if_end(b, branch);
    return ir_get(b, probes);
}

/* The two places in a sample of `count` keys between which the rank should lie. */
static void find_places(ir_builder *b, enclosure known, ir_value count, ir_value places[2]) {
    ir_value share = ir_div(b, ir_to_float(b, ir_sub(b, known.rank, known.begin), true, 64),
                            ir_to_float(b, size_of(b, known), true, 64));
    ir_value centre = ir_mul(b, share, ir_to_float(b, count, true, 64));
    ir_value deviation = ir_sqrt(b, ir_mul(b, centre, ir_sub(b, ir_like(share, 1), share)));
    ir_value margin = ir_add(b, ir_mul(b, deviation, ir_like(share, 3)), ir_like(share, 2));
    ir_type i64 = ir_int_type(b, 64);
    places[0] = LLVMBuildFPToSI(b->builder, ir_sub(b, centre, margin), i64, "first");
    places[1] = LLVMBuildFPToSI(b->builder, ir_add(b, centre, margin), i64, "last");
}

/* The sample's keys at a place and at the next; or `otherwise`, if it has no such two. */
static rj_key_range pair_at(const rj_search *s, rj_key_list sample, ir_value place,
                            rj_key_range otherwise) {
    ir_builder *b = s->emitter->b;
    const rj_key_range pair = {ir_variable(b, otherwise.low, "first"),
                               ir_variable(b, otherwise.high, "second")};
    ir_value exists = ir_and(b, ir_greater(b, place, ir_index(b, -1)),
                             ir_less(b, ir_add(b, place, ir_index(b, 1)), sample.count));
    ir_branch branch = ir_if_begin(b, "end", exists);
    ir_value spare = rj_key_at(s->emitter, sample.keys, IR_GET(b, s->pass, rj_pass_record, part));
    const rj_key_range found = rj_quickselect(s->emitter, s->quickselect, sample, place, spare);
    ir_set(b, pair.low, found.low);
    ir_set(b, pair.high, found.high);
    ir_if_end(b, branch);
    return (rj_key_range){ir_get(b, pair.low), ir_get(b, pair.high)};
}

static void aim_by_sample(const rj_search *s, enclosure known) {
    ir_builder *b = s->emitter->b;
    ir_value room = ir_sub(b, IR_GET(b, s->pass, rj_pass_record, part), ir_index(b, RJ_PAD_KEYS));
    const rj_key_list sample = {.keys = rj_region_at(s->emitter, s->pass, s->index),
                                .count = ir_min(b, FINDING(kept), room)};
    ir_value places[2];
    find_places(b, known, sample.count, places);
    const rj_key_range all = below_top(s, known.keys);
    const rj_key_range first = pair_at(s, sample, places[0], all);
    const rj_key_range last = pair_at(s, sample, places[1], all);
    const rj_key_range ends = {first.low, last.high};
    ir_value first_ties = ir_equal(b, first.low, first.high);
    ir_value last_ties = ir_equal(b, last.low, last.high);
    const rj_key_range inner = {ir_add(b, ends.low, ir_resize(b, first_ties, 64, false)),
                                ir_sub(b, ends.high, ir_resize(b, last_ties, 64, false))};
    set_ranges(s, rj_either_range(b, ir_equal(b, ends.low, ends.high), no_keys(b), inner),
               rj_either_range(b, ir_or(b, first_ties, last_ties), ends, no_keys(b)));
}

void rj_search_aim(const rj_search *s) {
    ir_builder *b = s->emitter->b;
    const enclosure known = load(s, pursued(s));
    ir_branch open = ir_if_begin(b, "open", is_open(b, known));
    ir_value has_stalled = ir_load(b, ir_int_type(b, 64), SEARCH(has_stalled));
    ir_branch branch = ir_if_begin(b, "sampled", ir_equal(b, has_stalled, ir_index(b, 0)));
    aim_by_sample(s, known);
    branch = ir_else(b, branch);
    set_ranges(s, rj_lower_half(b, known.keys), no_keys(b));
    ir_if_end(b, branch);
    ir_if_end(b, open);
}

/* Learning */

/* From the count of the keys below `cut`, if that `is_known`. */
static enclosure narrow_by_cut(ir_builder *b, enclosure known, ir_value is_known, ir_value cut,
                               ir_value below) {
    ir_value is_under = ir_less(b, known.rank, below);
    ir_value lowers = ir_and(b, is_known, is_under);
    ir_value raises = ir_and(b, is_known, ir_not(b, is_under));
    known.keys.high = ir_select(
        b, lowers, ir_min(b, known.keys.high, ir_sub(b, cut, ir_index(b, 1))), known.keys.high);
    known.end = ir_select(b, lowers, ir_min(b, known.end, below), known.end);
    known.keys.low = ir_select(b, raises, ir_max(b, known.keys.low, cut), known.keys.low);
    known.begin = ir_select(b, raises, ir_max(b, known.begin, below), known.begin);
    return known;
}

static enclosure narrow(ir_builder *b, enclosure known, rj_key_range range, rj_split split) {
    ir_value is_known = rj_has_keys_in(b, range);
    known = narrow_by_cut(b, known, is_known, range.low, split.below);
    return narrow_by_cut(b, known, is_known, ir_add(b, range.high, ir_index(b, 1)), split.through);
}

static void narrow_both(const rj_search *s, rj_ranks ranks, rj_presence presence) {
    ir_builder *b = s->emitter->b;
    ir_loop which = ir_loop_begin(b, "rank", ir_index(b, 0), ir_index(b, 2));
    enclosure known = load(s, which.index);
    known.rank = ir_select(b, ir_equal(b, which.index, ir_index(b, 0)), ranks.lower, ranks.upper);
    known.end = ir_min(b, known.end, presence.present);
    known = narrow(b, known, rj_range_load(b, SEARCH(kept)),
                   (rj_split){FINDING(below_kept), ir_add(b, FINDING(below_kept), FINDING(kept))});
    known = narrow(b, known, rj_range_load(b, SEARCH(counted)),
                   (rj_split){FINDING(below_counted), FINDING(through_counted)});
    known.keys.high = ir_select(b, presence.is_void, known.keys.low, known.keys.high);
    store(s, which.index, known);
    ir_loop_end(b, &which);
}

static void settle(const rj_search *s, ir_value which, ir_value key) {
    ir_builder *b = s->emitter->b;
    rj_range_store(b, IR_FIELD(b, record_of(s, which), rj_enclosure_record, keys),
                   (rj_key_range){key, key});
}

static void select_from_kept(const rj_search *s, rj_ranks ranks) {
    ir_builder *b = s->emitter->b;
    ir_value which = pursued(s);
    const enclosure known = load(s, which);
    const rj_key_list kept = {.keys = rj_region_at(s->emitter, s->pass, s->index),
                              .count = FINDING(kept)};
    ir_value rank = ir_sub(b, known.rank, FINDING(below_kept));
    ir_value upper = ir_sub(b, ranks.upper, FINDING(below_kept));
    ir_value is_there =
        ir_and(b, ir_below(b, rank, kept.count), ir_equal(b, FINDING(is_lost), ir_index(b, 0)));
    ir_branch branch = ir_if_begin(b, "caught", ir_and(b, is_open(b, known), is_there));
    const rj_key_range found = rj_quickselect(s->emitter, s->quickselect, kept, rank, kept.keys);
    settle(s, which, found.low);
    ir_branch both = ir_if_begin(b, "both", ir_less(b, upper, kept.count));
    settle(s, ir_index(b, 1), ir_select(b, ir_equal(b, upper, rank), found.low, found.high));
    ir_if_end(b, both);
    ir_if_end(b, branch);
}

void rj_search_learn(const rj_search *s, rj_ranks ranks, rj_presence presence) {
    ir_builder *b = s->emitter->b;
    ir_value which = pursued(s);
    ir_value before = size_of(b, load(s, which));
    narrow_both(s, ranks, presence);
    select_from_kept(s, ranks);
    const enclosure after = load(s, which);
    ir_value was_sampled =
        ir_equal(b, ir_load(b, ir_int_type(b, 64), SEARCH(has_stalled)), ir_index(b, 0));
    ir_value stalls = ir_and(b, ir_and(b, was_sampled, is_open(b, after)),
                             rj_has_stalled(b, before, size_of(b, after)));
    ir_store(b, ir_resize(b, stalls, 64, false), SEARCH(has_stalled));
}
