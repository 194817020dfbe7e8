/* Lists the lanes of a panel, and picks windows for each of its vectors. */
#include "shape/schedule/reduce/loads.h"

rj_windows rj_windows_of(const rj_reduce_schedule *s, rj_operand operand, const rj_lanes *lanes,
                         rj_packing packing, int vector) {
    const rj_gather gather = rj_gather_vector(&s->plan->recipe, operand, lanes, packing, vector);
    return rj_choose_windows(&gather, s->tuning);
}

/* A tail tells lanes apart by their place along its loop. */
static bool may_have_tail(const rj_reduce_schedule *s) {
    for (int i = 0; i < s->plan->loop_count; i++)
        if (rj_is_reduced(&s->plan->loops[i]) &&
            (rj_unknowns_of(s->plan, i).extent || rj_tail_lanes(s->plan, &s->panel, i)))
            return true;
    return false;
}

/* Where strides overlap, lanes of two slices may load the same weight, but each with its own
 * slice's scale. They are then at different places in their slices. */
static bool have_same_sides(const rj_reduce_schedule *s, const rj_lanes *lanes, int chain,
                            int other) {
    const bool has_tail = may_have_tail(s);
    for (int slot = 0; slot < s->chains.width; slot++) {
        const rj_lane *x = &lanes->at[rj_lane_at(s->chains, chain, slot)];
        const rj_lane *y = &lanes->at[rj_lane_at(s->chains, other, slot)];
        if ((has_tail && x->along != y->along) ||
            (s->numerics.scales_weights && x->reduced != y->reduced && x->kept != y->kept))
            return false;
        RJ_EACH_SIDE(side, &s->plan->recipe)
            if (x->sides[side] != y->sides[side] || x->load_rows[side] != y->load_rows[side])
                return false;
    }
    return true;
}

int rj_find_leads(const rj_reduce_schedule *s, const rj_lanes *lanes, int *leads) {
    const bool has_sides = rj_input_count(&s->plan->recipe) > 1;
    int count = 0;
    for (int chain = 0; chain < s->chains.vectors; chain++) {
        int lead = has_sides ? 0 : chain;
        while (lead < chain && !(leads[lead] == lead && have_same_sides(s, lanes, chain, lead)))
            lead++;
        leads[chain] = lead;
        count += lead == chain;
    }
    return count;
}

void rj_choose_loads(rj_reduce_schedule *s) {
    rj_panel_lanes(s->plan, &s->panel, &s->lanes);
    rj_kept_lanes(&s->lanes, &s->kept);
    rj_find_leads(s, &s->lanes, s->leads);
}
