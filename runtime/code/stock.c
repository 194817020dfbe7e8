/* Picks the host's shelves, and searches them. */
#include "runtime/code/stock.h"

#include "jit/llvm/host.h"
#include "shape/base/dtype.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LOWEST_LEVEL = 3, LEVELS = 2 };

/* Of the levels that the host can run, and that the build has. */
static const rj_target *targets[LEVELS];
static const rj_stock_shelf *shelves[LEVELS][RJ_DTYPE_END];

static void open_shelves(void) {
    static const char *const names[LEVELS] = {"x86-64-v3", "x86-64-v4"};
    const int levels = rj_x86_level(rj_host_get()->features) - LOWEST_LEVEL + 1;
    for (int level = 0; level < levels; level++)
        for (const rj_stock_shelf *const *shelf = rj_stock_shelves; *shelf; shelf++)
            if (strcmp((*shelf)->target, names[level]) == 0 &&
                rj_target_find(names[level], &targets[level]) == RJ_OK)
                shelves[level][(*shelf)->dtype] = *shelf;
}

const rj_target *rj_stock_target(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_shelves);
    return targets[1] ? targets[1] : targets[0];
}

/* A core that splits wide vectors in two gains nothing from them on floats, and loses by the
 * prefetches that the widest shelves have for faster cores. */
const rj_target *rj_stock_target_for(const rj_plan *plan) {
    const rj_target *widest = rj_stock_target();
    const bool prefers_narrower =
        rj_host_get()->target.tuning->for_widening && rj_dtypes[plan->recipe.dtype].is_float;
    return prefers_narrower ? targets[0] : widest;
}

static int compare_hashes(const void *hash, const void *kernel) {
    const uint64_t wanted = *(const uint64_t *)hash;
    const uint64_t own = ((const rj_stock_kernel *)kernel)->hash;
    return (wanted > own) - (wanted < own);
}

const rj_stock_kernel *rj_stock_find(const rj_key *key) {
    if (!key->plan.is_flexible || !rj_stock_target() ||
        (key->target != targets[0] && key->target != targets[1]))
        return NULL;
    const rj_stock_shelf *shelf = shelves[key->target == targets[1]][key->plan.recipe.dtype];
    return shelf ? bsearch(&key->hash, shelf->kernels, shelf->count, sizeof *shelf->kernels,
                           compare_hashes)
                 : NULL;
}
