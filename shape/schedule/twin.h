/* A twin is an exact kernel that gives the very bits of a flexible one. It can so take over a
 * request that keeps coming, unnoticed but for its speed.
 *
 * Its model is the variant that would have served the call. From that it takes all that decides
 * the order of the additions: the lanes along the reduced loops, the streams, blocks, chunks and
 * looks, and the widths of the states. The lanes along the kept loops are its own. */
#ifndef RJ_SHAPE_SCHEDULE_TWIN_H
#define RJ_SHAPE_SCHEDULE_TWIN_H

#include "shape/schedule/schedule.h"

/* `plan` is exact, and has slices of two elements or more unless it is a copy. Its general plan
 * runs with `model_tuning`, whose vectors are no wider than those of `tuning`. */
void rj_schedule_twin(const rj_plan *plan, const rj_tuning *tuning, const rj_tuning *model_tuning,
                      rj_schedule *schedule);

#endif
