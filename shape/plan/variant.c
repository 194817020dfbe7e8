/* Picks typical values for the unknowns, and bounds the length of a slice. */
#include "shape/plan/variant.h"

#include "shape/base/arith.h"

/* More than any panel has lanes, and odd, so that the cost model sees tails and unaligned rows. */
enum { TYPICAL = 4099 };

int rj_first_unknown_loop(const rj_plan *plan, bool reduced) {
    for (int i = 0; i < plan->loop_count; i++)
        if (plan->flexible.loops[i].extent && rj_is_reduced(&plan->loops[i]) == reduced)
            return i;
    return -1;
}

static void count_elements(const rj_plan *plan, rj_variant *variant) {
    rj_plan *typical = &variant->typical;
    typical->outputs = plan->outputs > 0;
    typical->count = plan->count > 0;
    for (int i = 0; i < plan->loop_count; i++)
        if (!rj_is_reduced(&plan->loops[i]))
            typical->outputs *= typical->loops[i].extent;
        else if (__builtin_mul_overflow(typical->count, variant->most[i], &typical->count))
            typical->count = RJ_MAX_ELEMENTS;
    typical->count = rj_min(typical->count, RJ_MAX_ELEMENTS);
}

void rj_variant_of_all(const rj_plan *plan, rj_variant *variant) {
    *variant = (rj_variant){.typical = *plan};
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop_unknowns *unknowns = &plan->flexible.loops[i];
        rj_loop *loop = &variant->typical.loops[i];
        variant->least[i] = loop->extent;
        variant->most[i] = unknowns->extent ? RJ_MAX_ELEMENTS : loop->extent;
        /* A panel ends at the first unknown loop of each sort, so the others need only be there. */
        if (unknowns->extent)
            loop->extent = i == rj_first_unknown_loop(plan, rj_is_reduced(loop))
                               ? rj_max(loop->extent + 1, TYPICAL)
                               : loop->extent + 1;
        loop->in = unknowns->in ? TYPICAL : loop->in;
        RJ_EACH_SIDE(side, &plan->recipe)
            loop->sides[side] = unknowns->sides[side] ? TYPICAL : loop->sides[side];
        loop->out = unknowns->out ? TYPICAL : loop->out;
    }
    count_elements(plan, variant);
}

/* A bounded range has its typical extent a little above its least. */
void rj_variant_narrow(const rj_plan *plan, int loop, int64_t least, int64_t most,
                       rj_variant *variant) {
    enum { FEW = 5 };
    const int64_t above = plan->recipe.norm ? 2 * least + least / 4 : 12 * least;
    variant->least[loop] = least;
    variant->most[loop] = most;
    variant->typical.loops[loop].extent =
        most == RJ_MAX_ELEMENTS ? TYPICAL : rj_max(rj_min(most, above), FEW) | 1;
    count_elements(plan, variant);
}
