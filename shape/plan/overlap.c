/* Most arrays are told apart by their spans. Those that interleave, such as two halves of each row,
 * are told apart by where they lie within a common period. */
#include "shape/plan/overlap.h"

#include "shape/base/error.h"

#include <stdlib.h>
#include <string.h>

/* In bytes, along the loops that have several steps. */
typedef struct {
    uintptr_t first; /* where the loops begin */
    uintptr_t low;
    uintptr_t end;
    int bytes;
    int64_t strides[RJ_MAX_LOOPS];
} array;

typedef struct {
    const rj_plan *plan;
    const int64_t *shape;
    const int64_t *strides;
    int64_t extents[RJ_MAX_LOOPS];
} call;

static int64_t value_of(const call *c, int64_t known, rj_unknowns unknowns) {
    for (; unknowns; unknowns &= unknowns - 1) {
        const int bit = __builtin_ctzll(unknowns);
        known *=
            bit < RJ_MAX_FLEXIBLE_RANK ? c->shape[bit] : c->strides[bit - RJ_MAX_FLEXIBLE_RANK];
    }
    return known;
}

static void begin(array *a, const void *pointer, int64_t start, int bytes) {
    a->first = a->low = (uintptr_t)pointer + (uintptr_t)start;
    a->end = a->first + (uintptr_t)bytes;
    a->bytes = bytes;
}

static void extend(const call *c, array *a, int loop, int64_t known, rj_unknowns unknowns,
                   int unit) {
    a->strides[loop] = c->extents[loop] > 1 ? value_of(c, known, unknowns) * unit : 0;
    const int64_t reach = a->strides[loop] * (c->extents[loop] - 1);
    *(reach < 0 ? &a->low : &a->end) += (uintptr_t)reach;
}

static void find_input(const call *c, rj_operand operand, const void *const *inputs, array *a) {
    const rj_plan *plan = c->plan;
    const int unit = rj_stride_bytes(&plan->recipe, operand);
    begin(a, inputs[plan->recipe.storage[operand].input], plan->in_starts[operand] * unit,
          rj_element_bytes(&plan->recipe, operand));
    for (int i = 0; i < plan->loop_count; i++)
        extend(c, a, i, rj_stride_of(&plan->loops[i], operand),
               rj_unknowns_in_stride(plan, i, operand), unit);
}

static void find_output(const call *c, int output, void *const *outputs, array *a) {
    const rj_plan *plan = c->plan;
    const int bytes = rj_dtypes[plan->recipe.out_dtypes[output]].bytes;
    const rj_unknowns of_start = !plan->is_flexible ? 0
                                 : output           ? plan->flexible.out_start
                                                    : plan->flexible.index_start;
    begin(a, outputs[output],
          value_of(c, output ? plan->out_start : plan->result_start, of_start) * bytes, bytes);
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop_unknowns unknowns = rj_unknowns_of(plan, i);
        extend(c, a, i, output ? plan->loops[i].out : plan->loops[i].result,
               output ? unknowns.out : unknowns.result, bytes);
    }
}

static int64_t common_divisor(int64_t x, int64_t y) {
    return y ? common_divisor(y, x % y) : x;
}

/* The strides below `cut` make a stretch of bytes, which the others repeat. Gives its length, and
 * brings those others into the period. */
static int64_t stretch_of(const call *c, const array *a, int64_t cut, int64_t *period) {
    int64_t length = a->bytes;
    for (int i = 0; i < c->plan->loop_count; i++) {
        const int64_t stride = llabs(a->strides[i]);
        if (stride < cut)
            length += stride * (c->extents[i] - 1);
        else
            *period = common_divisor(*period, stride);
    }
    return length;
}

static bool interleave(const call *c, const array *x, const array *y, int64_t cut) {
    int64_t period = 0;
    const int64_t x_length = stretch_of(c, x, cut, &period);
    const int64_t y_length = stretch_of(c, y, cut, &period);
    if (period == 0)
        return false;
    const int64_t gap = ((int64_t)(y->low - x->low) % period + period) % period;
    return gap >= x_length && period - gap >= y_length;
}

static bool lie_apart(const call *c, const array *x, const array *y) {
    if (x->end <= y->low || y->end <= x->low)
        return true;
    for (int i = 0; i < c->plan->loop_count; i++)
        if (interleave(c, x, y, llabs(x->strides[i])) || interleave(c, x, y, llabs(y->strides[i])))
            return true;
    return false;
}

static bool coincide(const call *c, const array *x, const array *y) {
    return x->first == y->first && x->bytes == y->bytes &&
           memcmp(x->strides, y->strides, (size_t)c->plan->loop_count * sizeof *x->strides) == 0;
}

static rj_status check_inputs(const call *c, int output, const array *written,
                              const void *const *inputs) {
    RJ_EACH_OPERAND(operand, &c->plan->recipe) {
        const bool may_coincide = output == 0 && operand == RJ_OPERAND_DATA;
        array read;
        find_input(c, operand, inputs, &read);
        if (lie_apart(c, written, &read) || (may_coincide && coincide(c, written, &read)))
            continue;
        return rj_fail(RJ_ERROR_ARGUMENT, "outputs[%d] overlaps the %s%s", output,
                       rj_operand_name(operand),
                       may_coincide ? " in part; to work in place, it must have their address, "
                                      "their strides and elements of their size"
                                    : "");
    }
    return RJ_OK;
}

rj_status rj_check_overlap(const rj_plan *plan, const int64_t *shape, const int64_t *strides,
                           const void *const *inputs, void *const *outputs) {
    call c; /* not zeroed, as every call comes here */
    c.plan = plan;
    c.shape = shape;
    c.strides = strides;
    bool is_empty = plan->count == 0 || plan->outputs == 0;
    for (int i = 0; i < plan->loop_count; i++) {
        c.extents[i] = value_of(&c, plan->loops[i].extent, rj_unknowns_of(plan, i).extent);
        is_empty |= c.extents[i] == 0;
    }
    array written[1 + RJ_MAX_NORM_STATS];
    for (int i = 0; !is_empty && i < plan->recipe.output_count; i++) {
        find_output(&c, i, outputs, &written[i]);
        RJ_TRY(check_inputs(&c, i, &written[i], inputs));
        for (int other = 0; other < i; other++)
            if (!lie_apart(&c, &written[i], &written[other]))
                return rj_fail(RJ_ERROR_ARGUMENT, "outputs[%d] overlaps outputs[%d]", i, other);
    }
    return RJ_OK;
}
