/* Which plans have a store loop. */
#include "shape/schedule/reduce/transpose.h"

#include "shape/base/dtype.h"

#include <stdlib.h>

void rj_choose_store_loop(rj_reduce_schedule *s) {
    enum { SHORT_SLICE_BYTES = 4 * RJ_LINE_BYTES };
    const rj_plan *plan = s->plan;
    s->store_loop = RJ_NO_LOOP;
    if (s->variant || plan->count * rj_dtypes[plan->recipe.dtype].bytes > SHORT_SLICE_BYTES)
        return;
    int64_t inner_outputs = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        if (llabs(plan->loops[i].out) == 1 && inner_outputs > RJ_TRANSPOSED_OUTPUTS / 8)
            s->store_loop = i;
        inner_outputs *= rj_is_reduced(&plan->loops[i]) ? 1 : plan->loops[i].extent;
    }
}
