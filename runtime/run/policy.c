/* A twin for a request that keeps coming, and otherwise a kernel that many shapes share. */
#include "runtime/run/policy.h"

#include "runtime/cache/context.h"
#include "runtime/code/stock.h"
#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/select/network.h"
#include "shape/schedule/variants.h"

/* A stock kernel if there is one. Otherwise the same flexible kernel, with only the variants that
 * the call needs, so that it compiles about as fast as an exact one. Gives false if the nest is too
 * deep for either. */
static bool find_shared(const rj_key *exact, rj_key *shared, rj_binding *binding) {
    const rj_plan *plan = &exact->plan;
    if (!rj_generalise(plan, &shared->plan, binding))
        return false;
    shared->model_tuning = NULL;
    binding->most_streams = exact->target->tuning->run_streams;
    binding->bypass_bytes = exact->target->tuning->bypass_bytes;
    const rj_target *stocked = exact->target->is_host ? rj_stock_target_for(&shared->plan) : NULL;
    if (stocked) {
        rj_key_set_target(shared, stocked);
        if (rj_stock_find(shared))
            return true;
    }
    if (plan->outputs > 0 && (plan->count > 0 || rj_is_elementwise(&plan->recipe)))
        rj_want_variants_for(binding->shape, exact->target->tuning, &shared->plan);
    rj_key_set_target(shared, exact->target);
    return true;
}

/* A twin may save one part in so many of a call's time. It saves the most where the runs of memory,
 * or the slices, are short, down columns, and with masks or weights. Elsewhere NumPy is nearly as
 * fast as we are, so an early compile would show. */
static int twin_gains_one_in(const rj_plan *plan) {
    enum { SHORT_RUN_BYTES = 256, LONG_RUN_BYTES = 64 << 10, FEW_ROWS = 48 };
    const rj_loop *inner = &plan->loops[0];
    const int64_t run_bytes = inner->extent * rj_dtypes[plan->recipe.dtype].bytes;
    if (inner->in != 1 || run_bytes < SHORT_RUN_BYTES)
        return 1;
    const bool tallies_sides =
        plan->recipe.work == RJ_WORK_REDUCE && rj_input_count(&plan->recipe) > 1;
    if (rj_walks_slices(&plan->recipe) &&
        (plan->count < FEW_ROWS || !rj_is_reduced(inner) || tallies_sides))
        return 4;
    return run_bytes < LONG_RUN_BYTES ? 8 : 32;
}

/* A normalisation takes several times as long as reading its data. A selection's twin unrolls the
 * network of a short slice, and gains little on a longer one. */
static int64_t cycles_saved(const rj_plan *plan, const rj_tuning *tuning) {
    enum { READS_TO_NORMALIZE = 6, SORTED_BYTES_PER_CYCLE = 8 };
    const rj_recipe *recipe = &plan->recipe;
    const int64_t bytes = plan->outputs * plan->count * rj_dtypes[recipe->dtype].bytes;
    if (rj_selects(recipe))
        return plan->count <= RJ_MAX_WIRES ? bytes / SORTED_BYTES_PER_CYCLE : 0;
    return bytes / tuning->bytes_per_cycle * (recipe->norm ? READS_TO_NORMALIZE : 1) /
           twin_gains_one_in(plan);
}

/* How many calls it takes for a twin to save the time of its compile, or 0 if there is no twin. It
 * also spares each call the working out of its cuts. */
static uint32_t calls_worth_a_twin(const rj_plan *plan, const rj_tuning *tuning) {
    enum { COMPILE_CYCLES = 30000000, CUTTING_CYCLES = 1000 };
    const rj_recipe *recipe = &plan->recipe;
    if (plan->loop_count == 0 || rj_is_elementwise(recipe) ||
        (rj_walks_slices(recipe) && plan->count < 2))
        return 0;
    return (uint32_t)rj_ceil_div(COMPILE_CYCLES, CUTTING_CYCLES + cycles_saved(plan, tuning));
}

rj_status rj_pick_kernel(rj_context *context, rj_key *exact, rj_wishes wishes, rj_binding *binding,
                         rj_kernel **kernel) {
    const uint32_t enough_calls = calls_worth_a_twin(&exact->plan, exact->target->tuning);
    bool wants_twin = false;
    if (enough_calls) {
        exact->plan.is_twin = true;
        rj_key_set_target(exact, exact->target);
        *kernel = rj_context_recall(context, exact, enough_calls, &wants_twin);
        if (*kernel)
            return RJ_OK;
        wants_twin |= wishes.expected_calls > enough_calls;
    }

    rj_key shared;
    if (!find_shared(exact, &shared, binding)) {
        exact->plan.is_twin = false;
        rj_key_set_target(exact, exact->target);
        return rj_context_get(context, exact, wishes.may_compile, kernel);
    }
    /* If the twin cannot be had, as where no code may be mapped, the shared kernel goes on. */
    exact->model_tuning = shared.target->tuning;
    if (wants_twin && rj_context_get(context, exact, wishes.may_compile, kernel) == RJ_OK)
        return RJ_OK;
    return rj_context_get(context, &shared, wishes.may_compile, kernel);
}
