/* Adds up the cost of a step, of ending a block, of a merge and of a finish. */
#include "shape/schedule/reduce/cost.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/fold.h"
#include "shape/schedule/reduce/joins.h"
#include "shape/schedule/reduce/loads.h"
#include "shape/schedule/reduce/measure.h"
#include "shape/schedule/reduce/revisit.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Of finding a group's addresses, and of calling the merge. */
    GROUP_COST = 12,
    MERGE_COST = 24,
    LOOP_ENTRY_COST = 4,
    TEST_COST = 3, /* whether a step has settled a search */
    SCATTERED_STORE_COST = 8,
    /* Starting a run of its own in memory: a line used in part, and one more stream. */
    RUN_CYCLES = 2,
    /* Registers that a step needs for its constants and for what it loads. */
    SPARE_REGISTERS = 4,
    /* The processor overlaps the chains of groups that have no more steps than this. */
    OVERLAPPED_STEPS = 12,
    /* Rows side by side that the hardware prefetchers follow with ease. */
    EASY_STREAMS = 4
};

/* Of a fold's operations; the others run beside the next group's steps. */
static const double fold_share = 0.5;
/* Of memory's speed, when rows are read side by side and not one after another. */
static const double side_by_side_loss = 0.12;
/* Chains that only just cover the latency stall whenever one is late. */
static const double latency_margin = 1.5;

typedef struct {
    const rj_reduce_schedule *s;
    int element_bytes;
    rj_lanes lanes;
    rj_lanes kept;
} model;

static double work(const model *m, const rj_work_sum *sum, rj_packing packing) {
    return packing.vectors * rj_work_at(sum, packing.width, m->s->tuning->vector_bytes);
}

/* Judged by the first two vectors, as the others are much like them. */
static double load_cost(const model *m, rj_operand operand, const rj_lanes *lanes,
                        rj_packing packing) {
    const int sampled = (int)rj_min(packing.vectors, 2);
    double cost = 0;
    for (int vector = 0; vector < sampled; vector++)
        cost += rj_windows_of(m->s, operand, lanes, packing, vector).cost +
                m->s->plan->recipe.storage[operand].is_swapped;
    return cost * packing.vectors / sampled;
}

/* Only the lead chains do this work. */
static double side_ops(const model *m) {
    const rj_reduce_schedule *s = m->s;
    int leads[RJ_MAX_CHAINS];
    double ops = work(m, &s->tally_cost.side_step, s->chains);
    RJ_EACH_SIDE(side, &s->plan->recipe)
        ops += load_cost(m, side, &m->lanes, s->chains);
    return ops * rj_find_leads(s, &m->lanes, leads) / s->chains.vectors;
}

/* Each lap loads and stores each accumulator. For argmax, comparing positions doubles the step. */
static double parking_ops(const model *m) {
    const rj_reduce_schedule *s = m->s;
    const double ties =
        s->numerics.tallies & RJ_ARG_TALLIES ? work(m, &s->tally_cost.step, s->chains) : 0;
    return 2 * work(m, &s->tally_cost.accumulators, s->chains) / s->streams + ties;
}

/* Of memory's speed, by reading in fewer streams than the CPU likes. */
static double lone_run_loss(const rj_reduce_schedule *s) {
    const int missing = s->tuning->run_streams - s->streams * s->panel.streams;
    if (missing <= 0 || rj_input_bytes(s->plan) <= s->tuning->cached_bytes)
        return 0;
    return s->tuning->lone_run_loss * missing / (s->tuning->run_streams - 1);
}

/* What a step loses by reading several runs of memory at once, or only a short one. */
static double run_cost(const model *m, double step_time) {
    const int gap = (rj_walks_columns(m->s) ? 1 : 2) * RJ_LINE_BYTES;
    const int stride_bytes = rj_stride_bytes(&m->s->plan->recipe, RJ_OPERAND_DATA);
    int runs = 1;
    for (int i = 1; i < m->lanes.count; i++)
        runs += m->lanes.at[i].load_rows[RJ_OPERAND_DATA] !=
                    m->lanes.at[i - 1].load_rows[RJ_OPERAND_DATA] ||
                llabs(m->lanes.at[i].in - m->lanes.at[i - 1].in) * stride_bytes > gap;
    if (m->s->parks)
        return parking_ops(m);
    const double memory = (double)m->lanes.count * m->element_bytes /
                          m->s->tuning->bytes_per_cycle * m->s->tuning->ops_per_cycle;
    if (rj_walks_columns(m->s)) {
        /* Steps that take several rows each draw about half as much from beyond L2. */
        const bool skips_rows =
            runs > 1 && rj_run_steps(m->s) == 1 && !m->s->variant && rj_outgrows_l2(m->s);
        return RUN_CYCLES * m->s->tuning->ops_per_cycle * runs / (double)rj_run_steps(m->s) +
               (skips_rows ? memory / 2 : 0);
    }
    const double loss = (runs > m->s->panel.streams ? side_by_side_loss : 0) + lone_run_loss(m->s);
    int operands = 1;
    RJ_EACH_SIDE(side, &m->s->plan->recipe)
        operands += rj_mirrors_data(m->s->plan, side);
    return fmax(runs * operands - EASY_STREAMS, 0) + (step_time < memory ? loss * memory : 0);
}

/* A register too many is stored and loaded again in each step. */
static double step_ops(const model *m) {
    const rj_reduce_schedule *s = m->s;
    const double registers =
        work(m, &s->tally_cost.accumulators, s->chains) +
        (s->panel.kept > 1 ? work(m, &s->tally_cost.shifts, s->chains)
                           : rj_work_at(&s->tally_cost.shifts, 1, s->tuning->vector_bytes));
    const double spilled = fmax(registers + SPARE_REGISTERS - m->s->tuning->registers, 0);
    return load_cost(m, RJ_OPERAND_DATA, &m->lanes, s->chains) + side_ops(m) +
           work(m, &s->tally_cost.step, s->chains) - rj_saved_by_joins(s) + 3 * spilled +
           (s->stops_steps ? s->chains.vectors + TEST_COST : 0);
}

