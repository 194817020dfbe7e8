#include "shape/schedule/reduce/cost.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/blocks.h"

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
    const rj_reduce_schedule *schedule;
    int element_bytes;
    rj_lanes lanes;
    rj_lanes kept;
} model;

static double work(const model *m, const rj_work_sum *sum, rj_packing packing) {
    return packing.vectors * rj_work_at(sum, packing.width, m->tuning->vector_bytes);
}

/* Judged by the first two vectors, as the others are much like them. */
static double load_cost(const model *m, const rj_lanes *lanes, rj_packing packing) {
    const int sampled = (int)rj_min(packing.vectors, 2);
    double cost = 0;
    for (int vector = 0; vector < sampled; vector++) {
        const rj_gather gather = rj_gather_vector(lanes, packing, vector, m->element_bytes);
        cost += rj_choose_windows(&gather, m->tuning).cost;
    }
    return cost * packing.vectors / sampled;
}

static double stream_cost(const model *m, double step_time) {
    int runs = 1;
    for (int i = 1; i < m->lanes.count; i++)
        runs +=
            llabs(m->lanes.at[i].in - m->lanes.at[i - 1].in) * m->element_bytes > 2 * RJ_LINE_BYTES;
    if (rj_walks_columns(m->plan, m->schedule))
        return RUN_CYCLES * m->tuning->ops_per_cycle * runs /
               (double)rj_run_steps(m->plan, m->schedule);
    const double memory =
        (double)m->lanes.count * m->element_bytes / RJ_BYTES_PER_CYCLE * m->tuning->ops_per_cycle;
    return fmax(runs - EASY_STREAMS, 0) +
           (runs > 1 && step_time < memory ? side_by_side_loss * memory : 0);
}

static double step_ops(const model *m) {
    const rj_reduce_schedule *schedule = m->schedule;
    double registers = work(m, &schedule->tally_cost.accumulators, schedule->chains);
    if (schedule->panel.kept > 1)
        registers += 0.5 * work(m, &schedule->tally_cost.shifts, schedule->chains);
    const double spilled = fmax(registers + SPARE_REGISTERS - m->tuning->registers, 0);
    return load_cost(m, &m->lanes, schedule->chains) +
           work(m, &schedule->tally_cost.step, schedule->chains) + 3 * spilled;
}

static double pick_cost(const model *m, const int *lanes, rj_packing from, rj_packing to) {
    const int vector = to.vectors / 2;
    int shuffles = 0;
    bool in_place = true;
    for (int slot = 0, source = -1; slot < to.width; slot++) {
        const int at = rj_slot_of(from, lanes[rj_lane_at(to, vector, slot)]);
        in_place &= at % m->schedule->fold_width == slot;
        shuffles += source >= 0 && at / m->schedule->fold_width != source;
        source = at / m->schedule->fold_width;
    }
    if (in_place && shuffles == 0)
        return 0;
    const int size = rj_floor_log2(m->schedule->tally_cost.widest_bytes);
    return shuffles ? shuffles * m->tuning->shuffle_cost[size]
                    : fmin(m->tuning->shuffle_cost[size], 2) * 0.75;
}

static double fold_ops(const model *m) {
    const rj_reduce_schedule *schedule = m->schedule;
    const double fields =
        rj_work_at(&schedule->tally_cost.accumulators, 1, m->tuning->vector_bytes);
    const double combine =
        fmax(rj_work_at(&schedule->tally_cost.step, 1, m->tuning->vector_bytes) - 1, 1);
    rj_packing from = schedule->chains;
    rj_fold fold;
    double ops = 0;
    for (rj_fold_begin(&m->lanes, &schedule->panel, &fold); rj_fold_next(&fold);) {
        const rj_packing to = rj_pack_lanes(fold.count, schedule->fold_width);
        const double picks =
            pick_cost(m, fold.first, from, to) + pick_cost(m, fold.second, from, to);
        ops += to.vectors * (fields * picks + fmin(combine, 3 * fields));
        from = to;
    }
    return ops;
}

/* A shift comes from each output's first element, and goes to all of its lanes. */
static double adjustment_ops(const model *m, rj_packing cells) {
    const rj_reduce_schedule *schedule = m->schedule;
    const double shifts = work(m, &schedule->tally_cost.shifts, schedule->chains);
    if (shifts == 0 || schedule->panel.reduced == 1)
        return 0;
    return load_cost(m, &m->kept, cells) + (schedule->panel.kept > 1 ? shifts : 1);
}

static double store_ops(const model *m) {
    int runs = 1;
    for (int i = 1; i < m->kept.count; i++)
        runs += llabs(m->kept.at[i].out - m->kept.at[i - 1].out) != 1;
    return 2.0 * runs * m->plan->recipe.output_count;
}

rj_cost rj_cost_of(const rj_plan *plan, const rj_tuning *tuning,
                   const rj_reduce_schedule *schedule) {
    model m;
    m.plan = plan;
    m.tuning = tuning;
    m.schedule = schedule;
    m.element_bytes = rj_dtypes[plan->recipe.dtype].bytes;
    rj_panel_lanes(plan, &schedule->panel, &m.lanes);
    rj_kept_lanes(&m.lanes, &m.kept);
    const rj_packing cells = schedule->cells;

    const double step = step_ops(&m);
    const double overlap = fmin((double)schedule->block_steps / OVERLAPPED_STEPS, 1);
    const double latency = overlap * schedule->tally_cost.latency * tuning->ops_per_cycle;
    const double step_time =
        fmax(step + (schedule->unrolls ? 0 : loop_cycles * tuning->ops_per_cycle),
             latency_margin * latency);
    const double block = adjustment_ops(&m, cells) + fold_ops(&m) + GROUP_COST +
                         work(&m, &schedule->tally_cost.review, cells) +
                         work(&m, &schedule->tally_cost.accumulators, schedule->chains);
    const double merge =
        schedule->blocks > 1 ? work(&m, &schedule->tally_cost.merge, cells) + MERGE_COST : 0;
    const double finish = work(&m, &schedule->tally_cost.finish, cells) + store_ops(&m);

    const double steps = (double)rj_panel_count(plan, &schedule->panel, true);
    const double group = steps * (step_time + stream_cost(&m, step_time)) +
                         (double)schedule->blocks * (block + merge) + finish;
    const int stepping = rj_stepping_loop(plan, &schedule->panel, 0);
    const bool has_tail =
        stepping != RJ_NO_LOOP && rj_tail_lanes(plan, &schedule->panel, stepping) > 0;
    const double steps_emitted = schedule->unrolls ? (double)schedule->block_steps : 1 + has_tail;
    return (rj_cost){(double)rj_panel_count(plan, &schedule->panel, false) * group,
                     steps_emitted * step + block + merge + finish};
}
