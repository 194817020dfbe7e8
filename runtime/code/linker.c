/* Counts the holders of a linker, starts it on first use, and ends it. */
#include "runtime/code/linker.h"

#include "jit/llvm/perf_map.h"
#include "runtime/process/fork.h"
#include "runtime/process/shelter.h"
#include "shape/base/error.h"

#include <stdlib.h>

static rj_status end_jit(void *jit) {
    rj_linker_destroy(jit);
    return RJ_OK;
}

rj_status rj_shared_linker_create(rj_shared_linker **linker) {
    rj_shared_linker *made = malloc(sizeof *made);
    if (!made)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for a linker");
    *made = (rj_shared_linker){.references = 1,
                               .writes_perf_map = rj_perf_map_is_wanted(),
                               .starting = PTHREAD_MUTEX_INITIALIZER};
    *linker = made;
    return RJ_OK;
}

rj_status rj_shared_linker_start(rj_shared_linker *linker) {
    pthread_mutex_lock(&linker->starting);
    const rj_status status =
        linker->jit ? RJ_OK : rj_linker_create(linker->writes_perf_map, &linker->jit);
    pthread_mutex_unlock(&linker->starting);
    return status;
}

rj_shared_linker *rj_shared_linker_retain(rj_shared_linker *linker) {
    atomic_fetch_add_explicit(&linker->references, 1, memory_order_relaxed);
    return linker;
}

void rj_shared_linker_release(rj_shared_linker *linker) {
    if (!linker || atomic_fetch_sub(&linker->references, 1) > 1)
        return;
    if (linker->jit) {
        rj_gate_enter();
        rj_shelter_cleanup(end_jit, linker->jit);
        rj_gate_leave();
    }
    pthread_mutex_destroy(&linker->starting);
    free(linker);
}