/* Of gathering one vector of a fold's operands, judged by the middle one. */
static double pick_cost(const model *m, const int *lanes, rj_packing from, rj_packing to) {
    const int vector = to.vectors / 2;
    int shuffles = 0;
    bool in_place = true;
    for (int slot = 0, source = -1; slot < to.width; slot++) {
        const int at = rj_slot_of(from, lanes[rj_lane_at(to, vector, slot)]);
        in_place &= at % m->s->fold_width == slot;
        shuffles += source >= 0 && at / m->s->fold_width != source;
        source = at / m->s->fold_width;
    }
    if (in_place && shuffles == 0)
        return 0;
    const int size = rj_floor_log2(m->s->tally_cost.widest_bytes);
    return shuffles ? shuffles * m->s->tuning->shuffle_cost[size]
                    : fmin(m->s->tuning->shuffle_cost[size], 2) * 0.75;
}

static double fold_ops(const model *m) {
    const rj_reduce_schedule *s = m->s;
    const double fields = rj_work_at(&s->tally_cost.accumulators, 1, m->s->tuning->vector_bytes);
    const double combine =
        fmax(rj_work_at(&s->tally_cost.step, 1, m->s->tuning->vector_bytes) - 1, 1);
    rj_packing from = s->chains;
    rj_fold fold;
    double ops = 0;
    for (rj_fold_begin(&m->lanes, &s->panel, &fold); rj_fold_next(&fold);) {
        const rj_packing to = rj_pack_lanes(fold.count, s->fold_width);
        const double picks =
            pick_cost(m, fold.first, from, to) + pick_cost(m, fold.second, from, to);
        ops += to.vectors * (fields * picks + fmin(combine, 3 * fields));
        from = to;
    }
    return ops;
}

/* A shift comes from each output's first element, and goes to all of its lanes. */
static double adjustment_ops(const model *m, rj_packing cells) {
    const rj_reduce_schedule *s = m->s;
    const double shifts = work(m, &s->tally_cost.shifts, s->chains);
    if (shifts == 0 || s->panel.reduced == 1)
        return 0;
    return load_cost(m, RJ_OPERAND_DATA, &m->kept, cells) + (s->panel.kept > 1 ? shifts : 1);
}

/* Neighbouring outputs share a store. Those along the store loop come from several vectors, and go
 * to a line that is seldom in L1. */
static double store_ops(const model *m) {
    const rj_reduce_schedule *s = m->s;
    const int outputs = s->plan->recipe.output_count;
    if (s->store_loop != RJ_NO_LOOP) {
        const int run = s->panel.lanes[s->store_loop];
        const int bytes = rj_dtypes[s->plan->recipe.out_dtypes[0]].bytes;
        const double shuffles = (double)rj_min(run, s->cells.vectors) - 1;
        return outputs * ((double)m->kept.count / run) *
               (SCATTERED_STORE_COST + shuffles * s->tuning->shuffle_cost[rj_floor_log2(bytes)]);
    }
    int runs = 1;
    for (int i = 1; i < m->kept.count; i++)
        runs += llabs(m->kept.at[i].out - m->kept.at[i - 1].out) != 1;
    return 2.0 * runs * outputs;
}

rj_cost rj_cost_of(const rj_reduce_schedule *s) {
    const rj_plan *plan = s->plan;
    const rj_tuning *tuning = s->tuning;
    model m; /* not zeroed, as its lists are long */
    m.s = s;
    m.element_bytes = rj_dtypes[plan->recipe.dtype].bytes;
    rj_panel_lanes(plan, &s->panel, &m.lanes);
    rj_kept_lanes(&m.lanes, &m.kept);
    const rj_packing cells = s->cells;

    const double step = step_ops(&m);
    const double overlap = fmin((double)s->block_steps / OVERLAPPED_STEPS, 1);
    const double latency = overlap * s->tally_cost.latency * tuning->ops_per_cycle;
    const double step_time =
        fmax(step + (s->unrolls ? 0 : tuning->loop_cycles * tuning->ops_per_cycle),
             latency_margin * latency);
    const double fold = fold_ops(&m);
    const double block = adjustment_ops(&m, cells) + fold + GROUP_COST +
                         work(&m, &s->tally_cost.review, cells) +
                         work(&m, &s->tally_cost.accumulators, s->chains);
    const double merge = s->blocks > 1 ? work(&m, &s->tally_cost.merge, cells) + MERGE_COST : 0;
    const double finish = work(&m, &s->tally_cost.finish, cells) + store_ops(&m);

    const double steps = (double)rj_slice_steps(s);
    const int stepping = rj_stepping_loop(s, 0);
    const double entries = s->unrolls || stepping == RJ_NO_LOOP
                               ? 0
                               : steps / (double)rj_panels_along(plan, &s->panel, stepping);
    const double group = steps * (step_time + run_cost(&m, step_time)) + entries * LOOP_ENTRY_COST +
                         (double)s->blocks * (block - (1 - fold_share) * fold + merge) + finish;

    const bool has_tail = stepping != RJ_NO_LOOP && rj_tail_lanes(plan, &s->panel, stepping) > 0;
    const double steps_emitted = s->unrolls ? (double)s->block_steps : 1 + has_tail;
    return (rj_cost){(double)rj_group_count(s) * group + rj_revisit_ops(s),
                     steps_emitted * step + block + merge + finish};
}
