/* The door to LLVM: a plan goes in, linked code or a dump comes out. */
#ifndef RJ_JIT_JIT_H
#define RJ_JIT_JIT_H

#include "redjit.h"
#include "shape/plan/plan.h"
#include "shape/target/target.h"

enum { RJ_NAME_SIZE = 96, RJ_STATE_ALIGNMENT = 64 };

/* A kernel's work is `units` pieces, each a run of outputs. Neighbours may overlap by a few, to
 * which both write the same bits. Where they are too few to share
 * among threads, each is cut along its slices into `chunks`, whose states merge in rising order. */
typedef struct {
    rj_function function;
    int64_t units;
    int64_t chunks;
    int64_t max_threads; /* 1 for small work; the entry points below may then be NULL */

    double cycles; /* an estimate, for one thread */

    /* If chunks == 1: */
    void (*run_units)(const void *const *inputs, void *const *outputs, int64_t begin, int64_t end);

    /* Otherwise. A state has `state_size` bytes, a multiple of RJ_STATE_ALIGNMENT, so aligned. */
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

/* Holds linked code. Any number of threads may use one at once. */
typedef struct rj_linker rj_linker;

rj_status rj_linker_create(rj_linker **linker);
/* All of its code must have been freed. */
void rj_linker_destroy(rj_linker *linker);

/* NULL and "native" are the host. Quick enough for a cache hit. */
rj_status rj_jit_target(const char *cpu, const rj_target **target);

rj_status rj_jit_compile(rj_linker *linker, const rj_plan *plan, const rj_target *target,
                         rj_code *code);
void rj_jit_free(rj_linker *linker, rj_code *code);

/* What a plan was made from, which a header states. No pointer is NULL. */
typedef struct {
    const rj_op *op;
    const rj_tensor *inputs;
    size_t input_count;
    const rj_options *options;
} rj_origin;

/* `*data` comes from malloc, and ends with a 0 byte that `*size` leaves out. */
rj_status rj_jit_dump(const rj_origin *origin, const rj_plan *plan, const rj_target *target,
                      rj_stage stage, char **data, size_t *size);

#endif
