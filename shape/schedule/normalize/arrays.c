/* Finds each array's strides in the plan or in its reduction, and its lanes by those. */
#include "shape/schedule/normalize/arrays.h"

#include "shape/base/arith.h"

bool rj_write_loads(const rj_normalize_schedule *s, int array) {
    const rj_recipe *recipe = &s->plan->recipe;
    if (array == RJ_OPERAND_DATA || array == RJ_ARRAY_TERMS)
        return (array == RJ_ARRAY_TERMS) == (s->terms > 0);
    return array < RJ_SIDE_END ? rj_reads(recipe, array) : array == RJ_ARRAY_FACTORS;
}

int64_t rj_array_stride(const rj_normalize_schedule *s, int array, int loop) {
    switch (array) {
    case RJ_ARRAY_RESULT:
        return s->plan->loops[loop].result;
    case RJ_ARRAY_STATS:
        return s->plan->loops[loop].out;
    case RJ_ARRAY_FACTORS:
        return s->reduction.loops[loop].out;
    case RJ_ARRAY_TERMS:
        return s->reduction.loops[loop].index;
    default:
        return rj_stride_of(&s->plan->loops[loop], array);
    }
}

bool rj_array_stride_is_known(const rj_normalize_schedule *s, int array, int loop) {
    const rj_loop_unknowns unknowns = rj_unknowns_of(s->plan, loop);
    if (array < RJ_OPERAND_END)
        return !rj_unknowns_in_stride(s->plan, loop, array);
    return !(array == RJ_ARRAY_RESULT ? unknowns.result : array == RJ_ARRAY_STATS && unknowns.out);
}

int64_t rj_write_offset(const rj_normalize_schedule *s, const rj_write_panel *panel, int array,
                        int lane) {
    int64_t offset = 0;
    for (int i = 0; lane > 0; lane /= panel->lanes[i++])
        offset += lane % panel->lanes[i] * rj_array_stride(s, array, i);
    return offset;
}

int rj_write_slot(const rj_normalize_schedule *s, int slot) {
    const int half = s->panel.vectors.width / 2;
    return s->pairs_lanes ? 2 * (slot % half) + slot / half : slot;
}

rj_windows rj_write_windows(const rj_normalize_schedule *s, const rj_write_panel *panel, int array,
                            int vector, const rj_tuning *tuning) {
    const rj_recipe *recipe = &s->plan->recipe;
    const bool is_operand = array < RJ_OPERAND_END;
    rj_gather gather = {panel->vectors.width,
                        is_operand ? rj_element_bytes(recipe, array) : s->real_bits / 8,
                        .counts_bytes = is_operand && recipe->storage[array].is_packed};
    for (int i = 0; i < s->plan->loop_count; i++) {
        const int64_t reach = (panel->lanes[i] - 1) * rj_array_stride(s, array, i);
        *(reach < 0 ? &gather.low : &gather.high) += reach;
    }
    const bool is_of_floats = !is_operand || array < RJ_OPERAND_WEIGHTS;
    for (int slot = 0; slot < gather.width; slot++) {
        const int lane =
            rj_lane_at(panel->vectors, vector, is_of_floats ? rj_write_slot(s, slot) : slot);
        gather.offsets[slot] = rj_write_offset(s, panel, array, lane);
    }
    return rj_choose_windows(&gather, tuning);
}
