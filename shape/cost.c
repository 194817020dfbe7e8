#include "shape/cost.h"

#include "shape/arith.h"
#include "shape/blocks.h"
#include "shape/dtype.h"

#include <math.h>
#include <stdlib.h>

enum {

    GROUP_COST = 6,
    MERGE_COST = 24,
    /* Starting a run of its own in memory: a line used in part, and one more stream. */
    RUN_CYCLES = 2,
    /* Registers that a step needs for its constants and for what it loads. */
    SPARE_REGISTERS = 4,
    /* The processor overlaps the chains of groups that have no more steps than this. */
    OVERLAPPED_STEPS = 12,
    /* Rows side by side that the hardware prefetchers follow with ease. */
    EASY_STREAMS = 4
};

static const double loop_cycles = 0.75;
/* Of memory's speed, when rows are read side by side and not one after another. */
static const double side_by_side_loss = 0.12;
/* Chains that only just cover the latency stall whenever one is late. */
static const double latency_margin = 1.5;

typedef struct {
    const rj_plan *plan;
    const rj_tuning *tuning;
    const rj_nest *nest;
    int element_bytes;
    rj_lanes lanes;
    rj_lanes kept;
} model;

static double work(const model *m, const rj_work_sum *sum, rj_spread spread) {
    return spread.vectors * rj_work_at(sum, spread.width, m->tuning->vector_bytes);
}

/* Judged by the first two vectors, as the others are much like them. */
static double load_cost(const model *m, const rj_lanes *lanes, rj_spread spread) {
    const int sampled = (int)rj_min(spread.vectors, 2);
    double cost = 0;
    for (int vector = 0; vector < sampled; vector++) {
        const rj_gather gather = rj_gather_vector(lanes, spread, vector, m->element_bytes);
        cost += rj_choose_windows(&gather, m->tuning).cost;
    }
    return cost * spread.vectors / sampled;
}

static double stream_cost(const model *m, double step_time) {
    int runs = 1;
    for (int i = 1; i < m->lanes.count; i++)
        runs +=
            llabs(m->lanes.at[i].in - m->lanes.at[i - 1].in) * m->element_bytes > 2 * RJ_LINE_BYTES;
    if (rj_walks_columns(m->plan, m->nest))
        return RUN_CYCLES * m->tuning->ops_per_cycle * runs /
               (double)rj_run_steps(m->plan, m->nest);
    const double memory =
        (double)m->lanes.count * m->element_bytes / RJ_BYTES_PER_CYCLE * m->tuning->ops_per_cycle;
    return fmax(runs - EASY_STREAMS, 0) +
           (runs > 1 && step_time < memory ? side_by_side_loss * memory : 0);
}

static double step_ops(const model *m) {
    const rj_nest *nest = m->nest;
    double registers = work(m, &nest->effort.accumulators, nest->chains);
    if (nest->tile.kept > 1)
        registers += 0.5 * work(m, &nest->effort.shifts, nest->chains);
    const double spilled = fmax(registers + SPARE_REGISTERS - m->tuning->registers, 0);
    return load_cost(m, &m->lanes, nest->chains) + work(m, &nest->effort.step, nest->chains) +
           3 * spilled;
}

static double pick_cost(const model *m, const int *lanes, rj_spread from, rj_spread to) {
    const int vector = to.vectors / 2;
    int shuffles = 0;
    bool in_place = true;
    for (int slot = 0, source = -1; slot < to.width; slot++) {
        const int at = rj_slot_of(from, lanes[rj_lane_at(to, vector, slot)]);
        in_place &= at % m->nest->fold_width == slot;
        shuffles += source >= 0 && at / m->nest->fold_width != source;
        source = at / m->nest->fold_width;
    }
    if (in_place && shuffles == 0)
        return 0;
    const int size = rj_floor_log2(m->nest->effort.widest_bytes);
    return shuffles ? shuffles * m->tuning->shuffle_cost[size]
                    : fmin(m->tuning->shuffle_cost[size], 2) * 0.75;
}

static double fold_ops(const model *m) {
    const rj_nest *nest = m->nest;
    const double fields = rj_work_at(&nest->effort.accumulators, 1, m->tuning->vector_bytes);
    const double combine = fmax(rj_work_at(&nest->effort.step, 1, m->tuning->vector_bytes) - 1, 1);
    rj_spread from = nest->chains;
    rj_fold fold;
    double ops = 0;
    for (rj_fold_begin(&m->lanes, &nest->tile, &fold); rj_fold_next(&fold);) {
        const rj_spread to = rj_spread_over(fold.count, nest->fold_width);
        const double picks =
            pick_cost(m, fold.first, from, to) + pick_cost(m, fold.second, from, to);
        ops += to.vectors * (fields * picks + fmin(combine, 3 * fields));
        from = to;
    }
    return ops;
}

/* A shift comes from each output's first element, and goes to all of its lanes. */
static double aim_ops(const model *m, rj_spread cells) {
    const rj_nest *nest = m->nest;
    const double shifts = work(m, &nest->effort.shifts, nest->chains);
    if (shifts == 0 || nest->tile.reduced == 1)
        return 0;
    return load_cost(m, &m->kept, cells) + (nest->tile.kept > 1 ? shifts : 1);
}

static double store_ops(const model *m) {
    int runs = 1;
    for (int i = 1; i < m->kept.count; i++)
        runs += llabs(m->kept.at[i].out - m->kept.at[i - 1].out) != 1;
    return 2.0 * runs * m->plan->recipe.output_count;
}

rj_cost rj_cost_of(const rj_plan *plan, const rj_tuning *tuning, const rj_nest *nest) {
    model m;
    m.plan = plan;
    m.tuning = tuning;
    m.nest = nest;
    m.element_bytes = rj_dtypes[plan->recipe.dtype].bytes;
    rj_tile_lanes(plan, &nest->tile, &m.lanes);
    rj_kept_lanes(&m.lanes, &m.kept);
    const rj_spread cells = nest->cells;

    const double step = step_ops(&m);
    const double overlap = fmin((double)nest->block_steps / OVERLAPPED_STEPS, 1);
    const double latency = overlap * nest->effort.latency * tuning->ops_per_cycle;
    const double step_time = fmax(step + (nest->unrolls ? 0 : loop_cycles * tuning->ops_per_cycle),
                                  latency_margin * latency);
    const double block = aim_ops(&m, cells) + fold_ops(&m) + GROUP_COST +
                         work(&m, &nest->effort.review, cells) +
                         work(&m, &nest->effort.accumulators, nest->chains);
    const double merge = nest->blocks > 1 ? work(&m, &nest->effort.merge, cells) + MERGE_COST : 0;
    const double finish = work(&m, &nest->effort.finish, cells) + store_ops(&m);

    const double steps = (double)rj_tile_count(plan, &nest->tile, true);
    const double group = steps * (step_time + stream_cost(&m, step_time)) +
                         (double)nest->blocks * (block + merge) + finish;
    const int stepping = rj_stepping_loop(plan, &nest->tile, 0);
    const bool has_tail = stepping != RJ_NO_LOOP && rj_tail_lanes(plan, &nest->tile, stepping) > 0;
    const double steps_emitted = nest->unrolls ? (double)nest->block_steps : 1 + has_tail;
    return (rj_cost){(double)rj_tile_count(plan, &nest->tile, false) * group,
                     steps_emitted * step + block + merge + finish};
}
