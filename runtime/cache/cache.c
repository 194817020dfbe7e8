/* A hash table of kernels, which evicts the one that was used least recently. */
#include "runtime/cache/cache.h"

#include "shape/base/error.h"

#include <stdlib.h>

/* A process runs out of memory mappings before it has this many kernels. */
enum { MAX_BUCKETS = 1 << 16 };

rj_status rj_cache_init(rj_cache *cache, size_t max_kernels, size_t max_bytes) {
    cache->info = RJ_SIZED(rj_cache_info, .max_kernels = max_kernels, .max_bytes = max_bytes);
    TAILQ_INIT(&cache->by_age);
    cache->bucket_count = 1;
    while (cache->bucket_count < max_kernels && cache->bucket_count < MAX_BUCKETS)
        cache->bucket_count *= 2;
    cache->buckets = calloc(cache->bucket_count, sizeof *cache->buckets);
    return cache->buckets ? RJ_OK : rj_fail(RJ_ERROR_MEMORY, "no memory for a cache");
}

void rj_cache_destroy(rj_cache *cache) {
    rj_kernel_queue_release(&cache->by_age);
    free(cache->buckets);
}

static rj_bucket *bucket_of(const rj_cache *cache, uint64_t hash) {
    return &cache->buckets[hash & (cache->bucket_count - 1)];
}

rj_kernel *rj_cache_find(rj_cache *cache, const rj_key *key) {
    rj_kernel *kernel = LIST_FIRST(bucket_of(cache, key->hash));
    while (kernel && !rj_kernel_has_key(kernel, key))
        kernel = LIST_NEXT(kernel, in_bucket);
    if (kernel && kernel->ready) {
        TAILQ_REMOVE(&cache->by_age, kernel, by_age);
        TAILQ_INSERT_TAIL(&cache->by_age, kernel, by_age);
    }
    return kernel;
}

void rj_cache_reserve(rj_cache *cache, rj_kernel *kernel) {
    LIST_INSERT_HEAD(bucket_of(cache, kernel->hash), kernel, in_bucket);
}

void rj_cache_count_miss(rj_cache *cache, const rj_kernel *kernel) {
    cache->info.misses++;
    cache->info.compiles += kernel->source == RJ_FROM_COMPILER;
    cache->info.folder_loads += kernel->source == RJ_FROM_FOLDER;
    cache->info.stock_hits += kernel->source == RJ_FROM_STOCK;
}

static void evict(rj_cache *cache, rj_kernel *kernel, rj_kernel_queue *evicted) {
    LIST_REMOVE(kernel, in_bucket);
    TAILQ_REMOVE(&cache->by_age, kernel, by_age);
    TAILQ_INSERT_TAIL(evicted, kernel, by_age);
    cache->info.kernels--;
    cache->info.bytes -= kernel->code.pages.size;
    cache->info.evictions++;
}

void rj_cache_settle(rj_cache *cache, rj_kernel *kernel, rj_kernel_queue *evicted) {
    rj_cache_info *info = &cache->info;
    kernel->ready = true;
    if (kernel->status != RJ_OK) {
        LIST_REMOVE(kernel, in_bucket);
        return;
    }
    rj_kernel_retain(kernel);
    TAILQ_INSERT_TAIL(&cache->by_age, kernel, by_age);
    info->kernels++;
    info->bytes += kernel->code.pages.size;

    if (kernel->code.pages.size > info->max_bytes) /* emptying the cache would not make room */
        evict(cache, kernel, evicted);
    while (info->kernels > info->max_kernels || info->bytes > info->max_bytes)
        evict(cache, TAILQ_FIRST(&cache->by_age), evicted);
}

void rj_kernel_queue_release(rj_kernel_queue *queue) {
    while (!TAILQ_EMPTY(queue)) {
        rj_kernel *kernel = TAILQ_FIRST(queue);
        TAILQ_REMOVE(queue, kernel, by_age);
        rj_kernel_release(kernel);
    }
}
