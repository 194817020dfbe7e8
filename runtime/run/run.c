/* rj_kernel_run: checks a call, and hands it to the threads. */
#include "runtime/run/run.h"

#include "runtime/run/share.h"
#include "shape/base/dtype.h"
#include "shape/base/sized.h"
#include "shape/plan/overlap.h"
#include "shape/target/tuning.h"

#include <inttypes.h>

static const rj_run_options defaults = {.size = sizeof defaults};

size_t rj_kernel_scratch_size(const rj_kernel *kernel) {
    const bool has_states = kernel && rj_kernel_recipe(kernel)->work != RJ_WORK_COPY;
    return has_states ? rj_scratch_size(&kernel->code) : 0;
}

static rj_status check_list(const char *noun, const void *list, size_t count, size_t expected) {
    if (count != expected)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s_count is %zu, but the kernel takes %zu", noun, count,
                       expected);
    return list ? RJ_OK : rj_fail(RJ_ERROR_ARGUMENT, "%ss is NULL", noun);
}

static rj_status check_pointer(const char *list, size_t index, const void *data, int bytes) {
    if (!data)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s[%zu] is NULL, but its array is not empty", list,
                       index);
    if ((uintptr_t)data & (uintptr_t)(bytes - 1))
        return rj_fail(RJ_ERROR_ARGUMENT, "%s[%zu] is %p, which is not aligned to %d bytes", list,
                       index, data, bytes);
    return RJ_OK;
}

/* A shared kernel has an output for each quantile that its binding brings. */
static const rj_quantiles *quantiles_in(const rj_recipe *recipe, const rj_binding *binding) {
    return rj_selects(recipe) && recipe->parameter_source == RJ_PARAMETER_IN_CALL
               ? &binding->quantiles
               : NULL;
}

static rj_status check_operands(const rj_recipe *recipe, const rj_quantiles *quantiles,
                                rj_call_size size, const void *const *inputs, size_t input_count,
                                void *const *outputs, size_t output_count) {
    RJ_TRY(check_list("input", inputs, input_count, (size_t)rj_input_count(recipe)));
    RJ_TRY(check_list("output", outputs, output_count,
                      (size_t)(quantiles ? quantiles->count : rj_output_count(recipe))));
    for (size_t i = 0; size.outputs > 0 && size.count > 0 && i < input_count; i++)
        RJ_TRY(check_pointer("inputs", i, inputs[i], 1));
    const bool has_empty_result = recipe->norm && size.count == 0;
    for (size_t i = has_empty_result; size.outputs > 0 && i < output_count; i++)
        RJ_TRY(check_pointer("outputs", i, outputs[i],
                             rj_dtypes[recipe->out_dtypes[quantiles ? 0 : i]].bytes));
    return RJ_OK;
}

static rj_status check_threads(const rj_run_options *options) {
    if (options->threads < 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "options.threads is %" PRId32 ", which is negative",
                       options->threads);
    return RJ_OK;
}

static rj_status check_scratch(const rj_run_options *options, size_t scratch_size) {
    if (options->scratch && options->scratch_size < scratch_size)
        return rj_fail(RJ_ERROR_ARGUMENT, "options.scratch_size is %zu, but the kernel needs %zu",
                       options->scratch_size, scratch_size);
    return RJ_OK;
}

static rj_status check_has_no_shape(const rj_run_options *options) {
    if (options->shape.set || options->strides.set)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "options.%s is set, but only a flexible kernel takes that with its call",
                       options->shape.set ? "shape" : "strides");
    return RJ_OK;
}

/* Gives false if every loop starts at the input's own address. */
static bool move_to_starts(const rj_recipe *recipe, const rj_binding *binding,
                           const void *const *inputs, const void **moved) {
    bool any = false;
    RJ_EACH_OPERAND(operand, recipe) {
        const int at = recipe->storage[operand].input;
        const int64_t bytes = binding->in_starts[operand] * rj_stride_bytes(recipe, operand);
        moved[at] = bytes ? (const char *)inputs[at] + bytes : inputs[at];
        any |= bytes != 0;
    }
    return any;
}

/* Takes options of today's size. */
static rj_status run_bound(const rj_kernel *kernel, const rj_binding *binding, rj_call_size size,
                           const void *const *inputs, size_t input_count, void *const *outputs,
                           size_t output_count, const rj_run_options *options) {
    const rj_recipe *recipe = rj_kernel_recipe(kernel);
    const rj_quantiles *quantiles = quantiles_in(recipe, binding);
    RJ_TRY(check_operands(recipe, quantiles, size, inputs, input_count, outputs, output_count));
    RJ_TRY(check_threads(options));
    const rj_kernel *cached = kernel->base ? kernel->base : kernel;
    rj_operands operands = {inputs,
                            outputs,
                            options->shape.at,
                            options->strides.at,
                            .most_streams = RJ_MAX_STREAMS,
                            .bypass_bytes = cached->target->tuning->bypass_bytes,
                            .quantiles = quantiles};
    const void *moved[RJ_OPERAND_END];
    if (binding && kernel->code.measure) {
        operands.shape = binding->shape;
        operands.strides = binding->strides;
        operands.most_streams = binding->most_streams;
        operands.bypass_bytes = binding->bypass_bytes;
        operands.parameter = binding->parameter;
        if (move_to_starts(recipe, binding, inputs, moved))
            operands.inputs = moved;
    }
    if (recipe->norm)
        RJ_TRY(rj_check_overlap((const rj_plan *)cached->plan, operands.shape, operands.strides,
                                operands.inputs, outputs));
    return rj_run_shared(&kernel->code, &operands, options);
}

rj_status rj_run_bound(const rj_kernel *kernel, const rj_binding *binding, rj_call_size size,
                       const void *const *inputs, void *const *outputs, size_t output_count,
                       const rj_run_options *options) {
    if (!options)
        options = &defaults;
    RJ_TAKE_IN(options);
    RJ_TRY(check_has_no_shape(options));
    const size_t input_count = (size_t)rj_input_count(rj_kernel_recipe(kernel));
    return run_bound(kernel, binding, size, inputs, input_count, outputs, output_count, options);
}

rj_status rj_kernel_run(const rj_kernel *kernel, const void *const *inputs, size_t input_count,
                        void *const *outputs, size_t output_count, const rj_run_options *options) {
    if (!kernel)
        return rj_fail(RJ_ERROR_ARGUMENT, "kernel is NULL");
    if (!options)
        options = &defaults;
    RJ_TAKE_IN(options);
    RJ_TRY(check_scratch(options, rj_kernel_scratch_size(kernel)));
    rj_call_size size = kernel->size;
    RJ_TRY(kernel->code.flexible_function ? rj_check_call((const rj_plan *)kernel->plan,
                                                          &options->shape, &options->strides, &size)
                                          : check_has_no_shape(options));
    return run_bound(kernel, kernel->binding, size, inputs, input_count, outputs, output_count,
                     options);
}
