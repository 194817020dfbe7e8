/* Puts numbers in the place of a request's ?, and prints them again. */
#include "bench/workloads/sizes.h"

#include <inttypes.h>

/* The input's extent that faces an entry of the op's shape. */
static int64_t facing(const request *r, int entry) {
    const int axis = entry - r->op.shape.count + r->input.shape.count;
    return axis < 0 ? 1 : r->input.shape.at[axis];
}

/* Counts on past the end of `sizes`, for the message. */
static int64_t take(const rj_list *sizes, int *taken) {
    return (*taken)++ < sizes->count ? sizes->at[*taken - 1] : 1;
}

static void fill(rj_list *list, const rj_list *sizes, int *taken) {
    for (int i = 0; i < list->count; i++)
        if (list->at[i] == RJ_UNKNOWN)
            list->at[i] = take(sizes, taken);
}

/* Inference has seen that the operand's rank is at most the data's. */
static void size_operand(array_flags *operand, const rj_list *data_shape, const rj_list *sizes,
                         int *taken) {
    const int64_t *faced = data_shape->at + data_shape->count - operand->shape.count;
    for (int i = 0; i < operand->shape.count; i++)
        if (operand->shape.at[i] == RJ_UNKNOWN)
            operand->shape.at[i] = faced[i];
    fill(&operand->strides, sizes, taken);
    operand->unknown_extents = operand->unknown_strides = 0;
}

/* A flexible kernel reads a ? of its input in full, so it cannot be a 1 that is repeated. */
static bool check_broadcast(const request *stated, const request *asked, problem *why) {
    const rj_list *in = &asked->input.shape;
    const int64_t *out = asked->result.shape.at + asked->result.shape.count - in->count;
    for (int i = 0; i < in->count; i++)
        if (stated->input.shape.at[i] == RJ_UNKNOWN && in->at[i] != out[i])
            return fail(why, "shape[%d] must be %" PRId64 ", since a ? is never broadcast", i,
                        out[i]);
    return true;
}

bool apply_sizes(const request *stated, const input_flags *typed, const rj_list *sizes,
                 request *asked, problem *why) {
    *asked = *stated;
    if (!stated->is_flexible)
        return !sizes->set || fail(why, "--sizes is for a request with ?, such as --shape '?x64'");
    input_flags filled = *typed;
    filled.data.unknown_extents = filled.data.unknown_strides = 0;
    int taken = 0;
    fill(&filled.data.shape, sizes, &taken);
    fill(&filled.data.strides, sizes, &taken);
    size_operand(&filled.mask, &filled.data.shape, sizes, &taken);
    size_operand(&filled.weights, &filled.data.shape, sizes, &taken);
    size_operand(&filled.bias, &filled.data.shape, sizes, &taken);
    TRY(make_inputs(&filled, asked->inputs, &asked->input_count, why) || fail_in(why, "--sizes"));
    for (int i = 0; i < asked->op.shape.count; i++) {
        if (asked->op.shape.at[i] != RJ_UNKNOWN)
            continue;
        asked->op.shape.at[i] = facing(stated, i) == 1 ? take(sizes, &taken) : facing(asked, i);
        if (asked->op.shape.at[i] < 0)
            return fail(why, "--sizes: an extent of the op's shape cannot be negative");
    }
    if (taken != sizes->count)
        return fail(why, "--sizes must give a number to run each ? at: %d, not %d", taken,
                    sizes->count);
    asked->is_flexible = false;
    return (request_infer(asked, why) &&
            (asked->op.kind != RJ_BROADCAST || check_broadcast(stated, asked, why))) ||
           fail_in(why, "--sizes");
}

static void print_size(FILE *out, int64_t size, int *printed) {
    fprintf(out, "%s%" PRId64, (*printed)++ ? "," : " --sizes ", size);
}

void print_sizes(FILE *out, const request *stated, const request *asked) {
    int printed = 0;
    for (int i = 0; i < stated->input.shape.count; i++)
        if (stated->input.shape.at[i] == RJ_UNKNOWN)
            print_size(out, asked->input.shape.at[i], &printed);
    for (int input = 0; input < stated->input_count; input++)
        for (int i = 0; i < stated->inputs[input].strides.count; i++)
            if (stated->inputs[input].strides.at[i] == RJ_UNKNOWN)
                print_size(out, asked->inputs[input].strides.at[i], &printed);
    for (int i = 0; i < stated->op.shape.count; i++)
        if (stated->op.shape.at[i] == RJ_UNKNOWN && facing(stated, i) == 1)
            print_size(out, asked->op.shape.at[i], &printed);
}
