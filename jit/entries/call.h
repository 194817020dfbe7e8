/* What a kernel and the runtime agree on, to share its work among threads. Generated code reads and
 * writes these structs by their offsets. Nothing here shows a type of LLVM's. */
#ifndef RJ_JIT_ENTRIES_CALL_H
#define RJ_JIT_ENTRIES_CALL_H

#include "redjit.h"
#include "shape/plan/plan.h"

typedef struct rj_call rj_call;

/* Memory in which a selection keeps its keys, and the threads that share each pass over a slice. */
typedef struct {
    void *start;   /* aligned to a cache line */
    int64_t bytes; /* at least RJ_STACK_KEY_BYTES for each thread */
    int64_t threads;
    rj_parallel_for parallel_for; /* if there are several */
    void *user;
} rj_workspace;

/* Work is `units` pieces, each a range of outputs. Neighbours may overlap by a few, to which both
 * write the same bits; in a normalisation, only one writes them. A unit may be cut along its slices
 * into `chunks`, whose states merge in rising order. An exact kernel has only the entries that its
 * threads need, and they ignore `call`.
 */
typedef struct {
    int64_t units;
    int64_t chunks;
    double cycles; /* an estimate, for one thread */
    void (*run_units)(const void *const *inputs, void *const *outputs, int64_t begin, int64_t end,
                      const rj_call *call);

    /* If `chunks` is over 1. A state has `state_size` bytes, and is aligned to RJ_STATE_ALIGNMENT.
     */
    int64_t state_size;
    int64_t state_cells;
    void (*run_chunk)(const void *const *inputs, void *state, int64_t unit, int64_t chunk,
                      const rj_call *call);
    void (*merge)(void *state, const void *later, int64_t state_cells);
    void (*finish)(const void *state, void *const *outputs, int64_t unit, const rj_call *call);
    /* NULL but for a search. Sets `answer` to 1 if no later chunk can change the state, or to 0. */
    void (*is_settled)(const void *state, int64_t *answer, int64_t unit, const rj_call *call);
    /* A normalisation has this in the place of `finish`. It cuts the unit into `chunks` parts, and
     * writes those from `begin` to below `end`. */
    void (*write)(const void *const *inputs, void *const *outputs, const void *state, int64_t unit,
                  int64_t begin, int64_t end, const rj_call *call);

    /* A selection that scans has none of those. It has this, which does as `run_units` does in
     * other memory than the stack, and `chunks` is the threads that one slice is worth. */
    int64_t workspace_size; /* that one thread could use */
    void (*scan)(const void *const *inputs, void *const *outputs, int64_t begin, int64_t end,
                 const rj_workspace *workspace, const rj_call *call);
} rj_pieces;

/* One call of a flexible kernel: all that an exact kernel has as constants. */
struct rj_call {
    rj_pieces pieces; /* with the entries of the variant that serves the call */
    /* Its caller sets these. A stock kernel serves CPUs that differ from the one it was tuned for,
     * in these two numbers of their rj_tuning. */
    int64_t most_streams; /* a power of two */
    int64_t bypass_bytes;
    rj_parameter parameter;  /* if the recipe leaves it to the call */
    const double *quantiles; /* and so too a selection's */
    int64_t quantile_count;
    /* The kernel works out the rest. */
    int64_t outputs;
    int64_t count;
    int64_t out_start;
    int64_t index_start;
    rj_loop loops[RJ_MAX_FLEXIBLE_LOOPS];
    /* The cuts, as in rj_reduce_schedule and rj_copy_nest. */
    int64_t slabs;
    int64_t blocks;
    int64_t strip_groups;
    int64_t strips;
    struct {
        int64_t block;
        int64_t blocks;
    } cuts[RJ_MAX_FLEXIBLE_LOOPS];
};

/* Fills in a call, with at least `pieces` pieces if the work has so many. That changes no bit of a
 * result. If there is nothing to write, it sets only `units`, to 0. */
typedef void (*rj_measure)(const int64_t *shape, const int64_t *strides, int64_t pieces,
                           rj_call *call);

#endif
