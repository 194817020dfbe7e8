/* When the result bypasses the cache, and when it is prefetched. */
#include "shape/schedule/normalize/stores.h"

#include "shape/base/dtype.h"
#include "shape/schedule/normalize/arrays.h"
#include "shape/schedule/normalize/write_panel.h"
#include "shape/schedule/reduce/measure.h"

static int element_bytes(const rj_normalize_schedule *s) {
    return rj_dtypes[s->plan->recipe.out_dtypes[0]].bytes;
}

/* Stores that bypass the cache must be whole vectors, and fill their lines one after another. */
static bool fills_lines_in_order(const rj_normalize_schedule *s) {
    enum { SMALLEST_BYTES = 16 };
    const rj_packing vectors = s->panel.vectors;
    const int loop = rj_write_loop(s, &s->panel);
    bool does = loop < s->plan->loop_count && vectors.lanes % vectors.width == 0 &&
                vectors.width * element_bytes(s) >= SMALLEST_BYTES &&
                s->plan->loops[loop].result * s->panel.lanes[loop] == vectors.lanes &&
                rj_array_stride_is_known(s, RJ_ARRAY_RESULT, loop);
    for (int lane = 0; does && lane < vectors.lanes; lane++)
        does = rj_write_offset(s, &s->panel, RJ_ARRAY_RESULT, lane) == lane;
    return does;
}

static bool may_have_long_runs(const rj_reduce_schedule *reduce) {
    return !rj_unknowns_of(reduce->plan, 0).extent || rj_most_extent(reduce, 0) >= RJ_LINE_BYTES;
}

/* A strip of rows is too short for the hardware to see the next one coming. */
void rj_choose_result_stores(const rj_reduce_schedule *reduce, rj_normalize_schedule *s) {
    const rj_tuning *tuning = reduce->tuning;
    if (s->plan->count == 0 || s->plan->loop_count == 0)
        return;
    const double bytes = rj_elements_read(s->plan) * element_bytes(s);
    s->may_bypass_cache =
        tuning->arch == RJ_ARCH_X86 && fills_lines_in_order(s) &&
        (reduce->variant ? may_have_long_runs(reduce) : bytes >= tuning->bypass_bytes);
    s->prefetches_result = reduce->strip_loop != RJ_NO_LOOP && rj_is_reduced(s->plan->loops) &&
                           (reduce->variant || 2 * bytes > tuning->cached_bytes);
}
