/* The door to the compiler: a plan goes in, and linked code or a dump comes out. Nothing here shows
 * a type of LLVM's, so runtime/ builds without its headers. */
#ifndef RJ_JIT_JIT_H
#define RJ_JIT_JIT_H

#include "jit/export/header.h"
#include "jit/llvm/host.h"
#include "jit/llvm/linker.h"
#include "jit/name.h"
#include "shape/plan/plan.h"

/* A linked kernel. Its work is `units` pieces, each a range of outputs. Neighbours may overlap by a
 * few, to which both write the same bits. If the units are too few to share among threads, each is
 * cut along its slices into `chunks`, whose states merge in rising order. */
typedef struct {
    rj_function function;
    int64_t units;
    int64_t chunks;
    int64_t max_threads; /* 1 for small work; the entry points below may then be NULL */

    double cycles; /* an estimate, for one thread */

    /* If `chunks` is 1: */
    void (*run_units)(const void *const *inputs, void *const *outputs, int64_t begin, int64_t end);

    /* Otherwise. A state has `state_size` bytes, and is aligned to RJ_STATE_ALIGNMENT. */
    size_t state_size;
    int64_t state_cells;
    void (*run_chunk)(const void *const *inputs, void *state, int64_t unit, int64_t chunk);
    void (*merge)(void *state, const void *later, int64_t state_cells);
    void (*finish)(const void *state, void *const *outputs, int64_t unit);

    char name[RJ_NAME_SIZE];
    const char *form;
    size_t object_size;
    size_t mapped_size;
    void *tracker; /* the linker's */
} rj_code;

rj_status rj_jit_compile(rj_linker *linker, const rj_plan *plan, const rj_target *target,
                         rj_code *code);
void rj_jit_free(rj_linker *linker, rj_code *code);

/* `*data` comes from malloc, and ends with a 0 byte that `*size` leaves out. */
rj_status rj_jit_dump(const rj_origin *origin, const rj_plan *plan, const rj_target *target,
                      rj_stage stage, char **data, size_t *size);

#endif
