/* The CPUs that we know, and the tuning of each. */
#ifndef RJ_SHAPE_TARGET_TARGET_H
#define RJ_SHAPE_TARGET_TARGET_H

#include "redjit_shape.h"
#include "shape/target/tuning.h"

/* Targets are static, so equal pointers mean equal targets. */
typedef struct {
    const char *name; /* as users name it */
    const char *cpu;  /* as LLVM names it */
    const rj_tuning *tuning;
    bool is_host;  /* every feature of the host, not the list that goes with the name */
    uint64_t seed; /* of a plan's hash; differs between targets, and is 0 for the host */
} rj_target;

extern const rj_target rj_targets[];
extern const size_t rj_target_count;

/* Takes any letter case. */
rj_status rj_target_find(const char *name, const rj_target **target);

/* The best tuning that a list such as "+avx2,-avx512f" allows. */
const rj_tuning *rj_tuning_for_features(rj_arch arch, const char *features);

/* 4 or 3 if the list has all that the level x86-64-v4 or -v3 takes, and otherwise 0. */
int rj_x86_level(const char *features);
/* Refuses a target whose schedule the host cannot follow. */
rj_status rj_target_check_runs_on(const rj_target *target, const rj_target *host);

#endif
