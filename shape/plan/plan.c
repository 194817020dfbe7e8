/* What follows from a plan alone: whether it needs indices, how its sides lie, its quantiles and
 * its hash. */
#include "shape/plan/plan.h"

#include "shape/op/stat.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool rj_wants_index(const rj_recipe *recipe) {
    for (int i = 0; i < recipe->output_count; i++)
        if (rj_stat_rows[recipe->stats[i]].result == RJ_RESULT_INDEX)
            return true;
    return false;
}

bool rj_mirrors_data(const rj_plan *plan, rj_operand side) {
    const rj_storage *storage = plan->recipe.storage;
    bool mirrors = !storage[side].is_packed && !storage[RJ_OPERAND_DATA].is_packed;
    for (int i = 0; mirrors && i < plan->loop_count; i++)
        mirrors = plan->loops[i].sides[side] == plan->loops[i].in &&
                  rj_unknowns_of(plan, i).sides[side] == rj_unknowns_of(plan, i).in;
    return mirrors;
}

rj_quantiles rj_plan_quantiles(const rj_plan *plan) {
    rj_quantiles quantiles = {.count = plan->recipe.output_count};
    memcpy(quantiles.at, (const char *)plan + rj_quantiles_offset(plan),
           (size_t)quantiles.count * sizeof(double));
    return quantiles;
}

void rj_plan_set_quantiles(rj_plan *plan, const rj_quantiles *quantiles) {
    char *room = (char *)plan + rj_quantiles_offset(plan);
    for (int i = 0; i < quantiles->count; i++) {
        const double q =
            quantiles->at[i] == 0 ? 0 : quantiles->at[i]; /* -0.0 would change the key */
        memcpy(room + i * sizeof q, &q, sizeof q);
    }
}

bool rj_is_median(const rj_plan *plan) {
    const rj_recipe *recipe = &plan->recipe;
    return rj_selects(recipe) && recipe->parameter_source == RJ_PARAMETER_IN_RECIPE &&
           recipe->method == RJ_METHOD_LINEAR && recipe->output_count == 1 &&
           rj_plan_quantiles(plan).at[0] == 0.5;
}

uint64_t rj_plan_hash(const rj_plan *plan, uint64_t seed) {
    /* With a seed, XXH3 first rebuilds its table for a long input. Hashing twice is quicker. */
    const uint64_t hash = XXH3_64bits(plan, rj_plan_size(plan));
    return XXH3_64bits_withSeed(&hash, sizeof hash, seed);
}
