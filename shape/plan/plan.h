/* A plan says what a kernel computes: a recipe, and a nest of loops. Requests that mean the same
 * work get the same plan. */
#ifndef RJ_SHAPE_PLAN_PLAN_H
#define RJ_SHAPE_PLAN_PLAN_H

#include "shape/infer/recipe.h"
#include "shape/op/dialect.h"

/* Every loop has an extent of 2 or more, so RJ_MAX_ELEMENTS bounds their number. */
enum { RJ_MAX_LOOPS = 48 };

/* Strides are in elements, but in bytes for an operand that is packed. A reduced loop has `out` 0;
 * a tiled loop has `in` 0. A normalisation has the loops of its reduction: `out` is the stride of
 * its statistics, or just 1 in every kept loop if it gives none. */
typedef struct {
    int64_t extent;
    int64_t in;
    int64_t out;
    union {
        int64_t index;  /* of the flat index over the reduced axes; 0 unless one is asked for */
        int64_t result; /* of a normalisation's first output, which has the input's shape */
    };
    int64_t sides[RJ_SIDE_END]; /* 0 where a side is broadcast, or absent */
} rj_loop;

static inline int64_t rj_stride_of(const rj_loop *loop, rj_operand operand) {
    return operand == RJ_OPERAND_DATA ? loop->in : loop->sides[operand];
}

/* An ordinary kernel does the whole of its work. An accumulator's kernels each do a part of a
 * reduction, and pass on the states of shape/plan/state_layout.h. */
typedef enum {
    RJ_ROLE_WHOLE,
    RJ_ROLE_BATCH, /* from an input to states, its one output */
    RJ_ROLE_MERGE, /* merges states into its one output, or replaces that if the count is 0 */
    RJ_ROLE_FINISH /* from states to results */
} rj_role;

/* The inputs of a merge and of a finish. The count and the offset are each one int64_t, and only a
 * merge has the offset. */
enum { RJ_INPUT_STATES, RJ_INPUT_COUNT, RJ_INPUT_INDEX_OFFSET };

/* In a flexible plan, some numbers arrive with each call. Each extent and stride is then its number
 * in `rj_loop` times a set of such unknowns. For the sum over axis 1 of a dense (?, ?, 384) array,
 * the outermost loop has extent 1 * shape[0], and input stride 384 * shape[1]. */
enum { RJ_MAX_FLEXIBLE_LOOPS = RJ_MAX_FLEXIBLE_RANK, RJ_MAX_CALL_STRIDES = 48 };

/* A bit for each entry of the call's shape, and above those one for each of its strides. */
typedef uint64_t rj_unknowns;
enum { RJ_UNKNOWN_BITS = RJ_MAX_FLEXIBLE_RANK + RJ_MAX_CALL_STRIDES };

static inline rj_unknowns rj_unknown_extent(int axis) {
    return (rj_unknowns)1 << axis;
}

static inline rj_unknowns rj_unknown_stride(int entry) {
    return (rj_unknowns)1 << (RJ_MAX_FLEXIBLE_RANK + entry);
}

typedef struct {
    rj_unknowns extent;
    rj_unknowns in;
    rj_unknowns out;
    union {
        rj_unknowns index;
        rj_unknowns result;
    };
    rj_unknowns sides[RJ_SIDE_END];
} rj_loop_unknowns;

/* It has no padding, and what is unused is 0. */
typedef struct {
    rj_loop_unknowns loops[RJ_MAX_FLEXIBLE_LOOPS];
    rj_unknowns out_start;
    rj_unknowns index_start;
    /* If not 0, the one range of each sort that the kernel serves: see shape/schedule/variants.h.
     */
    union {
        int32_t least_reduced;
        int32_t only_way; /* of a selection, plus 1 */
    };
    int32_t least_kept;
    int32_t most_kept;
    /* What a checked call is held against. */
    uint8_t rank;
    uint8_t stride_count;  /* of all inputs; 0 if they are dense */
    uint8_t is_of_output;  /* the shape is not the input's */
    uint8_t refuses_empty; /* an empty slice has no result */
    int64_t shape[RJ_MAX_FLEXIBLE_RANK];
    int64_t strides[RJ_MAX_CALL_STRIDES];
} rj_flexible;

