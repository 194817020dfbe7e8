/* Inserts each axis's loops in their order, flipping them on the way, and then merges them. */
#include "shape/plan/nest.h"

#include "shape/base/strides.h"
#include "shape/op/method.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(RJ_MAX_ELEMENTS >> RJ_MAX_LOOPS <= 1, "each loop at least doubles the elements");

/* Every cache hit makes an exact plan, and most are plain reductions. These functions are inlined
 * into a copy for that, in which all that concerns unknowns, sides and results folds away. */
#define FOLDED __attribute__((always_inline)) static inline

typedef struct {
    rj_plan *plan;
    rj_loop_unknowns *unknowns; /* the plan's, or NULL */
    rj_operand side_end;        /* RJ_SIDE_END, or 0 if there are none */
    bool normalizes;
} nest;

FOLDED bool only_marks_kept(nest n) {
    return n.normalizes && rj_only_marks_kept(&n.plan->recipe);
}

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
FOLDED bool should_flip(nest n, loop l) {
    const rj_work work = (rj_work)n.plan->recipe.work;
    rj_unknowns any = l.times.extent | l.times.in | l.times.out | l.times.index;
    for (rj_operand side = 0; side < n.side_end; side++)
        any |= l.times.sides[side];
    if (any)
        return false;
    return work != RJ_WORK_COPY && l.known.in != 0 ? l.known.in < 0 : l.known.out < 0;
}

/* Makes the loop start at its last element, and run the other way. */
FOLDED rj_loop flip(nest n, rj_loop l) {
    rj_plan *plan = n.plan;
    const int64_t last = l.extent - 1;
    plan->in_starts[RJ_OPERAND_DATA] += last * l.in;
    plan->index_start += last * l.index;
    rj_loop flipped = {.extent = l.extent, .in = -l.in, .out = l.out, .index = -l.index};
    if (!only_marks_kept(n)) {
        plan->out_start += last * l.out;
        flipped.out = -l.out;
    }
    for (rj_operand side = 0; side < n.side_end; side++) {
        plan->in_starts[side] += last * l.sides[side];
        flipped.sides[side] = -l.sides[side];
    }
    return flipped;
}

/* The order of the sort. No two loops step through an output or the index alike, so loops
 * that tie on every key are identical, and the order in which the axes came leaves no trace. A
 * stride with more unknowns is taken to be the larger, and two with different ones stay in C order.
 */
FOLDED bool goes_inside(nest n, loop x, loop y) {
    const bool follows_input = n.plan->recipe.work != RJ_WORK_COPY;
    const rj_loop *a = &x.known;
    const rj_loop *b = &y.known;
    const rj_unknowns of_a = follows_input ? x.times.in : x.times.out;
    const rj_unknowns of_b = follows_input ? y.times.in : y.times.out;
    if (follows_input && (a->in == 0) != (b->in == 0))
        return b->in == 0;
    if (of_a != of_b)
        return __builtin_popcountll(of_a) < __builtin_popcountll(of_b);
    if (follows_input && a->in != b->in)
        return llabs(a->in) < llabs(b->in);
    for (rj_operand side = n.side_end; side-- > 0;)
        if (llabs(a->sides[side]) != llabs(b->sides[side]))
            return llabs(a->sides[side]) < llabs(b->sides[side]);
    if (a->out != b->out)
        return llabs(a->out) < llabs(b->out);
    if (a->index != b->index)
        return llabs(a->index) < llabs(b->index);
    return a->extent < b->extent;
}

