#include "shape/plan/state_layout.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

/* An absent field has 0 bytes. */
typedef struct {
    int bytes[RJ_MAX_FIELDS];
    int floats; /* this many of the first fields */
} tally_fields;

static tally_fields fields_of(const rj_numerics *numerics, rj_tally tally) {
    const rj_dtype_row *element = &rj_dtypes[numerics->recipe->dtype];
    const rj_integer_sum *sum = &numerics->integers[tally];
    const bool compares_floats = element->is_float && element->bytes > 2;
    const int scale = numerics->scales ? 8 : 0;
    switch (tally) {
    case RJ_TALLY_SUM:
    case RJ_TALLY_ABS_SUM:
    case RJ_TALLY_SQUARE_SUM:
        return (tally_fields){{8, 8, scale}, 3};
    case RJ_TALLY_MOMENTS:
        return (tally_fields){{8, 8, scale, 8, 8, 8}, 6};
    case RJ_TALLY_EXP_SUM:
        return (tally_fields){{8, 8, 8}, 3};
    case RJ_TALLY_PRODUCT:
        return (tally_fields){{8, numerics->product_has_exponent ? 8 : 0}, 1};
    case RJ_TALLY_INT_PRODUCT:
        return (tally_fields){{sum->lane_bits / 8}, 0};
    case RJ_TALLY_MIN:
    case RJ_TALLY_MAX:
    case RJ_TALLY_ABS_MAX:
        return (tally_fields){{element->bytes}, compares_floats};
    case RJ_TALLY_ARGMIN:
    case RJ_TALLY_ARGMAX:
        return (tally_fields){{element->bytes, 8}, compares_floats};
    case RJ_TALLY_ANY:
    case RJ_TALLY_ALL:
        return (tally_fields){{element->bytes}, 0};
    default:
        return (tally_fields){{sum->state_bits == 32 ? 4 : 8, sum->state_bits == 128 ? 8 : 0}, 0};
    }
}

void rj_state_layout_of(const rj_numerics *numerics, int64_t outputs, rj_state_layout *layout) {
    const int64_t length = rj_ceil_div(outputs, RJ_STATE_LANES) * RJ_STATE_LANES;
    *layout = (rj_state_layout){0};
    for (rj_tally tally = 0; tally < RJ_TALLY_END; tally++) {
        const tally_fields fields = fields_of(numerics, tally);
        for (int i = 0; rj_keeps(numerics, tally) && i < RJ_MAX_FIELDS; i++) {
            if (fields.bytes[i] == 0)
                continue;
            layout->arrays[layout->count++] =
                (rj_state_array){tally, i, fields.bytes[i], i < fields.floats, layout->bytes};
            layout->output_bytes += fields.bytes[i];
            layout->bytes += fields.bytes[i] * length;
        }
    }
}

void rj_state_layout_make(const rj_plan *plan, rj_state_layout *layout) {
    rj_numerics numerics;
    rj_numerics_make(plan, &numerics);
    rj_state_layout_of(&numerics, plan->outputs, layout);
}
