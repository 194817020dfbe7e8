/* Decides which numbers of an exact request a flexible kernel leaves to the call. */
#include "bench/timing/loosen.h"

#include "common/layout.h"

#include <stdlib.h>

enum { MAX_CHANNELS = 64 };

/* The axis that moves least in memory, or -1 if none moves. */
static int innermost_axis(const rj_tensor *input) {
    if (!input->strides.set)
        return input->shape.count - 1;
    const int64_t *strides = input->strides.at;
    int found = -1;
    for (int a = 0; a < input->shape.count; a++)
        if (input->shape.at[a] > 1 && strides[a] != 0 &&
            (found < 0 || llabs(strides[a]) <= llabs(strides[found])))
            found = a;
    return found;
}

/* An extent of 1 stays known where it is repeated, since that is what makes the broadcast. */
static void loosen_broadcast(const request *exact, int channels, request *loose) {
    const rj_list *in = &exact->input.shape;
    rj_list *out = &loose->op.shape;
    *out = exact->result.shape;
    for (int a = 0; a < out->count; a++) {
        const int axis = a - out->count + in->count;
        if (axis >= 0 && in->at[axis] != out->at[a])
            loose->input.shape.at[axis] = 1;
        if (axis < 0 || axis != channels || out->at[a] > MAX_CHANNELS)
            out->at[a] = RJ_UNKNOWN;
    }
}

static void loosen_stride(rj_tensor *tensor, int axis) {
    if (tensor->strides.set && tensor->strides.at[axis] != 0 && tensor->strides.at[axis] != 1)
        tensor->strides.at[axis] = RJ_UNKNOWN;
}

static void loosen_operand(rj_tensor *operand, const rj_list *data_shape) {
    if (is_in_c_order(operand))
        operand->strides = (rj_list){0};
    const int64_t *faced = data_shape->at + data_shape->count - operand->shape.count;
    for (int a = 0; a < operand->shape.count; a++) {
        if (faced[a] != RJ_UNKNOWN)
            continue;
        if (operand->shape.at[a] != 1)
            operand->shape.at[a] = RJ_UNKNOWN;
        loosen_stride(operand, a);
    }
}

request loosen(const request *exact) {
    request loose = *exact;
    rj_tensor *input = &loose.input;
    loose.is_flexible = true;
    if (element_count(&input->shape) == 0 || is_in_c_order(input))
        input->strides = (rj_list){0};
    const int innermost = innermost_axis(input);
    const int channels =
        innermost >= 0 && input->shape.at[innermost] <= MAX_CHANNELS ? innermost : -1;
    for (int a = 0; a < input->shape.count; a++) {
        if (a == channels)
            continue;
        if (exact->op.kind != RJ_TILE_GRADIENT) /* which needs the extents that it divides */
            input->shape.at[a] = RJ_UNKNOWN;
        loosen_stride(input, a);
    }
    for (int i = 1; i < loose.input_count; i++)
        loosen_operand(&loose.inputs[i], &input->shape);
    if (exact->op.kind == RJ_BROADCAST)
        loosen_broadcast(exact, channels, &loose);
    return loose;
}
