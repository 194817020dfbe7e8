/* Picks the host's shelves, and searches them. */
#include "runtime/stock.h"

#include "jit/llvm/host.h"
#include "shape/base/dtype.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const rj_target *stock_target;
static const rj_stock_shelf *shelves[RJ_DTYPE_END];

static const char *best_level(const rj_host *host) {
    const int level = rj_x86_level(host->features);
    /* A core that pairs 32-byte units gains little from AVX-512, and loses when it widens floats.
     */
    if (level == 4 && !host->target.tuning->for_widening)
        return "x86-64-v4";
    return level >= 3 ? "x86-64-v3" : "";
}

static void open_shelves(void) {
    const char *level = best_level(rj_host_get());
    for (const rj_stock_shelf *const *shelf = rj_stock_shelves; *shelf; shelf++)
        if (strcmp((*shelf)->target, level) == 0 && rj_target_find(level, &stock_target) == RJ_OK)
            shelves[(*shelf)->dtype] = *shelf;
}

const rj_target *rj_stock_target(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_shelves);
    return stock_target;
}

static int compare_hashes(const void *hash, const void *kernel) {
    const uint64_t wanted = *(const uint64_t *)hash;
    const uint64_t own = ((const rj_stock_kernel *)kernel)->hash;
    return (wanted > own) - (wanted < own);
}

const rj_stock_kernel *rj_stock_find(const rj_key *key) {
    if (!key->plan.is_flexible || key->target != rj_stock_target())
        return NULL;
    const rj_stock_shelf *shelf = shelves[key->plan.recipe.dtype];
    return shelf ? bsearch(&key->hash, shelf->kernels, shelf->count, sizeof *shelf->kernels,
                           compare_hashes)
                 : NULL;
}
