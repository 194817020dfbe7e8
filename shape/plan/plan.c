/* Turns a request's axes into loops, and brings the loops into one canonical form: each runs
 * forwards through memory, they are sorted by stride, and two that line up become one.
 *
 * Take a sum over axes 1 and 2 of shape (2, 3, 4) with strides (12, -4, 1). A loop is written as
 * extent:in:out, and the innermost comes first.
 *
 *     from the axes   4:1:0  3:-4:0  2:12:1
 *     flipped         4:1:0  3:4:0   2:12:1   in_start is -8, where that loop used to end
 *     sorted          4:1:0  3:4:0   2:12:1   by `in`; a transposed view would be reordered here
 *     merged          12:1:0         2:12:1   4 steps of 1 end where a step of 4 lands
 *
 * Those are the loops of a row sum of a dense (2, 12) array. The last two do not merge: 12 steps of
 * 1 do end at 12, but in the output they stay at 0, and the outer loop moves on by 1. */
#include "shape/plan/plan.h"

#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/base/strides.h"
#include "shape/infer/infer.h"
#include "shape/op/stat.h"

#include <inttypes.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(RJ_MAX_ELEMENTS >> RJ_MAX_LOOPS <= 1, "each loop at least doubles the elements");

/* The canonical nest */

static bool runs_backwards(rj_work work, const rj_loop *loop) {
    return work == RJ_WORK_REDUCE && loop->in != 0 ? loop->in < 0 : loop->out < 0;
}

/* Makes the loop start at its last element, and run the other way. */
static void flip(rj_plan *plan, rj_loop *loop) {
    const int64_t last = loop->extent - 1;
    plan->in_start += last * loop->in;
    plan->out_start += last * loop->out;
    plan->index_start += last * loop->index;
    *loop = (rj_loop){loop->extent, -loop->in, -loop->out, -loop->index};
}

/* The order of the sort. No two loops have a nonzero `out` or `index` of the same size, so loops
 * that tie on every key are identical, and the order in which the axes came leaves no trace. */
static bool goes_inside(rj_work work, const rj_loop *a, const rj_loop *b) {
    if (work == RJ_WORK_REDUCE && a->in != b->in)
        return b->in == 0 || (a->in != 0 && a->in < b->in);
    if (a->out != b->out)
        return llabs(a->out) < llabs(b->out);
    if (a->index != b->index)
        return llabs(a->index) < llabs(b->index);
    return a->extent < b->extent;
}

/* Inline, since passing a loop through the stack stalls on its stores. */
__attribute__((always_inline)) static inline void insert_loop(rj_plan *plan, rj_loop loop) {
    const rj_work work = (rj_work)plan->recipe.work;
    if (runs_backwards(work, &loop))
        flip(plan, &loop);
    int64_t at = plan->loop_count++;
    for (; at > 0 && goes_inside(work, &loop, &plan->loops[at - 1]); at--)
        plan->loops[at] = plan->loops[at - 1];
    plan->loops[at] = loop;
}

static bool lines_up(int64_t inner, int64_t extent, int64_t outer) {
    int64_t end;
    return !__builtin_mul_overflow(inner, extent, &end) && end == outer;
}

static bool continues(const rj_loop *inner, const rj_loop *outer) {
    return lines_up(inner->in, inner->extent, outer->in) &&
           lines_up(inner->out, inner->extent, outer->out) &&
           lines_up(inner->index, inner->extent, outer->index);
}

/* An outer loop continues an inner one if it steps to just where the inner one ends. In a view that
 * overlaps itself, such as a sliding window, the two need not be neighbours. */
static void merge_loops(rj_plan *plan) {
    int64_t merged = 0;
    for (int64_t i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        int64_t inner = merged - 1;
        while (inner >= 0 && !continues(&plan->loops[inner], loop))
            inner--;
        if (inner >= 0)
            plan->loops[inner].extent *= loop->extent;
        else
            plan->loops[merged++] = *loop;
    }
    plan->loop_count = merged;
}

/* From axes to loops */

static const int64_t *strides_of(const rj_list *shape, const rj_list *given, int64_t *dense) {
    if (given && given->set)
        return given->at;
    rj_dense_strides(shape, NULL, dense);
    return dense;
}

bool rj_wants_index(const rj_recipe *recipe) {
    for (int i = 0; i < recipe->output_count; i++)
        if (rj_stat_rows[recipe->stats[i]].result == RJ_RESULT_INDEX)
            return true;
    return false;
}