FOLDED void insert(nest n, loop l) {
    if (should_flip(n, l))
        l.known = flip(n, l.known);
    int at = n.plan->loop_count++;
    for (; at > 0 && goes_inside(n, l, get(n, at - 1)); at--)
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

FOLDED bool continues(nest n, loop a, loop b) {
    for (rj_operand side = 0; side < n.side_end; side++)
        if (!lines_up(a, a.known.sides[side], a.times.sides[side], b.known.sides[side],
                      b.times.sides[side]))
            return false;
    return lines_up(a, a.known.in, a.times.in, b.known.in, b.times.in) &&
           (only_marks_kept(n) ? a.known.out == b.known.out
                               : lines_up(a, a.known.out, a.times.out, b.known.out, b.times.out)) &&
           lines_up(a, a.known.index, a.times.index, b.known.index, b.times.index);
}

/* An outer loop continues an inner one if it steps to just where the inner one ends. In a view that
 * overlaps itself, such as a sliding window, the two need not be neighbours. */
FOLDED void merge(nest n) {
    int merged = 0;
    for (int i = 0; i < n.plan->loop_count; i++) {
        const loop outer = get(n, i);
        int at = merged - 1;
        while (at >= 0 && !continues(n, get(n, at), outer))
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

/* A stride as the plan counts it. */
FOLDED int64_t in_units(const rj_request *request, rj_operand operand, const rj_tensor *tensor,
                        int64_t stride) {
    const bool counts_bytes = tensor->strides_in_bytes && tensor->strides.set;
    return counts_bytes ? stride / rj_stride_bytes(&request->recipe, operand) : stride;
}

/* Gives a loop the strides of the sides along an axis, which come from the last to the first.
 * `dense` has the strides that dense sides would have there, and moves on. */
FOLDED void take_sides(const rj_request *request, int axis, rj_axis_unknowns times, nest n,
                       int64_t *dense, loop *along) {
    for (rj_operand side = 0; side < n.side_end; side++) {
        const rj_tensor *tensor = request->sides[side];
        const int own = tensor ? axis - (request->rank - tensor->shape.count) : -1;
        if (own < 0 || tensor->shape.at[own] == 1)
            continue;
        const int64_t stride = tensor->strides.set ? tensor->strides.at[own] : dense[side];
        along->known.sides[side] = in_units(request, side, tensor, stride);
        along->times.sides[side] = stride ? times.sides[side] : 0;
        dense[side] *= request->input->shape.at[axis];
    }
}

FOLDED loop with_sides(loop l, const loop *along, nest n) {
    for (rj_operand side = 0; side < n.side_end; side++) {
        l.known.sides[side] = along->known.sides[side];
        l.times.sides[side] = along->times.sides[side];
    }
    return l;
}

FOLDED loop with_result(loop l, int64_t stride, rj_unknowns times, nest n) {
    if (only_marks_kept(n) && l.known.out) {
        l.known.out = 1;
        l.times.out = 0;
    }
    if (n.normalizes) {
        l.known.result = stride;
        l.times.result = stride ? times : 0;
    }
    return l;
}

/* An axis gives up to two loops: one over its kept elements, and one over its repeats. If there are
 * sides or a result, it gives one at most. */
FOLDED void insert_axes(const rj_request *request, const rj_list *out_strides,
                        const int64_t *index_strides, const rj_axis_unknowns *unknowns, nest n) {
    const rj_tensor *input = request->input;
    int64_t dense_in[RJ_MAX_RANK], dense_out[RJ_MAX_RANK], dense_result[RJ_MAX_RANK];
    const int64_t *ins = strides_of(&input->shape, &input->strides, dense_in);
    const int64_t *outs = strides_of(&request->shape, n.normalizes ? NULL : out_strides, dense_out);
    const int64_t *results =
        n.normalizes ? strides_of(&input->shape, out_strides, dense_result) : NULL;
    int64_t dense_sides[RJ_SIDE_END];
    for (rj_operand side = 0; side < n.side_end; side++)
        dense_sides[side] = 1;
    int in_axis = input->shape.count; /* a copy's input may lack the first axes */
    int out_axis = request->shape.count;
    const bool reads = request->count > 0;
    int64_t index = rj_wants_index(&n.plan->recipe) ? 1 : 0;
    rj_unknowns index_times = 0;
    for (int a = request->rank - 1; a >= 0; a--) {
        const rj_axis axis = request->axes[a];
        rj_axis_unknowns times = unknowns ? unknowns[a] : (rj_axis_unknowns){0};
        const int64_t in =
            reads && in_axis > 0 ? in_units(request, RJ_OPERAND_DATA, input, ins[--in_axis]) : 0;
        const int64_t out = (request->dropped >> a & 1) ? 0 : outs[--out_axis];
        const int64_t result = n.normalizes && reads ? results[a] : 0;
        times.in = in ? times.in : 0;
        loop sides = {0};
        if (reads)
            take_sides(request, a, times, n, dense_sides, &sides);
        if (axis.kept > 1 || times.kept) {
            const loop kept = {{.extent = axis.kept, .in = in, .out = out},
                               {.extent = times.kept, .in = times.in, .out = times.out}};
            insert(n, with_result(with_sides(kept, &sides, n), result, times.result, n));
        }
        if (!reads || (axis.repeats <= 1 && !times.repeats))
            continue;
        if (index_strides)
            index = index_strides[a];
        loop repeats = {.known.extent = axis.repeats, .times.extent = times.repeats};
        if (n.plan->recipe.work == RJ_WORK_COPY) {
            repeats.known.out = out * axis.kept;
            repeats.times.out = times.out | times.kept;
        } else {
            repeats.known.in = in * axis.kept;
            repeats.times.in = times.in;
            repeats.known.index = index;
            repeats.times.index = index ? index_times : 0;
        }
        insert(n, with_result(with_sides(repeats, &sides, n), result, times.result, n));
        index *= axis.repeats;
        index_times |= times.repeats;
    }
    merge(n);
}

FOLDED void make_loops(const rj_request *request, const rj_list *out_strides,
                       const int64_t *index_strides, const rj_axis_unknowns *unknowns,
                       rj_plan *plan) {
    const bool normalizes = plan->recipe.work == RJ_WORK_NORMALIZE;
    if (unknowns || normalizes || rj_input_count(&plan->recipe) > 1)
        insert_axes(request, out_strides, index_strides, unknowns,
                    (nest){plan, unknowns ? plan->flexible.loops : NULL, RJ_SIDE_END, normalizes});
    else
        insert_axes(request, out_strides, index_strides, NULL, (nest){plan, NULL, 0, false});
}

void rj_make_nest(const rj_request *request, const rj_list *out_strides,
                  const int64_t *index_strides, const rj_axis_unknowns *unknowns, rj_plan *plan) {
    plan->recipe = request->recipe;
    plan->outputs = request->outputs;
    plan->count = request->outputs > 0 ? request->count : 0;
    memset(plan->in_starts, 0, sizeof plan->in_starts);
    plan->out_start = plan->index_start = 0;
    plan->loop_count = 0;
    plan->is_flexible = (int16_t)(unknowns != NULL);
    plan->is_twin = false;
    plan->candidate = 0;
    if (request->outputs > 0)
        make_loops(request, out_strides, index_strides, unknowns, plan);
    if (rj_selects(&plan->recipe))
        rj_plan_set_quantiles(plan, rj_quantiles_of(request->op));
}
