/* Turns the tallies' descriptions into sizes and offsets. */
#include "shape/plan/state_layout.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

/* 0 if the request has no use for the field. */
static int bytes_of(const rj_numerics *numerics, bool compensates, rj_tally tally,
                    rj_state_field field) {
    const rj_integer_sum *sum = &numerics->integers[tally];
    switch (field) {
    case RJ_STATE_NONE:
        break;
    case RJ_STATE_F64:
        return 8;
    case RJ_STATE_ERROR:
        return compensates ? 8 : 0;
    case RJ_STATE_SCALE:
        return numerics->scales ? 8 : 0;
    case RJ_STATE_WEIGHT_SCALE:
        return numerics->scales_weights ? 8 : 0;
    case RJ_STATE_EXPONENT:
        return numerics->product_has_exponent ? 8 : 0;
    case RJ_STATE_LOW_LIMB:
        return sum->state_bits == 32 ? 4 : 8;
    case RJ_STATE_HIGH_LIMB:
        return sum->state_bits == 128 ? 8 : 0;
    case RJ_STATE_WRAPPED:
        return sum->lane_bits / 8;
    case RJ_STATE_VALUE:
    case RJ_STATE_FLAGS:
        return rj_dtypes[numerics->recipe->dtype].bytes;
    case RJ_STATE_INDEX:
        return numerics->index_bits / 8;
    }
    return 0;
}

static bool is_float(const rj_numerics *numerics, rj_state_field field) {
    const rj_dtype dtype = numerics->recipe->dtype;
    if (field == RJ_STATE_VALUE)
        return dtype == RJ_F32 || dtype == RJ_F64;
    return field == RJ_STATE_F64 || field == RJ_STATE_ERROR || field == RJ_STATE_SCALE ||
           field == RJ_STATE_WEIGHT_SCALE;
}

const rj_state_array *rj_find_state_array(const rj_state_layout *layout, rj_tally tally,
                                          int field) {
    for (int i = 0; i < layout->count; i++)
        if (layout->arrays[i].tally == tally && layout->arrays[i].field == field)
            return &layout->arrays[i];
    return NULL;
}

void rj_lay_out_states(const rj_numerics *numerics, bool compensates, int64_t length,
                       rj_state_layout *layout) {
    *layout = (rj_state_layout){0};
    RJ_EACH_TALLY(tally, numerics->tallies)
        for (int i = 0; i < RJ_MAX_FIELDS; i++) {
            const rj_state_field field = rj_tally_rows[tally].fields[i];
            const int bytes = bytes_of(numerics, compensates, tally, field);
            if (bytes == 0)
                continue;
            layout->arrays[layout->count++] =
                (rj_state_array){tally, i, bytes, is_float(numerics, field), layout->bytes};
            layout->output_bytes += bytes;
            layout->bytes += bytes * length;
        }
}

/* An accumulator may merge any number of times, so it always compensates. */
void rj_state_layout_of(const rj_numerics *numerics, int64_t outputs, rj_state_layout *layout) {
    rj_lay_out_states(numerics, true, rj_ceil_div(outputs, RJ_STATE_LANES) * RJ_STATE_LANES,
                      layout);
}

void rj_state_layout_make(const rj_plan *plan, rj_state_layout *layout) {
    rj_numerics numerics;
    rj_numerics_make(plan, &numerics);
    rj_state_layout_of(&numerics, plan->outputs, layout);
}
