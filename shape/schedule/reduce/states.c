/* A state that merges is in f64, and one that merges very often keeps its rounding errors too. */
#include "shape/schedule/reduce/states.h"

#include "shape/base/arith.h"

void rj_choose_states(rj_reduce_schedule *s) {
    const rj_precision *precision = s->numerics.precision;
    const bool is_accumulated = s->plan->recipe.role != RJ_ROLE_WHOLE;
    const int64_t most_blocks = s->variant && s->blocks > 1 ? s->plan->count : s->blocks;
    s->compensates = is_accumulated || most_blocks > precision->max_plain_merges;
    s->state_bits = is_accumulated || s->blocks > 1 ? 64 : precision->real_bits;
    if (s->model) {
        s->compensates = s->model->compensates;
        s->state_bits = s->model->state_bits;
    }
    if (s->blocks <= 1)
        return;

    rj_lay_out_states(&s->numerics, s->compensates, s->cells.width, &s->cell_layout);
    const int64_t bytes = rj_max(rj_strip_cells(s) * s->cell_layout.bytes, 1);
    s->strip_state_bytes = rj_ceil_div(bytes, RJ_STATE_ALIGNMENT) * RJ_STATE_ALIGNMENT;
}
