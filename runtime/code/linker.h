/* A context's linker, which lives until the context and all of its kernels are gone. */
#ifndef RJ_RUNTIME_CODE_LINKER_H
#define RJ_RUNTIME_CODE_LINKER_H

#include "jit/jit.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    atomic_size_t references;
    bool writes_perf_map;
    pthread_mutex_t starting; /* held only inside the fork gate, so never across a fork */
    rj_linker *jit;           /* NULL until a kernel needs it */
} rj_shared_linker;

/* Starts nothing of LLVM's. */
rj_status rj_shared_linker_create(rj_shared_linker **linker);
/* Sets `jit`, if it is not set. Call it inside the fork gate of runtime/process/fork.h, and sheltered. */
rj_status rj_shared_linker_start(rj_shared_linker *linker);
rj_shared_linker *rj_shared_linker_retain(rj_shared_linker *linker);
/* Takes NULL. The last release of a started linker enters the fork gate. */
void rj_shared_linker_release(rj_shared_linker *linker);

#endif
