/* Emits the fold that shape/schedule/reduce/fold.h works out. Also moves each output's adjustment
 * the other way, from its cell to all of its lanes. */
#include "jit/reduce/fold.h"

#include "jit/ir/vector.h"
#include "shape/schedule/reduce/fold.h"

#include <string.h>

/* The last chain may add up to 8 registers that overlap the others. */
enum { MAX_PARTS = RJ_MAX_PANEL_REGISTERS + 8 };

static rj_fields pick(ir_builder *b, const rj_fields *sources, int count, const int *slots,
                      int width) {
    rj_fields picked = {0};
    for (int field = 0; field < RJ_MAX_FIELDS; field++) {
        ir_value vectors[MAX_PARTS];
        for (int i = 0; i < count; i++)
            vectors[i] = sources[i].at[field];
        if (sources[0].at[field])
            picked.at[field] = ir_pick(b, vectors, slots, width);
    }
    return picked;
}

rj_fields rj_blend(ir_builder *b, const int64_t *mask, int width, rj_fields yes, rj_fields no) {
    int slots[RJ_MAX_WIDTH];
    for (int slot = 0; slot < width; slot++)
        slots[slot] = mask[slot] ? slot : width + slot;
    return pick(b, (rj_fields[]){yes, no}, 2, slots, width);
}

/* Cuts chains into parts that are one register even in the widest field. */
static int cut_chains(ir_builder *b, const rj_reduce_schedule *schedule, const rj_fields *chains,
                      rj_fields *parts) {
    const int width = schedule->fold_width;
    const int count = schedule->chains.vectors * schedule->chains.width / width;
    for (int part = 0; part < count; part++) {
        int slots[RJ_MAX_WIDTH];
        for (int slot = 0; slot < width; slot++)
            slots[slot] = part * width + slot;
        parts[part] = pick(b, chains, schedule->chains.vectors, slots, width);
    }
    return count;
}

static rj_fields fold_vector(const rj_tally_context *c, const rj_fold *fold,
                             const rj_fields *sources, int count, rj_packing from, rj_packing to,
                             int vector) {
    int first[RJ_MAX_WIDTH];
    int second[RJ_MAX_WIDTH];
    int64_t paired[RJ_MAX_WIDTH];
    for (int slot = 0; slot < to.width; slot++) {
        const int lane = rj_lane_at(to, vector, slot);
        first[slot] = rj_slot_of(from, fold->first[lane]);
        second[slot] = rj_slot_of(from, fold->second[lane]);
        paired[slot] = first[slot] != second[slot];
    }
    const rj_fields x = pick(c->b, sources, count, first, to.width);
    const rj_fields y = pick(c->b, sources, count, second, to.width);
    return rj_blend(c->b, paired, to.width, rj_tally_builders[c->tally]->fold(c, x, y), x);
}

void rj_fold_chains(ir_builder *b, const rj_reduce_schedule *schedule, rj_tally tally,
                    const rj_fields *chains, rj_fields *cells) {
    rj_fields level[MAX_PARTS];
    rj_packing from = schedule->chains;
    int count = from.vectors;
    memcpy(cells, chains, (size_t)count * sizeof *cells);
    rj_fold fold;
    for (rj_fold_begin(&schedule->lanes, &schedule->panel, &fold); rj_fold_next(&fold);) {
        if (from.lanes == schedule->lanes.count)
            count = cut_chains(b, schedule, chains, level);
        const rj_packing to = rj_pack_lanes(fold.count, schedule->fold_width);
        const rj_tally_context context = rj_tally_context_of(b, schedule, tally, to.width);
        rj_fields folded[MAX_PARTS];
        for (int vector = 0; vector < to.vectors; vector++)
            folded[vector] = fold_vector(&context, &fold, level, count, from, to, vector);
        from = to;
        count = to.vectors;
        memcpy(fold.reduced > 1 ? level : cells, folded, (size_t)count * sizeof *folded);
    }
}

rj_fields rj_broadcast_to_chain(ir_builder *b, const rj_reduce_schedule *schedule,
                                const rj_fields *cells, int chain) {
    if (schedule->panel.reduced == 1)
        return cells[chain];
    int slots[RJ_MAX_WIDTH];
    for (int slot = 0; slot < schedule->chains.width; slot++)
        slots[slot] = rj_slot_of(
            schedule->cells, schedule->lanes.at[rj_lane_at(schedule->chains, chain, slot)].kept);
    return pick(b, cells, schedule->cells.vectors, slots, schedule->chains.width);
}