/* An axis gives up to two loops: one over its kept elements, and one over its repeats. */
static void insert_axes(const rj_request *request, const rj_list *out_strides,
                        const int64_t *index_strides, rj_plan *plan) {
    const rj_tensor *input = request->input;
    int64_t dense_in[RJ_MAX_RANK], dense_out[RJ_MAX_RANK];
    const int64_t *ins = strides_of(&input->shape, &input->strides, dense_in);
    const int64_t *outs = strides_of(&request->shape, out_strides, dense_out);
    int in_axis = input->shape.count; /* a copy's input may lack the first axes */
    int out_axis = request->shape.count;
    const bool reads = request->count > 0;
    int64_t index = rj_wants_index(&plan->recipe) ? 1 : 0;
    for (int a = request->rank - 1; a >= 0; a--) {
        const rj_axis axis = request->axes[a];
        const int64_t in = reads && in_axis > 0 ? ins[--in_axis] : 0;
        const int64_t out = (request->dropped >> a & 1) ? 0 : outs[--out_axis];
        if (axis.kept > 1)
            insert_loop(plan, (rj_loop){axis.kept, in, out, 0});
        if (axis.repeats > 1 && reads) {
            if (index_strides)
                index = index_strides[a];
            insert_loop(plan, plan->recipe.work == RJ_WORK_COPY
                                  ? (rj_loop){axis.repeats, 0, out * axis.kept, 0}
                                  : (rj_loop){axis.repeats, in * axis.kept, 0, index});
            index *= axis.repeats;
        }
    }
}

static rj_status check_limit(const char *side, const rj_list *shape, int64_t elements) {
    if (elements <= RJ_MAX_ELEMENTS)
        return RJ_OK;
    return rj_fail(RJ_ERROR_LIMIT,
                   "the %s's shape %s has %" PRId64
                   " elements, beyond a kernel's limit of %" PRId64,
                   side, rj_list_show(shape).text, elements, RJ_MAX_ELEMENTS);
}

static rj_status check_out_strides(const rj_request *request, const rj_list *strides) {
    static const char name[] = "out_strides";
    RJ_TRY(rj_list_check(name, strides));
    if (!strides->set)
        return RJ_OK;
    RJ_TRY(rj_check_strides(name, strides, &request->shape, request->outputs, request->out_bytes));
    return request->outputs > 0 ? rj_check_disjoint(name, strides, &request->shape) : RJ_OK;
}

static rj_status make(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                      size_t input_count, const rj_list *out_strides, const int64_t *index_strides,
                      rj_plan *plan) {
    rj_request request;
    RJ_TRY(rj_request_make(edition, op, inputs, input_count, &request));
    if (request.in_elements == RJ_UNKNOWN)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "shape %s has an unknown extent, but compiling needs them all (%s dialect)",
                       rj_list_show(&request.input->shape).text, request.dialect->name);
    RJ_TRY(check_limit("input", &request.input->shape, request.in_elements));
    RJ_TRY(check_limit("output", &request.shape, request.outputs));
    if (out_strides)
        RJ_TRY(check_out_strides(&request, out_strides));

    plan->recipe = request.recipe;
    plan->outputs = request.outputs;
    plan->count = request.outputs > 0 ? request.count : 0;
    plan->in_start = plan->out_start = plan->index_start = 0;
    plan->loop_count = 0;
    if (request.outputs > 0) {
        insert_axes(&request, out_strides, index_strides, plan);
        merge_loops(plan);
    }
    return RJ_OK;
}

rj_status rj_plan_make(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                       const rj_list *out_strides, rj_plan *plan) {
    return make(RJ_EDITION_LATEST, op, inputs, input_count, out_strides, NULL, plan);
}

rj_status rj_plan_make_part(rj_edition edition, const rj_op *op, const rj_tensor *part,
                            const int64_t *index_strides, rj_plan *plan) {
    return make(edition, op, part, 1, NULL, index_strides, plan);
}

uint64_t rj_plan_hash(const rj_plan *plan, uint64_t seed) {
    /* With a seed, XXH3 first rebuilds its table for a long input. Hashing twice is quicker. */
    const uint64_t hash = XXH3_64bits(plan, rj_plan_size(plan));
    return XXH3_64bits_withSeed(&hash, sizeof hash, seed);
}
