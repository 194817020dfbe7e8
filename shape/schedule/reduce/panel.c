/* Lists the lanes of a panel. */
#include "shape/schedule/reduce/panel.h"

#include "shape/base/arith.h"

void rj_panel_lanes(const rj_plan *plan, const rj_panel *panel, rj_lanes *lanes) {
    int kept = 1;
    int reduced = 1;
    lanes->count = 1;
    lanes->at[0] = (rj_lane){0};
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        const bool is_reduced = rj_is_reduced(loop);
        const rj_rows rows = i == panel->rows.loop ? panel->rows : (rj_rows){0};
        const int inner = lanes->count;
        const int advance = rj_panel_advance(panel, i);
        for (; lanes->count < inner * panel->lanes[i]; lanes->count++) {
            rj_lane lane = lanes->at[lanes->count - inner];
            const bool starts_stream = lanes->count / inner % advance == 0;
            const int64_t move = starts_stream ? loop->extent / panel->streams - advance + 1 : 1;
            lane.in += rows.in ? 0 : move * loop->in;
            lane.out += rows.out ? 0 : move * loop->out;
            lane.index += rows.index ? 0 : loop->index;
            lane.row += i == panel->rows.loop;
            lane.load_rows[RJ_OPERAND_DATA] += rows.in;
            RJ_EACH_SIDE(side, &plan->recipe) {
                lane.sides[side] += rows.sides[side] ? 0 : move * loop->sides[side];
                lane.load_rows[side] += rows.sides[side];
            }
            lane.kept += is_reduced ? 0 : kept;
            lane.reduced += is_reduced ? reduced : 0;
            lane.along += is_reduced && panel->lanes[i] < loop->extent;
            lanes->at[lanes->count] = lane;
        }
        *(is_reduced ? &reduced : &kept) *= panel->lanes[i];
    }
}

void rj_kept_lanes(const rj_lanes *lanes, rj_lanes *kept) {
    kept->count = 0;
    for (int i = 0; i < lanes->count; i++)
        if (lanes->at[i].reduced == 0)
            kept->at[kept->count++] = lanes->at[i];
}

rj_gather rj_gather_vector(const rj_recipe *recipe, rj_operand operand, const rj_lanes *lanes,
                           rj_packing packing, int vector) {
    rj_gather gather = {packing.width, rj_element_bytes(recipe, operand),
                        .counts_bytes = recipe->storage[operand].is_packed};
    /* The data's lanes lie in the order of memory, but a side may run backwards. */
    for (int i = operand == RJ_OPERAND_DATA ? lanes->count - 1 : 0; i < lanes->count; i++) {
        gather.low = rj_min(gather.low, rj_lane_offset(&lanes->at[i], operand));
        gather.high = rj_max(gather.high, rj_lane_offset(&lanes->at[i], operand));
    }
    for (int slot = 0; slot < packing.width; slot++) {
        const rj_lane *lane = &lanes->at[rj_lane_at(packing, vector, slot)];
        gather.offsets[slot] = rj_lane_offset(lane, operand);
        gather.rows[slot] = lane->load_rows[operand];
    }
    return gather;
}
