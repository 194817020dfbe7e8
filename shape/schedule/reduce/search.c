/* The candidates for a panel, and how they are ranked. */
#include "shape/schedule/reduce/search.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/blocks.h"
#include "shape/schedule/reduce/cost.h"
#include "shape/schedule/reduce/joins.h"
#include "shape/schedule/reduce/measure.h"
#include "shape/schedule/reduce/prefetch.h"
#include "shape/schedule/reduce/revisit.h"
#include "shape/schedule/reduce/share.h"
#include "shape/schedule/reduce/streams.h"

#include <math.h>
#include <stdlib.h>

/* Compile time has its price: for each 15 operations of code, a panel must be 1% faster. */
static const double code_worth = 1500;

static int element_bytes(const rj_reduce_schedule *s) {
    return rj_dtypes[s->plan->recipe.dtype].bytes;
}

/* A chain fills one register with the widest operand. */
static int chain_width(const rj_reduce_schedule *s) {
    int bytes = 1;
    RJ_EACH_OPERAND(operand, &s->plan->recipe)
        bytes = (int)rj_max(bytes, rj_element_bytes(&s->plan->recipe, operand));
    return s->tuning->vector_bytes / bytes;
}

static void take_panel(rj_reduce_schedule *s, const rj_panel *panel) {
    const int vector_bytes = s->tuning->vector_bytes;
    s->panel = *panel;
    s->chains = rj_pack_lanes(panel->kept * panel->reduced, chain_width(s));
    s->fold_width = (int)rj_min(s->chains.width, vector_bytes / s->tally_cost.widest_bytes);
    s->cells = panel->reduced == 1 ? s->chains : rj_pack_lanes(panel->kept, s->fold_width);
    s->strip_loop = RJ_NO_LOOP;
    for (int i = (int)s->plan->loop_count - 1; i >= 0; i--)
        if (!rj_is_reduced(&s->plan->loops[i]) && panel->lanes[i] < s->plan->loops[i].extent)
            s->strip_loop = i;
    rj_choose_streams(s);
    rj_cut_blocks(s);
    rj_choose_joins(s);
}

static int max_lanes(const rj_reduce_schedule *s) {
    const int vector_bytes = s->tuning->vector_bytes;
    return (int)rj_min(RJ_MAX_LANES,
                       rj_min(RJ_MAX_CHAINS * chain_width(s),
                              RJ_MAX_PANEL_REGISTERS * vector_bytes / s->tally_cost.widest_bytes));
}

/* A stride that the offsets of a panel's lanes can hold as a constant. */
static bool is_plain(int64_t stride, rj_unknowns unknowns) {
    return !unknowns && stride >= 0 && stride <= INT32_MAX;
}

/* In a variant, whether the panel can have these lanes along the loop, if need be as its rows. */
static bool take_rows(const rj_reduce_schedule *s, int loop, int lanes, rj_panel *panel) {
    const rj_loop *along = &s->plan->loops[loop];
    const rj_loop_unknowns unknowns = rj_unknowns_of(s->plan, loop);
    const bool repeats = lanes > rj_least_extent(s, loop);
    rj_rows rows = {loop, repeats, .in = repeats || !is_plain(along->in, unknowns.in),
                    .out = unknowns.out != 0, .index = unknowns.index != 0};
    bool loads_by_rows = rows.in;
    RJ_EACH_SIDE(side, &s->plan->recipe) {
        const int64_t stride = llabs(along->sides[side]);
        rows.sides[side] = stride && (repeats || !is_plain(stride, unknowns.sides[side]));
        loads_by_rows |= rows.sides[side];
    }
    /* A lone long row would be read once for each row of the panel. */
    const bool are_long = rj_is_reduced(s->plan->loops) &&
                          rj_most_extent(s, 0) * element_bytes(s) > RJ_LONG_ROW_BYTES;
    if ((unknowns.extent && lanes >= along->extent) || (repeats && are_long))
        return false;
    if (!loads_by_rows && !rows.out && !rows.index)
        return true;
    if ((panel->rows.loop != RJ_NO_LOOP && panel->rows.loop != loop) ||
        (rj_is_reduced(along) && (repeats || !rj_is_reduced(s->plan->loops))) ||
        lanes > (loads_by_rows ? RJ_MAX_ROWS : RJ_MAX_WIDTH))
        return false;
    panel->rows = rows;
    return true;
}

/* Doubles the panel along its innermost kept or reduced loop that it does not cover yet. So over
 * loops of 3 and 100 it takes the sizes 1, 2, 3, 3x2, 3x4 and so on. False once it is too large. */
static bool grow(const rj_reduce_schedule *s, bool reduced, rj_panel *panel) {
    const rj_plan *plan = s->plan;
    int *product = reduced ? &panel->reduced : &panel->kept;
    for (int i = 0; i < plan->loop_count; i++) {
        if (rj_is_reduced(&plan->loops[i]) != reduced || panel->lanes[i] == plan->loops[i].extent)
            continue;
        const int lanes = (int)rj_min(2 * panel->lanes[i], plan->loops[i].extent);
        *product = *product / panel->lanes[i] * lanes;
        panel->lanes[i] = lanes;
        return panel->kept * panel->reduced <= max_lanes(s) &&
               (!s->variant || (plan->count > 0 && take_rows(s, i, lanes, panel)));
    }
    return false;
}

