/* The CPUs that we know, and the tuning of each vector unit. */
#ifndef RJ_SHAPE_TARGET_H
#define RJ_SHAPE_TARGET_H

#include "redjit_shape.h"

typedef struct rj_tuning rj_tuning;

/* Targets are static, so equal pointers mean equal targets. */
typedef struct {
    const char *cpu; /* as LLVM names it */
    const rj_tuning *tuning;
    bool is_host;  /* every feature of the host, not the list that goes with the name */
    uint64_t seed; /* of a plan's hash; differs between targets */
} rj_target;

#endif
