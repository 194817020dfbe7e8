/* A context's linker, which lives until the context and all of its kernels are gone. */
#ifndef RJ_RUNTIME_LINKER_H
#define RJ_RUNTIME_LINKER_H

#include "jit/jit.h"

#include <stdatomic.h>

typedef struct {
    atomic_size_t references;
    rj_linker *jit;
} rj_shared_linker;

/* Creating and releasing enter the fork gate of runtime/fork.h. */
rj_status rj_shared_linker_create(rj_shared_linker **linker);
rj_shared_linker *rj_shared_linker_retain(rj_shared_linker *linker);
/* Takes NULL. */
void rj_shared_linker_release(rj_shared_linker *linker);

#endif
