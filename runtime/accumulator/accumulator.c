/* The public functions of accumulators. A batch's kernel writes states of its own, and a second
 * kernel merges them into the accumulator's. Nothing can fail once that merge begins, so a failed
 * call changes nothing. */
#include "runtime/accumulator/accumulator.h"

#include "jit/jit.h"
#include "runtime/cache/context.h"
#include "runtime/run/one_call.h"
#include "shape/base/list.h"
#include "shape/base/sized.h"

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

rj_status rj_accumulator_update(rj_accumulator *accumulator, const rj_tensor *batches,
                                const void *const *data, size_t input_count, const rj_list *offset,
                                const rj_run_options *options) {
    if (!accumulator)
        return rj_fail(RJ_ERROR_ARGUMENT, "accumulator is NULL");
    if (!data)
        return rj_fail(RJ_ERROR_ARGUMENT, "data is NULL");
    if (input_count != 1)
        return rj_fail(RJ_ERROR_ARGUMENT, "input_count is %zu, but an update takes 1", input_count);
    RJ_TAKE_INPUTS_IN(batches, input_count);
    rj_advance advance;
    rj_key key;
    RJ_TRY(rj_accumulation_take_batch(&accumulator->accumulation, batches, offset, &advance,
                                      &key.plan));
    if (advance.next.count == accumulator->accumulation.seen.count)
        return RJ_OK;
    RJ_TRY(run_into_states(accumulator, &key, data, &accumulator->batch_states, options));
    return absorb(accumulator, accumulator->batch_states, &advance);
}

rj_status rj_accumulator_merge(rj_accumulator *accumulator, const rj_accumulator *other) {
    if (!accumulator || !other)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", accumulator ? "other" : "accumulator");
    rj_advance advance;
    RJ_TRY(rj_accumulation_take_accumulation(&accumulator->accumulation, &other->accumulation,
                                             &advance));
    return other->accumulation.seen.count > 0 ? absorb(accumulator, other->states, &advance)
                                              : RJ_OK;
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
    if (index != 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "index is %zu, but the accumulator has 1 input", index);
    RJ_GIVE_OUT(&accumulator->accumulation.seen.array, input);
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
