/* A schedule says how a plan runs on one target. It is plain data with every choice already made,
 * and the emitters in jit/ follow it. */
#ifndef RJ_SHAPE_SCHEDULE_SCHEDULE_H
#define RJ_SHAPE_SCHEDULE_SCHEDULE_H

#include "shape/schedule/copy/copy_schedule.h"
#include "shape/schedule/form.h"
#include "shape/schedule/normalize/normalize_schedule.h"
#include "shape/schedule/reduce/reduce_schedule.h"
#include "shape/schedule/select/scheduler.h"

typedef struct {
    const rj_plan *plan;       /* in a variant, its typical one */
    const rj_variant *variant; /* NULL for an exact plan */
    const rj_tuning *tuning;   /* the target's, or a narrower one that suits the work */
    rj_form form;
    /* In a variant, each call has its own of these three. */
    int64_t units;       /* ranges of outputs, which threads share; 0 if there is no output */
    int64_t chunks;      /* of each unit, which threads share too; 1 if they take whole units */
    int64_t max_threads; /* that the work is worth */
    double cycles;       /* an estimate, for one thread */
    union {
        struct {
            rj_reduce_schedule reduce;
            rj_normalize_schedule normalize; /* the rest of a normalisation's */
        };
        rj_copy_schedule copy;
        rj_select_schedule select;
    };
} rj_schedule;

/* For an exact plan. The schedule points to it, and to its own parts. */
void rj_schedule_make(const rj_plan *plan, const rj_tuning *tuning, rj_schedule *schedule);

/* Refuses a plan that has asked for a candidate which there is not. */
rj_status rj_check_candidate(const rj_schedule *schedule);

/* The tuning that suits the plan best, of those that the target's offers. */
const rj_tuning *rj_tuning_for_plan(const rj_plan *plan, const rj_tuning *tuning);

/* Takes the tuning as it is. The schedule points to the variant. */
void rj_schedule_variant(const rj_variant *variant, const rj_tuning *tuning, rj_schedule *schedule);

/* One way of a selection, for an exact plan or a variant's typical one. Gives false if the way
 * suits no call. */
bool rj_schedule_way(const rj_plan *plan, const rj_variant *variant, rj_select_way way,
                     const rj_tuning *tuning, rj_schedule *schedule);

/* An exact plan with the bits of `model`, as twin.h explains. Takes the tuning as it is. */
void rj_schedule_like(const rj_reduce_schedule *model, const rj_plan *plan, const rj_tuning *tuning,
                      rj_schedule *schedule);

#endif
