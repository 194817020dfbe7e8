/* What follows from a plan alone: whether it needs indices, how its sides lie, and its hash. */
#include "shape/plan/plan.h"

#include "shape/op/stat.h"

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

uint64_t rj_plan_hash(const rj_plan *plan, uint64_t seed) {
    /* With a seed, XXH3 first rebuilds its table for a long input. Hashing twice is quicker. */
    const uint64_t hash = XXH3_64bits(plan, rj_plan_size(plan));
    return XXH3_64bits_withSeed(&hash, sizeof hash, seed);
}