/* The first rj_plan_size() bytes are the plan's identity. */
typedef struct {
    rj_recipe recipe;
    /* These two leave out the unknowns. */
    int64_t outputs; /* elements of each output; if 0, there are no loops */
    int64_t count;   /* elements of each slice; if 0, there are no reduced loops */
    /* Where the loops begin. They are flipped so that a reduction reads forwards, and a copy writes
     * forwards, and a flipped loop begins at what was its last element. */
    int64_t in_starts[RJ_OPERAND_END];
    int64_t out_start;
    union {
        int64_t index_start;
        int64_t result_start;
    };
    int16_t loop_count;
    uint16_t candidate; /* as in rj_options */
    int16_t is_flexible;
    int16_t is_twin; /* an exact plan that must give the bits of its general one */
    union {
        /* Innermost first. A reduction's go by rising `in`, with 0 last; a copy's by rising `out`.
         */
        rj_loop loops[RJ_MAX_LOOPS];
        /* A flexible plan has few loops. The rest of it lies in the place of the others, so that
         * there is less to hash and to compare. An exact plan has no `flexible`. */
        struct {
            rj_loop room_for_loops[RJ_MAX_FLEXIBLE_LOOPS];
            rj_flexible flexible;
        };
    };
    /* A selection's quantiles follow the last part that is in use, so no other work pays for them.
     */
    double room_for_quantiles[RJ_MAX_OUTPUTS];
} rj_plan;

static inline rj_loop_unknowns rj_unknowns_of(const rj_plan *plan, int loop) {
    return plan->is_flexible ? plan->flexible.loops[loop] : (rj_loop_unknowns){0};
}

static inline rj_unknowns rj_unknowns_in_stride(const rj_plan *plan, int loop, rj_operand operand) {
    const rj_loop_unknowns unknowns = rj_unknowns_of(plan, loop);
    return operand == RJ_OPERAND_DATA ? unknowns.in : unknowns.sides[operand];
}

bool rj_wants_index(const rj_recipe *recipe);

/* Whether a side has the data's strides, so that each of its elements lies at the same offset. */
bool rj_mirrors_data(const rj_plan *plan, rj_operand side);

static inline bool rj_is_reduced(const rj_loop *loop) {
    return loop->out == 0;
}

/* Whether `out` only tells the kept loops from the reduced ones, and is the stride of no array. */
static inline bool rj_only_marks_kept(const rj_recipe *recipe) {
    return recipe->norm && !rj_gives_stats(recipe);
}

/* The arrays that the kernel writes. */
static inline int rj_output_count(const rj_recipe *recipe) {
    return recipe->role == RJ_ROLE_BATCH || recipe->role == RJ_ROLE_MERGE ? 1
                                                                          : recipe->output_count;
}

/* Whether each output comes from one state, with no slice to walk. */
static inline bool rj_is_elementwise(const rj_recipe *recipe) {
    return recipe->role == RJ_ROLE_MERGE || recipe->role == RJ_ROLE_FINISH;
}

/* Whether the kernel reads slices: to reduce or normalise them, or to select from them. */
static inline bool rj_walks_slices(const rj_recipe *recipe) {
    return recipe->work != RJ_WORK_COPY && !rj_is_elementwise(recipe);
}

static inline size_t rj_quantiles_offset(const rj_plan *plan) {
    if (plan->is_flexible)
        return offsetof(rj_plan, flexible) + sizeof plan->flexible;
    return offsetof(rj_plan, loops) + (size_t)plan->loop_count * sizeof(rj_loop);
}

static inline size_t rj_plan_size(const rj_plan *plan) {
    const rj_recipe *recipe = &plan->recipe;
    const bool has_quantiles =
        rj_selects(recipe) && recipe->parameter_source == RJ_PARAMETER_IN_RECIPE;
    return rj_quantiles_offset(plan) + (has_quantiles ? recipe->output_count * sizeof(double) : 0);
}

/* For a selection that does not leave them to the call. They are set after the loops. */
rj_quantiles rj_plan_quantiles(const rj_plan *plan);
void rj_plan_set_quantiles(rj_plan *plan, const rj_quantiles *quantiles);
/* Whether the plan is a selection of just the median, by whatever name. */
bool rj_is_median(const rj_plan *plan);

uint64_t rj_plan_hash(const rj_plan *plan, uint64_t seed);

#endif
