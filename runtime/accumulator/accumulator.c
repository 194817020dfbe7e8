/* The public functions of accumulators. A batch's kernel writes states of its own, and a second
 * kernel merges them into the accumulator's. Nothing can fail once that merge begins, so a failed
 * call changes nothing. */
#include "runtime/accumulator/accumulator.h"

#include "jit/jit.h"
#include "runtime/accumulator/masked.h"
#include "runtime/cache/context.h"
#include "runtime/process/stack.h"
#include "runtime/run/one_call.h"
#include "runtime/run/share.h"
#include "shape/base/list.h"
#include "shape/base/sized.h"
#include "shape/infer/inputs.h"

#include <inttypes.h>
#include <stdlib.h>

static rj_status furnish(rj_accumulator *accumulator, rj_edition edition, const rj_op *op,
                         const rj_tensor *inputs, size_t input_count, const rj_options *options) {
    if (options && (options->flexible || options->no_compile))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "options.%s is set, but an accumulator picks and compiles its own kernels",
                       options->flexible ? "flexible" : "no_compile");
    if (options) {
        RJ_TRY(rj_list_check("out_strides", &options->out_strides));
        if (options->out_strides.set)
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "out_strides is %s, but an accumulator's results are dense",
                           rj_list_show(&options->out_strides).text);
    }
    RJ_TRY(
        rj_accumulation_make_under(edition, op, inputs, input_count, &accumulator->accumulation));
    return rj_jit_target(options ? options->cpu : NULL, &accumulator->target);
}

rj_status rj_accumulator_create_under(rj_edition edition, rj_context *context, const rj_op *op,
                                      const rj_tensor *inputs, size_t input_count,
                                      const rj_options *options, rj_accumulator **accumulator) {
    if (!context)
        return rj_fail(RJ_ERROR_ARGUMENT, "context is NULL");
    if (options)
        RJ_TAKE_IN(options);
    rj_accumulator *made = calloc(1, sizeof *made);
    if (!made)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for an accumulator");
    made->context = rj_context_retain(context);
    const rj_status status = furnish(made, edition, op, inputs, input_count, options);
    if (status == RJ_OK)
        *accumulator = made;
    else
        rj_accumulator_destroy(made);
    return status;
}

rj_status rj_accumulator_create(rj_context *context, const rj_op *op, const rj_tensor *inputs,
                                size_t input_count, const rj_options *options,
                                rj_accumulator **accumulator) {
    if (!accumulator)
        return rj_fail(RJ_ERROR_ARGUMENT, "accumulator is NULL");
    *accumulator = NULL;
    RJ_TAKE_IN(op);
    RJ_TAKE_INPUTS_IN(inputs, input_count);
    return rj_accumulator_create_under(RJ_EDITION_LATEST, context, op, inputs, input_count, options,
                                       accumulator);
}

void rj_accumulator_destroy(rj_accumulator *accumulator) {
    if (!accumulator)
        return;
    rj_context_destroy(accumulator->context);
    free(accumulator->states);
    free(accumulator->batch_states);
    free(accumulator);
}

rj_status rj_reserve_states(const rj_state_layout *layout, unsigned char **states) {
    if (!*states)
        *states = calloc((size_t)layout->bytes + 1, 1);
    if (!*states)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for %" PRId64 " bytes of states", layout->bytes);
    return RJ_OK;
}

/* `key` comes with only its plan filled in. */
static rj_status run(const rj_accumulator *accumulator, rj_key *key, const void *const *inputs,
                     void *const *outputs, size_t output_count, const rj_run_options *options) {
    key->target = accumulator->target;
    return rj_run_plan(accumulator->context, key, inputs, outputs, output_count, options);
}

static rj_status run_into_states(const rj_accumulator *accumulator, rj_key *key,
                                 const void *const *inputs, unsigned char **states,
                                 const rj_run_options *options) {
    RJ_TRY(rj_reserve_states(&accumulator->accumulation.layout, states));
    return run(accumulator, key, inputs, (void *[]){*states}, 1, options);
}

static rj_status absorb(rj_accumulator *accumulator, const unsigned char *later,
                        const rj_advance *advance) {
    const void *inputs[] = {[RJ_INPUT_STATES] = later,
                            [RJ_INPUT_COUNT] = &accumulator->accumulation.seen.count,
                            [RJ_INPUT_INDEX_OFFSET] = &advance->index_offset};
    rj_key key;
    rj_accumulation_plan_merge(&accumulator->accumulation, &key.plan);
    RJ_TRY(run_into_states(accumulator, &key, inputs, &accumulator->states, NULL));
    accumulator->accumulation.seen = advance->next;
    return RJ_OK;
}

typedef struct {
    rj_accumulator *accumulator;
    const rj_tensor *tensors;
    const void *const *data;
    size_t input_count;
    const rj_list *offset;
    const rj_run_options *options;
} delivery;

static rj_status update(rj_accumulator *accumulator, const delivery *batch) {
    rj_advance advance;
    rj_key key;
    RJ_TRY(rj_accumulation_take_batch(&accumulator->accumulation, batch->tensors,
                                      batch->input_count, batch->offset, &advance, &key.plan));
    if (advance.next.count == accumulator->accumulation.seen.count)
        return RJ_OK;
    RJ_TRY(run_into_states(accumulator, &key, batch->data, &accumulator->batch_states,
                           batch->options));
    return absorb(accumulator, accumulator->batch_states, &advance);
}

static bool is_masked(const rj_accumulator *accumulator) {
    return accumulator->accumulation.recipe.is_masked;
}

