/* Pads a nest to a pattern, and moves its numbers into a binding. */
#include "shape/plan/general.h"

#include "shape/base/arith.h"
#include "shape/op/stat.h"

#include <string.h>

/* Each loop may leave its stride in every operand to the call, and one more; or two more in a
 * normalisation. So may the plan its two starts. */
enum { MAX_LOOPS = 7, MAX_NORM_LOOPS = 6 };
_Static_assert(MAX_LOOPS *(RJ_OPERAND_END + 1) + 2 <= RJ_MAX_CALL_STRIDES &&
                   MAX_NORM_LOOPS * (RJ_OPERAND_END + 2) + 2 <= RJ_MAX_CALL_STRIDES,
               "a binding holds all");

typedef struct {
    int count;
    rj_loop at[MAX_LOOPS + 2];
} padded_nest;

static void pad(padded_nest *nest, int at, rj_loop loop) {
    memmove(nest->at + at + 1, nest->at + at, (size_t)(nest->count++ - at) * sizeof loop);
    nest->at[at] = loop;
}

/* A plan with no outputs has no loops, and one with empty slices has no reduced loops. The padding
 * is then where the 0 goes. */
static void pad_reduction(const rj_plan *exact, padded_nest *nest) {
    const bool normalizes = exact->recipe.work == RJ_WORK_NORMALIZE;
    const rj_loop reduced = {.extent = rj_min(exact->count, 1),
                             .in = 1,
                             .index = normalizes || rj_wants_index(&exact->recipe)};
    const rj_loop kept = {
        .extent = rj_min(exact->outputs, 1), .in = 1, .out = 1, .result = normalizes};
    int reduced_count = 0;
    for (int i = 0; i < nest->count; i++) {
        reduced_count += rj_is_reduced(&nest->at[i]);
        if (exact->count == 0)
            nest->at[i].in = 1;
    }
    if (reduced_count == 0)
        pad(nest, nest->count > 0, reduced);
    /* One more kept loop lets more requests share a kernel, but hides how a reduction's sides are
     * shared. */
    const bool stands_alone =
        !normalizes && rj_input_count(&exact->recipe) > 1 && reduced_count > 0;
    if (!stands_alone && nest->count == (rj_is_reduced(&nest->at[0]) ? 1 : 2))
        pad(nest, nest->count, kept);
}

/* How many of the innermost loops keep their extents. A very short loop, such as one over colours,
 * shapes the code so much that large work is worth a kernel for it. So do a copy's few repeats of
 * such a loop. A deep nest is compiled anyway, since none is in stock. A normalisation loses more
 * by a very short loop; but its variants suit any other, which is often as long as some text. Those
 * of a selection suit all. */
static int known_loops(const rj_plan *exact) {
    enum {
        CHANNELS = 4,
        ELEMENTS_FOR_CHANNELS = 1 << 18,
        DEEP = 4,
        UNDER_A_VECTOR = 7,
        SHORT = 64,
        ELEMENTS_FOR_SHORT = 1 << 21,
        ELEMENTS_TO_NORMALIZE = 1 << 16
    };
    const int64_t elements = exact->outputs * exact->count;
    const rj_loop *loops = exact->loops;
    if (rj_selects(&exact->recipe))
        return 0;
    if (exact->recipe.work == RJ_WORK_NORMALIZE)
        return exact->loop_count > 1 && elements >= ELEMENTS_TO_NORMALIZE &&
               loops[0].extent <= UNDER_A_VECTOR;
    const int64_t longest = elements >= ELEMENTS_FOR_SHORT      ? SHORT
                            : exact->loop_count >= DEEP         ? UNDER_A_VECTOR
                            : elements >= ELEMENTS_FOR_CHANNELS ? CHANNELS
                                                                : 0;
    if (exact->loop_count < 2 || loops[0].extent > longest)
        return 0;
    return 1 + (exact->recipe.work == RJ_WORK_COPY && exact->loop_count > 2 && loops[1].in == 0 &&
                loops[0].extent * loops[1].extent <= SHORT);
}

/* Large work is worth a kernel for a short innermost stride too, such as every other column. */
static int64_t known_step(const rj_plan *exact) {
    enum { SHORT = 4, ELEMENTS_FOR_SHORT = 1 << 20 };
    const bool is_large = rj_walks_slices(&exact->recipe) && exact->loop_count > 0 &&
                          exact->outputs * exact->count >= ELEMENTS_FOR_SHORT;
    return is_large && exact->loops[0].in <= SHORT ? exact->loops[0].in : 1;
}

typedef struct {
    rj_binding *binding;
    int stride_count;
} binder;

static void leave_to_call(binder *b, int64_t *number, rj_unknowns *unknowns) {
    b->binding->strides[b->stride_count] = *number;
    *unknowns = rj_unknown_stride(b->stride_count++);
    *number = 1;
}

/* A stride stays known if it is 0, or if it is `dense`: just past the known loops inside it. Then
 * `dense` moves on, or becomes 0 after a loop of unknown extent. */
