/* Inserts each axis's loops in their order, flipping them on the way, and then merges them. */
#include "shape/plan/nest.h"

#include "shape/base/strides.h"

#include <stdlib.h>

_Static_assert(RJ_MAX_ELEMENTS >> RJ_MAX_LOOPS <= 1, "each loop at least doubles the elements");

/* Every cache hit makes an exact plan. These functions are inlined into a copy for that, in which
 * `unknowns` is NULL and all that concerns them folds away. */
#define FOLDED __attribute__((always_inline)) static inline

typedef struct {
    rj_plan *plan;
    rj_loop_unknowns *unknowns; /* the plan's, or NULL */
} nest;

typedef struct {
    rj_loop known;
    rj_loop_unknowns times;
} loop;

FOLDED loop get(nest n, int at) {
    return (loop){n.plan->loops[at], n.unknowns ? n.unknowns[at] : (rj_loop_unknowns){0}};
}

FOLDED void put(nest n, int at, loop l) {
    n.plan->loops[at] = l.known;
    if (n.unknowns)
        n.unknowns[at] = l.times;
}

/* The start of a flipped loop must be a constant, so a loop with unknowns stays as it is. */
FOLDED bool should_flip(rj_work work, loop l) {
    if (l.times.extent | l.times.in | l.times.out | l.times.index)
        return false;
    return work == RJ_WORK_REDUCE && l.known.in != 0 ? l.known.in < 0 : l.known.out < 0;
}

/* Makes the loop start at its last element, and run the other way. */
FOLDED rj_loop flip(rj_plan *plan, rj_loop l) {
    const int64_t last = l.extent - 1;
    plan->in_start += last * l.in;
    plan->out_start += last * l.out;
    plan->index_start += last * l.index;
    return (rj_loop){l.extent, -l.in, -l.out, -l.index};
}

/* The order of the sort. No two loops have a nonzero `out` or `index` of the same size, so loops
 * that tie on every key are identical, and the order in which the axes came leaves no trace. A
 * stride with more unknowns is taken to be the larger, and two with different ones stay in C order.
 */
FOLDED bool goes_inside(rj_work work, loop x, loop y) {
    const rj_loop *a = &x.known;
    const rj_loop *b = &y.known;
    const rj_unknowns of_a = work == RJ_WORK_REDUCE ? x.times.in : x.times.out;
    const rj_unknowns of_b = work == RJ_WORK_REDUCE ? y.times.in : y.times.out;
    if (work == RJ_WORK_REDUCE && (a->in == 0) != (b->in == 0))
        return b->in == 0;
    if (of_a != of_b)
        return __builtin_popcount(of_a) < __builtin_popcount(of_b);
    if (work == RJ_WORK_REDUCE && a->in != b->in)
        return llabs(a->in) < llabs(b->in);
    if (a->out != b->out)
        return llabs(a->out) < llabs(b->out);
    if (a->index != b->index)
        return llabs(a->index) < llabs(b->index);
    return a->extent < b->extent;
}

FOLDED void insert(nest n, loop l) {
    const rj_work work = (rj_work)n.plan->recipe.work;
    if (should_flip(work, l))
        l.known = flip(n.plan, l.known);
    int at = n.plan->loop_count++;
    for (; at > 0 && goes_inside(work, l, get(n, at - 1)); at--)
        put(n, at, get(n, at - 1));
    put(n, at, l);
}

/* Whether a stride of `inner`, times its extent, is that of `outer` for any call. */
FOLDED bool lines_up(loop inner, int64_t stride, rj_unknowns times, int64_t outer,
                     rj_unknowns outer_times) {
    int64_t end;
    return !__builtin_mul_overflow(stride, inner.known.extent, &end) && end == outer &&
           (end == 0 ||
            (!(times & inner.times.extent) && (times | inner.times.extent) == outer_times));
}

FOLDED bool continues(loop a, loop b) {
    return lines_up(a, a.known.in, a.times.in, b.known.in, b.times.in) &&
           lines_up(a, a.known.out, a.times.out, b.known.out, b.times.out) &&
           lines_up(a, a.known.index, a.times.index, b.known.index, b.times.index);
}