/* A masked accumulator that has seen the same. The caller destroys it, even after a failure. */
static rj_status masked_copy(const rj_accumulator *plain, rj_accumulator **copy) {
    rj_accumulator *made = *copy = calloc(1, sizeof *made);
    if (!made)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for an accumulator");
    made->context = rj_context_retain(plain->context);
    made->target = plain->target;
    made->accumulation = plain->accumulation;
    RJ_TRY(rj_accumulation_mask(&made->accumulation));
    if (plain->accumulation.seen.count == 0)
        return RJ_OK;
    RJ_TRY(rj_reserve_states(&made->accumulation.layout, &made->states));
    rj_mask_states(&plain->accumulation, plain->states, &made->accumulation, made->states);
    return RJ_OK;
}

/* Uses up the copy, which takes the accumulator's place if its change has succeeded. */
static rj_status replace_with(rj_accumulator *accumulator, rj_accumulator *copy, rj_status status) {
    if (status == RJ_OK) {
        free(accumulator->states);
        free(accumulator->batch_states);
        *accumulator = *copy;
        copy->states = copy->batch_states = NULL;
    }
    rj_accumulator_destroy(copy);
    return status;
}

static rj_status deliver(void *argument) {
    const delivery *batch = argument;
    const bool brings_mask =
        rj_input_with_role(batch->tensors, batch->input_count, RJ_MASK) ||
        rj_input_with_role(batch->tensors, batch->input_count, RJ_INVERSE_MASK);
    if (!brings_mask || is_masked(batch->accumulator))
        return update(batch->accumulator, batch);
    rj_accumulator *copy;
    rj_status status = masked_copy(batch->accumulator, &copy);
    if (status == RJ_OK)
        status = update(copy, batch);
    return replace_with(batch->accumulator, copy, status);
}

/* Checking a batch takes 20 KiB of stack, so it moves to the spare one that its kernels would get.
 */
rj_status rj_accumulator_update(rj_accumulator *accumulator, const rj_tensor *batches,
                                const void *const *data, size_t input_count, const rj_list *offset,
                                const rj_run_options *options) {
    if (!accumulator)
        return rj_fail(RJ_ERROR_ARGUMENT, "accumulator is NULL");
    if (!data)
        return rj_fail(RJ_ERROR_ARGUMENT, "data is NULL");
    RJ_TAKE_INPUTS_IN(batches, input_count);
    if (options)
        RJ_TAKE_IN(options);
    delivery batch = {accumulator, batches, data, input_count, offset, options};
    return rj_run_needs_spare_stack(options) ? rj_on_spare_stack(deliver, &batch) : deliver(&batch);
}

static rj_status merge(rj_accumulator *accumulator, const rj_accumulator *other) {
    rj_advance advance;
    RJ_TRY(rj_accumulation_take_accumulation(&accumulator->accumulation, &other->accumulation,
                                             &advance));
    return other->accumulation.seen.count > 0 ? absorb(accumulator, other->states, &advance)
                                              : RJ_OK;
}

rj_status rj_accumulator_merge(rj_accumulator *accumulator, const rj_accumulator *other) {
    if (!accumulator || !other)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", accumulator ? "other" : "accumulator");
    if (is_masked(accumulator) == is_masked(other))
        return merge(accumulator, other);
    rj_accumulator *copy;
    rj_status status = masked_copy(is_masked(other) ? accumulator : other, &copy);
    if (is_masked(other))
        return replace_with(accumulator, copy, status == RJ_OK ? merge(copy, other) : status);
    if (status == RJ_OK)
        status = merge(accumulator, copy);
    rj_accumulator_destroy(copy);
    return status;
}

int64_t rj_accumulator_count(const rj_accumulator *accumulator) {
    return accumulator ? accumulator->accumulation.seen.count : 0;
}

rj_status rj_accumulator_op(const rj_accumulator *accumulator, rj_op *op) {
    if (!accumulator)
        return rj_fail(RJ_ERROR_ARGUMENT, "accumulator is NULL");
    RJ_GIVE_OUT(&accumulator->accumulation.op, op);
    return RJ_OK;
}

rj_status rj_accumulator_input(const rj_accumulator *accumulator, size_t index, rj_tensor *input) {
    if (!accumulator)
        return rj_fail(RJ_ERROR_ARGUMENT, "accumulator is NULL");
    const rj_accumulation *accumulation = &accumulator->accumulation;
    const rj_tensor weights = RJ_TENSOR(.dtype = accumulation->recipe.weight_dtype,
                                        .shape = RJ_EMPTY, .role = RJ_WEIGHTS);
    if (index > (weights.dtype != RJ_DTYPE_UNSET))
        return rj_fail(RJ_ERROR_ARGUMENT, "index is %zu, but the accumulator has %s", index,
                       weights.dtype ? "2 inputs" : "1 input");
    RJ_GIVE_OUT(index == 0 ? &accumulation->seen.array : &weights, input);
    return RJ_OK;
}

rj_status rj_accumulator_infer(const rj_accumulator *accumulator, rj_inference *inference) {
    if (!accumulator)
        return rj_fail(RJ_ERROR_ARGUMENT, "accumulator is NULL");
    rj_inference found;
    RJ_TRY(rj_accumulation_infer(&accumulator->accumulation, &found));
    RJ_GIVE_OUT(&found, inference);
    return RJ_OK;
}

rj_status rj_accumulator_read(const rj_accumulator *accumulator, void *const *outputs,
                              size_t output_count) {
    if (!accumulator)
        return rj_fail(RJ_ERROR_ARGUMENT, "accumulator is NULL");
    const void *inputs[] = {[RJ_INPUT_STATES] = accumulator->states,
                            [RJ_INPUT_COUNT] = &accumulator->accumulation.seen.count};
    rj_key key;
    RJ_TRY(rj_accumulation_plan_read(&accumulator->accumulation, &key.plan));
    return run(accumulator, &key, inputs, outputs, output_count, NULL);
}
