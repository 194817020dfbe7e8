/* A model of a nest's time, good enough to rank the tiles of one plan. */
#ifndef RJ_SHAPE_COST_H
#define RJ_SHAPE_COST_H

#include "shape/nest.h"

/* In simple vector operations. */
typedef struct {
    double time;
    double code;
} rj_cost;

rj_cost rj_cost_of(const rj_plan *plan, const rj_tuning *tuning, const rj_nest *nest);

#endif
