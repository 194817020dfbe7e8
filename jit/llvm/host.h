/* What LLVM says of the CPU that we run on. */
#ifndef RJ_JIT_LLVM_HOST_H
#define RJ_JIT_LLVM_HOST_H

#include "shape/target/target.h"

typedef struct {
    rj_target target;
    const char *features;         /* "+avx2,-avx512f,..." */
    const char *missing_features; /* the end of that list: all those with a minus */
    unsigned llvm_version[3];     /* of the library in use */
} rj_host;

/* Asks LLVM once. */
const rj_host *rj_host_get(void);

/* The target that a user names. NULL and "native" are the host. Quick enough for a cache hit. */
rj_status rj_jit_target(const char *cpu, const rj_target **target);

#endif