static void take_stride(binder *b, int64_t *stride, rj_unknowns *unknowns, int64_t known_extent,
                        int64_t *dense) {
    if (*stride == 0)
        return;
    const bool is_dense = *stride == *dense;
    *dense = is_dense ? *dense * known_extent : 0;
    if (!is_dense)
        leave_to_call(b, stride, unknowns);
}

/* A side that lies as the data do shares their unknowns, and so their offsets. But a lone slice is
 * normalised by the kernel for many, which share their sides. */
static void take_side(binder *b, const rj_plan *exact, rj_operand side, rj_plan *general) {
    const bool mirrors =
        rj_mirrors_data(exact, side) && !(exact->recipe.norm && exact->outputs == 1);
    int64_t dense = 1;
    for (int i = 0; i < general->loop_count; i++) {
        rj_loop *loop = &general->loops[i];
        rj_loop_unknowns *unknowns = &general->flexible.loops[i];
        if (mirrors) {
            loop->sides[side] = loop->in;
            unknowns->sides[side] = unknowns->in;
        } else {
            take_stride(b, &loop->sides[side], &unknowns->sides[side],
                        unknowns->extent ? 0 : loop->extent, &dense);
        }
    }
}

/* A selection then has as many outputs as the call has quantiles, and its recipe names the first.
 * But the median is common enough, and so much simpler, to keep a kernel of its own. */
static void leave_parameter_to_call(const rj_plan *exact, rj_plan *general, rj_binding *binding) {
    rj_recipe *recipe = &general->recipe;
    if (rj_selects(recipe)) {
        binding->quantiles = rj_plan_quantiles(exact);
        if (rj_is_median(exact)) {
            rj_plan_set_quantiles(general, &binding->quantiles);
            return;
        }
        recipe->output_count = 1;
        memset(recipe->out_dtypes + 1, 0, sizeof recipe->out_dtypes - 1);
    }
    binding->parameter = recipe->parameter;
    recipe->parameter = (rj_parameter){0};
    if (recipe->parameter_source)
        recipe->parameter_source = RJ_PARAMETER_IN_CALL;
}

static bool needs_element(const rj_recipe *recipe) {
    for (int i = 0; recipe->work == RJ_WORK_REDUCE && i < recipe->output_count; i++)
        if (rj_stat_rows[recipe->stats[i]].needs_element)
            return true;
    return false;
}

bool rj_generalise(const rj_plan *exact, rj_plan *general, rj_binding *binding) {
    if (exact->loop_count > MAX_LOOPS)
        return false;
    padded_nest nest = {.count = exact->loop_count};
    memcpy(nest.at, exact->loops, (size_t)nest.count * sizeof *nest.at);
    if (rj_walks_slices(&exact->recipe))
        pad_reduction(exact, &nest);
    else if (nest.count == 0)
        pad(&nest, 0,
            (rj_loop){
                .extent = exact->outputs, .in = exact->recipe.work == RJ_WORK_COPY, .out = 1});
    if (nest.count > (exact->recipe.norm ? MAX_NORM_LOOPS : MAX_LOOPS))
        return false;

    memset(general, 0, offsetof(rj_plan, flexible) + sizeof general->flexible);
    general->recipe = exact->recipe;
    general->outputs = general->count = 1;
    general->is_flexible = true;
    general->loop_count = nest.count;
    general->flexible.refuses_empty =
        needs_element(&exact->recipe) && (exact->count > 0 || exact->outputs == 0);
    memcpy(binding->in_starts, exact->in_starts, sizeof binding->in_starts);
    leave_parameter_to_call(exact, general, binding);

    const int known = known_loops(exact);
    binder b = {binding, 0};
    rj_loop dense = {.in = known_step(exact), .out = 1, .index = 1};
    for (int i = 0; i < nest.count; i++) {
        rj_loop *loop = &general->loops[i];
        rj_loop_unknowns *unknowns = &general->flexible.loops[i];
        *loop = nest.at[i];
        const int64_t known_extent = i < known ? loop->extent : 0;
        binding->shape[i] = loop->extent;
        loop->extent = rj_max(known_extent, 1);
        unknowns->extent = i < known ? 0 : rj_unknown_extent(i);
        *(rj_is_reduced(loop) ? &general->count : &general->outputs) *= loop->extent;
        take_stride(&b, &loop->in, &unknowns->in, known_extent, &dense.in);
        if (!rj_only_marks_kept(&exact->recipe))
            take_stride(&b, &loop->out, &unknowns->out, known_extent, &dense.out);
        take_stride(&b, &loop->index, &unknowns->index, known_extent, &dense.index);
    }
    RJ_EACH_SIDE(side, &exact->recipe)
        take_side(&b, exact, side, general);
    general->out_start = exact->out_start;
    general->index_start = exact->index_start;
    if (exact->out_start)
        leave_to_call(&b, &general->out_start, &general->flexible.out_start);
    if (exact->index_start)
        leave_to_call(&b, &general->index_start, &general->flexible.index_start);
    return true;
}
