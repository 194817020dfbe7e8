/* A stock kernel if there is one. Otherwise the same flexible kernel, with only the variants that
 * the call needs, so that it compiles about as fast as an exact one. */
#include "runtime/run/policy.h"

#include "runtime/code/stock.h"
#include "shape/schedule/variants.h"

void rj_apply_policy(rj_key *key, rj_binding *binding) {
    const rj_target *asked = key->target;
    const bool has_elements =
        key->plan.outputs > 0 && (key->plan.count > 0 || rj_is_elementwise(&key->plan.recipe));
    rj_plan general;
    if (!rj_generalise(&key->plan, &general, binding)) {
        rj_key_set_target(key, asked);
        return;
    }
    key->plan = general;
    const rj_target *stocked = asked->is_host ? rj_stock_target_for(&general) : NULL;
    if (stocked) {
        rj_key_set_target(key, stocked);
        if (rj_stock_find(key))
            return;
    }
    if (has_elements)
        rj_want_variants_for(binding->shape, asked->tuning, &key->plan);
    rj_key_set_target(key, asked);
}