/* An outer loop continues an inner one if it steps to just where the inner one ends. In a view that
 * overlaps itself, such as a sliding window, the two need not be neighbours. */
FOLDED void merge(nest n) {
    int merged = 0;
    for (int i = 0; i < n.plan->loop_count; i++) {
        const loop outer = get(n, i);
        int at = merged - 1;
        while (at >= 0 && !continues(get(n, at), outer))
            at--;
        if (at < 0) {
            put(n, merged++, outer);
            continue;
        }
        n.plan->loops[at].extent *= outer.known.extent;
        if (n.unknowns)
            n.unknowns[at].extent |= outer.times.extent;
    }
    for (int i = merged; n.unknowns && i < n.plan->loop_count; i++)
        put(n, i, (loop){0}); /* all of a flexible plan is its identity */
    n.plan->loop_count = merged;
}

static const int64_t *strides_of(const rj_list *shape, const rj_list *given, int64_t *dense) {
    if (given && given->set)
        return given->at;
    rj_dense_strides(shape, NULL, dense);
    return dense;
}

/* An axis gives up to two loops: one over its kept elements, and one over its repeats. */
FOLDED void insert_axes(const rj_request *request, const rj_list *out_strides,
                        const int64_t *index_strides, const rj_axis_unknowns *unknowns, nest n) {
    const rj_tensor *input = request->input;
    int64_t dense_in[RJ_MAX_RANK], dense_out[RJ_MAX_RANK];
    const int64_t *ins = strides_of(&input->shape, &input->strides, dense_in);
    const int64_t *outs = strides_of(&request->shape, out_strides, dense_out);
    int in_axis = input->shape.count; /* a copy's input may lack the first axes */
    int out_axis = request->shape.count;
    const bool reads = request->count > 0;
    int64_t index = rj_wants_index(&n.plan->recipe) ? 1 : 0;
    rj_unknowns index_times = 0;
    for (int a = request->rank - 1; a >= 0; a--) {
        const rj_axis axis = request->axes[a];
        rj_axis_unknowns times = unknowns ? unknowns[a] : (rj_axis_unknowns){0};
        const int64_t in = reads && in_axis > 0 ? ins[--in_axis] : 0;
        const int64_t out = (request->dropped >> a & 1) ? 0 : outs[--out_axis];
        times.in = in ? times.in : 0;
        if (axis.kept > 1 || times.kept)
            insert(n, (loop){{axis.kept, in, out, 0}, {times.kept, times.in, times.out, 0}});
        if (!reads || (axis.repeats <= 1 && !times.repeats))
            continue;
        if (index_strides)
            index = index_strides[a];
        if (n.plan->recipe.work == RJ_WORK_COPY)
            insert(n, (loop){{axis.repeats, 0, out * axis.kept, 0},
                             {times.repeats, 0, times.out | times.kept, 0}});
        else
            insert(n, (loop){{axis.repeats, in * axis.kept, 0, index},
                             {times.repeats, times.in, 0, index ? index_times : 0}});
        index *= axis.repeats;
        index_times |= times.repeats;
    }
    merge(n);
}

void rj_make_nest(const rj_request *request, const rj_list *out_strides,
                  const int64_t *index_strides, const rj_axis_unknowns *unknowns, rj_plan *plan) {
    plan->recipe = request->recipe;
    plan->outputs = request->outputs;
    plan->count = request->outputs > 0 ? request->count : 0;
    plan->in_start = plan->out_start = plan->index_start = 0;
    plan->loop_count = 0;
    plan->is_flexible = (int16_t)(unknowns != NULL);
    plan->is_twin = false;
    plan->candidate = 0;
    if (request->outputs == 0)
        return;
    if (unknowns)
        insert_axes(request, out_strides, NULL, unknowns, (nest){plan, plan->flexible.loops});
    else
        insert_axes(request, out_strides, index_strides, NULL, (nest){plan, NULL});
}
