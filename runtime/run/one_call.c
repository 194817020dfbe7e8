/* rj_run and rj_prepare. */
#include "runtime/run/one_call.h"

#include "runtime/cache/context.h"
#include "runtime/run/policy.h"
#include "runtime/run/run.h"
#include "shape/base/sized.h"

#include <stdlib.h>

static rj_status run(rj_context *context, rj_key *key, rj_wishes wishes, const void *const *inputs,
                     void *const *outputs, size_t output_count, const rj_run_options *options) {
    const rj_call_size size = {key->plan.outputs, key->plan.count};
    rj_binding binding;
    rj_kernel *kernel = NULL;
    RJ_TRY(rj_pick_kernel(context, key, wishes, &binding, &kernel));
    const rj_status status =
        rj_run_bound(kernel, &binding, size, inputs, outputs, output_count, options);
    rj_kernel_release(kernel);
    return status;
}

rj_status rj_run_plan(rj_context *context, rj_key *key, const void *const *inputs,
                      void *const *outputs, size_t output_count, const rj_run_options *options) {
    return run(context, key, (rj_wishes){.may_compile = true}, inputs, outputs, output_count,
               options);
}

static rj_status plan_request(const rj_context *context, const rj_op *op, const rj_tensor *inputs,
                              size_t input_count, const rj_options *options, rj_key *key,
                              rj_wishes *wishes) {
    if (!context)
        return rj_fail(RJ_ERROR_ARGUMENT, "context is NULL");
    RJ_TAKE_IN(op);
    RJ_TAKE_INPUTS_IN(inputs, input_count);
    if (options)
        RJ_TAKE_IN(options);
    if (options && (options->flexible || options->candidate))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "options.%s is set, but this call picks its kernel by itself",
                       options->flexible ? "flexible" : "candidate");
    *wishes = (rj_wishes){!options || !options->no_compile, options ? options->expected_calls : 0};
    return rj_key_plan(op, inputs, input_count, options, key);
}

rj_status rj_run(rj_context *context, const rj_op *op, const rj_tensor *inputs,
                 const void *const *data, size_t input_count, void *const *outputs,
                 size_t output_count, const rj_options *options,
                 const rj_run_options *run_options) {
    rj_key key;
    rj_wishes wishes;
    RJ_TRY(plan_request(context, op, inputs, input_count, options, &key, &wishes));
    if (!data)
        return rj_fail(RJ_ERROR_ARGUMENT, "data is NULL");
    /* A constant can only be the second input, and the kernel does not take it. */
    const size_t constants = input_count - (size_t)rj_input_count(&key.plan.recipe);
    const void *read[RJ_OPERAND_END] = {data[0]};
    for (size_t i = 1; i + constants < input_count; i++)
        read[i] = data[i + constants];
    return run(context, &key, wishes, read, outputs, output_count, run_options);
}

/* A prepared kernel has no plan but its recipe, and its binding comes after that. */
typedef struct {
    rj_recipe recipe;
    rj_binding binding;
} prepared_tail;

static rj_kernel *bind(rj_kernel *base, const rj_binding *binding, rj_call_size size) {
    rj_kernel *kernel = calloc(1, sizeof *kernel + sizeof(prepared_tail));
    if (!kernel)
        return NULL;
    prepared_tail *tail = (prepared_tail *)kernel->plan;
    *tail = (prepared_tail){*rj_kernel_recipe(base), *binding};
    atomic_init(&kernel->references, 1);
    kernel->size = size;
    kernel->base = rj_kernel_retain(base);
    kernel->binding = &tail->binding;
    kernel->code = base->code;
    kernel->code.flexible_function = NULL;
    kernel->hash = base->hash;
    return kernel;
}

rj_status rj_prepare(rj_context *context, const rj_op *op, const rj_tensor *inputs,
                     size_t input_count, const rj_options *options, rj_kernel **kernel) {
    if (!kernel)
        return rj_fail(RJ_ERROR_ARGUMENT, "kernel is NULL");
    *kernel = NULL;
    rj_key key;
    rj_wishes wishes;
    RJ_TRY(plan_request(context, op, inputs, input_count, options, &key, &wishes));
    const rj_call_size size = {key.plan.outputs, key.plan.count};
    rj_binding binding = {0};
    rj_kernel *base = NULL;
    RJ_TRY(rj_pick_kernel(context, &key, wishes, &binding, &base));
    *kernel = bind(base, &binding, size);
    rj_kernel_release(base);
    return *kernel ? RJ_OK : rj_fail(RJ_ERROR_MEMORY, "no memory for a kernel");
}