static bool has_given_lanes(const rj_reduce_schedule *s, const rj_panel *panel) {
    for (int i = 0; i < s->plan->loop_count; i++) {
        const int given = s->variant ? s->variant->reduced_lanes[i]
                          : s->model ? s->model->panel.lanes[i]
                                     : 0;
        if (given && rj_is_reduced(&s->plan->loops[i]) && given != panel->lanes[i])
            return false;
    }
    return true;
}

/* One group must fit a strip: three sets of states, in vectors that may be half empty. */
static bool grow_kept(const rj_reduce_schedule *s, rj_panel *panel) {
    return !s->stops_steps && grow(s, false, panel) &&
           6 * panel->kept * s->tally_cost.state_bytes <= RJ_STRIP_BYTES &&
           (!rj_revisits(s) || rj_suits_revisit(s, panel));
}

/* The lower, the better. Arithmetic partly hides behind memory, so saving some is worth less than
 * it seems. A walk that nothing prefetches takes two to three times as long as one in order. */
static double score_of(const rj_reduce_schedule *s, rj_cost cost) {
    const double waiting = (rj_waits_for_memory(s) ? 2.5 : 0.5) * rj_elements_read(s->plan) *
                           element_bytes(s) / s->tuning->bytes_per_cycle * s->tuning->ops_per_cycle;
    return (cost.time + waiting) * exp(cost.code / code_worth);
}

/* A normalisation moves its bytes twice, and mostly not while it does its arithmetic. */
static void estimate_cycles(rj_reduce_schedule *s, rj_cost cost) {
    const double arithmetic = cost.time / s->tuning->ops_per_cycle;
    const double memory = rj_input_bytes(s->plan) / s->tuning->bytes_per_cycle;
    s->hardware_keeps_up = arithmetic < s->tuning->light_work * memory;
    s->cycles = rj_revisits(s) ? arithmetic + 2 * memory : fmax(arithmetic, memory);
}

typedef struct {
    rj_panel panel;
    rj_cost cost;
    double score;
    int number; /* in the order of the search, which settles a tie */
} candidate;

static bool ranks_before(const candidate *x, const candidate *y) {
    return x->score < y->score || (x->score == y->score && x->number < y->number);
}

/* A search for the best candidate of those that rank behind `ahead`. */
typedef struct {
    rj_reduce_schedule *s;
    const candidate *ahead;
    candidate best;
} search;

static void try_panel(search *it, const rj_panel *panel) {
    take_panel(it->s, panel);
    const rj_cost cost = rj_cost_of(it->s);
    estimate_cycles(it->s, cost);
    rj_share_among_threads(it->s);
    rj_choose_prefetch(it->s);
    const candidate next = {*panel, cost, score_of(it->s, cost), it->s->panels_tried++};
    if (ranks_before(it->ahead, &next) && ranks_before(&next, &it->best))
        it->best = next;
}

static void try_reduced_lanes(search *it, rj_panel panel) {
    do {
        if (!has_given_lanes(it->s, &panel))
            continue;
        try_panel(it, &panel);
        rj_panel streamed = panel;
        streamed.streamed_loop = it->s->strip_loop;
        streamed.streams = rj_kept_streams(it->s);
        if (streamed.streams > 1)
            try_panel(it, &streamed);
    } while (grow(it->s, true, &panel));
}

/* A panel that has lanes along the store loop from the start is not to grow into that loop. The
 * code that transposes its results grows with the square of their vectors. */
static bool suits_store_lanes(const rj_reduce_schedule *s, const rj_panel *panel, int lanes) {
    enum { MOST_VECTORS = 8 };
    const int bytes = panel->kept * rj_dtypes[s->plan->recipe.out_dtypes[0]].bytes;
    return lanes == 1 || (panel->lanes[s->store_loop] == lanes &&
                          bytes <= MOST_VECTORS * s->tuning->vector_bytes);
}

static void try_kept_lanes(search *it, int store_lanes) {
    const int loop = it->s->store_loop;
    rj_panel panel = {.kept = store_lanes, .reduced = 1, .rows.loop = RJ_NO_LOOP, .streams = 1};
    for (int i = 0; i < RJ_MAX_LOOPS; i++)
        panel.lanes[i] = i == loop ? store_lanes : 1;
    do
        try_reduced_lanes(it, panel);
    while (grow_kept(it->s, &panel) && suits_store_lanes(it->s, &panel, store_lanes));
}

/* Gives `ahead` itself if that is the last. */
static candidate best_after(rj_reduce_schedule *s, const candidate *ahead) {
    enum { MOST_STORE_LANES = 16 };
    const int64_t most = s->store_loop == RJ_NO_LOOP
                             ? 1
                             : rj_min(s->plan->loops[s->store_loop].extent, MOST_STORE_LANES);
    search it = {s, ahead, .best.score = INFINITY};
    s->panels_tried = 0;
    for (int lanes = 1; lanes < 2 * most; lanes *= 2)
        try_kept_lanes(&it, (int)rj_min(lanes, most));
    return it.best.score < INFINITY ? it.best : *ahead;
}

void rj_search_panel(rj_reduce_schedule *s) {
    candidate chosen = best_after(s, &(candidate){.score = -INFINITY});
    for (int rank = 0; rank < s->plan->candidate && rank < s->panels_tried; rank++)
        chosen = best_after(s, &chosen);
    take_panel(s, &chosen.panel);
    estimate_cycles(s, chosen.cost);
}
