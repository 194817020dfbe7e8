/* Roughly what a request's tallies cost, in simple vector operations. A wrong count of operations
 * costs only speed. But the counts of bytes bound a kernel's stack and the arrays of a fold, so
 * none may be too small. */
#ifndef RJ_SCHEDULE_REDUCE_TALLY_COST_H
#define RJ_SCHEDULE_REDUCE_TALLY_COST_H

#include "shape/plan/numerics.h"
#include "shape/target/tuning.h"

/* Counts, apart by the width of the lanes that they are for: entry i is for lanes of 2^i bytes. One
 * operation on 16 lanes of f64 is four instructions with AVX2, but on 16 bytes only one. */
typedef struct {
    double by_bytes[4];
} rj_work_sum;

typedef struct {
    rj_work_sum step;
    rj_work_sum side_step; /* the part of a step that reads no data */
    rj_work_sum accumulators;
    rj_work_sum shifts; /* values that each step reads and that differ between outputs */
    rj_work_sum review; /* and flush, after each block */
    rj_work_sum merge;
    rj_work_sum finish;
    int latency;           /* of a step, in cycles */
    int state_bytes;       /* for each output, at most */
    int accumulator_bytes; /* for each lane, at most */
    int parked_bytes;      /* the same with the shifts */
    int widest_bytes;      /* of the accumulators' lanes */
} rj_tally_cost;

/* Whether the moments take their sum of distances from the plain sum. They can if that is all but
 * exact, as a sum of narrow floats is in f64. */
bool rj_borrows_sum(const rj_numerics *numerics);

rj_tally_cost rj_tally_cost_of(const rj_numerics *numerics, const rj_tuning *tuning);

/* The count for `lanes` lanes, where part of a register counts as a whole one. */
double rj_work_at(const rj_work_sum *sum, int lanes, int vector_bytes);

#endif
