/* Plans a request, and hashes the plan with its CPU. */
#include "runtime/code/key.h"

#include "jit/jit.h"
#include "runtime/process/float_mode.h"
#include "shape/base/error.h"
#include "shape/plan/exact.h"
#include "shape/plan/flexible.h"

rj_status rj_key_plan(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                      const rj_options *options, rj_key *key) {
    const rj_list *out_strides = options ? &options->out_strides : NULL;
    /* Planning compares the op's reals, which a caller's mode could flush to zero or trap on. */
    const rj_float_mode callers = rj_float_mode_swap(RJ_DEFAULT_FLOAT_MODE);
    const rj_status status = (options && options->flexible ? rj_flexible_plan_make : rj_plan_make)(
        op, inputs, input_count, out_strides, &key->plan);
    rj_float_mode_swap(callers);
    RJ_TRY(status);
    key->plan.candidate = options ? options->candidate : 0;
    if (key->plan.candidate && options->flexible)
        return rj_fail(RJ_ERROR_ARGUMENT, "options.candidate is set, but the kernel is flexible");
    key->model_tuning = NULL;
    return rj_jit_target(options ? options->cpu : NULL, &key->target);
}

rj_status rj_key_make(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                      const rj_options *options, rj_key *key) {
    RJ_TRY(rj_key_plan(op, inputs, input_count, options, key));
    rj_key_set_target(key, key->target);
    return RJ_OK;
}

void rj_key_set_target(rj_key *key, const rj_target *target) {
    key->target = target;
    key->hash = rj_plan_hash(&key->plan, target->seed);
}
