/* Lists the lanes of the chosen panel, and picks windows for each of its vectors. */
#include "shape/schedule/reduce/loads.h"

#include "shape/base/dtype.h"

static void choose_windows(const rj_reduce_schedule *s, const rj_lanes *lanes, rj_packing packing,
                           rj_windows *loads) {
    const int bytes = rj_dtypes[s->plan->recipe.dtype].bytes;
    for (int vector = 0; vector < packing.vectors; vector++) {
        const rj_gather gather = rj_gather_vector(lanes, packing, vector, bytes);
        loads[vector] = rj_choose_windows(&gather, s->tuning);
    }
}

void rj_choose_loads(rj_reduce_schedule *s) {
    rj_panel_lanes(s->plan, &s->panel, &s->lanes);
    rj_kept_lanes(&s->lanes, &s->kept);
    choose_windows(s, &s->lanes, s->chains, s->chain_loads);
    choose_windows(s, &s->kept, s->cells, s->cell_loads);
}
