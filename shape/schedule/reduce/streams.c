/* Which kernels read in streams, and which of those park their accumulators. */
#include "shape/schedule/reduce/streams.h"

#include "shape/base/arith.h"
#include "shape/schedule/reduce/measure.h"
#include "shape/schedule/reduce/revisit.h"
#include "shape/schedule/reduce/transpose.h"

/* A sum of exponentials reads each block twice, from L1, and arithmetic bounds it. */
static bool may_stream(rj_tally_set tallies) {
    return tallies && !(tallies & RJ_EXP_TALLIES);
}

/* A search should meet its elements in order, to stop early or to keep its indices narrow. */
int64_t rj_streamed_extent(const rj_plan *plan, const rj_tuning *tuning, int loop) {
    enum {
        STREAM_BYTES = 512 << 10,
        REGISTER_BYTES = 512, /* for one group to hold all of a row's accumulators */
        SEARCHES = RJ_ARG_TALLIES | 1 << RJ_TALLY_ANY | 1 << RJ_TALLY_ALL
    };
    rj_numerics numerics;
    rj_numerics_make(plan, &numerics);
    const int64_t stride = rj_clamp(plan->loops[loop].in, 0, RJ_NARROW_ROW_BYTES + 1) *
                           rj_stride_bytes(&plan->recipe, RJ_OPERAND_DATA);
    const int64_t row = rj_narrow_row_bytes(plan) ? plan->loops[loop].in : 1;
    if (tuning->run_streams == 1 || !may_stream(numerics.tallies) || numerics.tallies & SEARCHES ||
        rj_unknowns_of(plan, loop).in || stride <= 0 || stride > RJ_NARROW_ROW_BYTES ||
        row * rj_tally_cost_of(&numerics, tuning).accumulator_bytes > REGISTER_BYTES)
        return 0;
    return rj_ceil_div((int64_t)tuning->run_streams * STREAM_BYTES, stride);
}

/* Streams change the order of the additions, so a variant's must not depend on its kept extents. */
static bool streams_rows(const rj_reduce_schedule *s, int rows) {
    enum { FEWEST_ROWS = 12, FEWEST_EXACT_ROWS = 48 };
    const rj_plan *plan = s->plan;
    if (rj_is_reduced(&plan->loops[0]) || rj_narrow_row_bytes(plan) || s->panel.reduced > 1 ||
        rj_transposes(s) || !may_stream(s->numerics.tallies))
        return false;
    if (s->variant)
        return rj_least_extent(s, rows) >= FEWEST_ROWS;
    /* Streams meet their elements out of order, so that argmax must compare positions too. */
    const bool is_large = s->numerics.tallies & RJ_ARG_TALLIES
                              ? rj_outgrows_l2(s)
                              : rj_input_bytes(plan) > s->tuning->cached_bytes;
    return is_large && s->strip_loop < rows && plan->loops[rows].extent >= FEWEST_EXACT_ROWS;
}

static bool streams_run(const rj_reduce_schedule *s, int loop) {
    const int64_t least = rj_streamed_extent(s->plan, s->tuning, loop);
    return least && rj_least_extent(s, loop) >= least && (s->variant || s->strip_loop > loop);
}

int rj_kept_streams(const rj_reduce_schedule *s) {
    enum { STREAM_BYTES = 256 << 10 };
    const int loop = s->strip_loop;
    if (s->variant || loop == RJ_NO_LOOP || s->streams > 1 || rj_transposes(s) || rj_revisits(s) ||
        !may_stream(s->numerics.tallies))
        return 1;
    for (int i = loop; i < s->plan->loop_count; i++)
        if (rj_is_reduced(&s->plan->loops[i]))
            return 1;
    const int streams = (int)rj_min(s->tuning->run_streams, s->panel.lanes[loop]);
    return rj_loop_bytes(s->plan, loop) >= RJ_MAX_STREAMS * STREAM_BYTES &&
                   s->plan->loops[loop].extent >= 16 * s->panel.lanes[loop]
               ? streams
               : 1;
}

void rj_choose_streams(rj_reduce_schedule *s) {
    const int loop = rj_stepping_loop(s, 0);
    const bool steps = s->plan->count > 0 && loop != RJ_NO_LOOP;
    s->streams_rows = s->model ? s->model->streams_rows : steps && streams_rows(s, loop);
    s->streams = s->streams_rows ? RJ_MAX_STREAMS
                 : s->model      ? (int)rj_min(s->model->streams, s->tuning->run_streams)
                 : steps && streams_run(s, loop) ? s->tuning->run_streams
                                                 : 1;
    s->streams_span_loop =
        s->streams > 1 && !s->searches && !(s->numerics.tallies & RJ_ARG_TALLIES);
    s->parks = s->streams_rows && s->strip_loop < loop && !s->panel.rows.repeats;
}
