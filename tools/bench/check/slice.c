/* Loads a slice's elements one by one, and hands them on in blocks. */
#include "bench/check/slice.h"

#include "common/element.h"
#include "common/layout.h"

#include <math.h>
#include <string.h>

double slice_load(const request *asked, const slice *part, const int64_t *at, int input) {
    const rj_tensor *tensor = &asked->inputs[input];
    return (double)(tensor->byte_swapped ? element_load_swapped : element_load)(
        tensor->dtype, part->data[input], at[input]);
}

/* Moves `position` on in C order, and `at` with it in each input. */
static void advance(const slice *part, int input_count, int64_t *position, int64_t *at) {
    for (int axis = part->shape.count - 1; axis >= 0; axis--) {
        const bool wraps = position[axis] + 1 == part->shape.at[axis];
        const int64_t steps = wraps ? -position[axis] : 1;
        position[axis] += steps;
        for (int i = 0; i < input_count; i++)
            at[i] += steps * part->strides[i].at[axis];
        if (!wraps)
            return;
    }
}

void slice_visit(const request *asked, const slice *part, visitor *take, void *user) {
    const int mask = request_operand(asked, RJ_MASK);
    const int weights = request_operand(asked, RJ_WEIGHTS);
    int64_t position[RJ_MAX_RANK] = {0};
    int64_t at[MAX_INPUTS];
    memcpy(at, part->starts, sizeof at);
    block next;
    next.count = 0;
    const int64_t count = element_count(&part->shape);
    for (int64_t index = 0; index < count; index++) {
        const double value = slice_load(asked, part, at, 0);
        next.values[next.count] = value;
        next.weights[next.count] = weights ? slice_load(asked, part, at, weights) : 1;
        next.indices[next.count] = index;
        /* The data hold NaN only when it is to be skipped. */
        next.count += !isnan(value) && (!mask || slice_load(asked, part, at, mask));
        if (next.count == BLOCK || index == count - 1) {
            take(user, &next);
            next.count = 0;
        }
        advance(part, asked->input_count, position, at);
    }
}
