/* Counts the holders of a linker, and starts and ends it inside the fork gate. */
#include "runtime/linker.h"

#include "runtime/fork.h"
#include "runtime/shelter.h"
#include "shape/base/error.h"

#include <stdlib.h>

/* The first call of rj_jit_target asks LLVM about the host, which must happen inside the fork gate.
 * Making that call here lets a cache hit make the later ones from outside the gate. */
static rj_status start_jit(void *jit) {
    const rj_target *host;
    RJ_TRY(rj_jit_target(NULL, &host));
    return rj_linker_create(jit);
}

static rj_status end_jit(void *jit) {
    rj_linker_destroy(jit);
    return RJ_OK;
}

rj_status rj_shared_linker_create(rj_shared_linker **linker) {
    rj_shared_linker *made = malloc(sizeof *made);
    if (!made)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for a linker");
    atomic_init(&made->references, 1);

    rj_gate_enter();
    const rj_status status = rj_shelter(start_jit, (void *)&made->jit);
    rj_gate_leave();
    if (status == RJ_OK)
        *linker = made;
    else
        free(made);
    return status;
}

rj_shared_linker *rj_shared_linker_retain(rj_shared_linker *linker) {
    atomic_fetch_add_explicit(&linker->references, 1, memory_order_relaxed);
    return linker;
}

void rj_shared_linker_release(rj_shared_linker *linker) {
    if (!linker || atomic_fetch_sub(&linker->references, 1) > 1)
        return;
    rj_gate_enter();
    rj_shelter_cleanup(end_jit, linker->jit);
    rj_gate_leave();
    free(linker);
}
