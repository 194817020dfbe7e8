/* Kernels by key and by age, within two bounds. It has no lock: the context's covers it. */
#ifndef RJ_RUNTIME_CACHE_CACHE_H
#define RJ_RUNTIME_CACHE_CACHE_H

#include "runtime/cache/kernel.h"

typedef LIST_HEAD(rj_bucket, rj_kernel) rj_bucket;
typedef TAILQ_HEAD(rj_kernel_queue, rj_kernel) rj_kernel_queue;

typedef struct {
    rj_bucket *buckets;     /* of ready kernels, and of those being compiled */
    size_t bucket_count;    /* a power of two */
    rj_kernel_queue by_age; /* ready kernels, least recently used first; each is held once */
    rj_cache_info info;
} rj_cache;

rj_status rj_cache_init(rj_cache *cache, size_t max_kernels, size_t max_bytes);
/* Takes a cache of all zeros too. */
void rj_cache_destroy(rj_cache *cache);

/* The key's kernel, ready or not, or NULL. Counts as a use. */
rj_kernel *rj_cache_find(rj_cache *cache, const rj_key *key);
/* Lists a kernel that is about to be compiled, so that nobody else compiles it. */
void rj_cache_reserve(rj_cache *cache, rj_kernel *kernel);
/* Counts a kernel that was not in memory, by where its code came from. */
void rj_cache_count_miss(rj_cache *cache, const rj_kernel *kernel);
/* Makes a reserved kernel ready, and keeps it if it compiled. The kernels that have to go for it
 * move to `evicted`, to be released once the lock is free. */
void rj_cache_settle(rj_cache *cache, rj_kernel *kernel, rj_kernel_queue *evicted);

void rj_kernel_queue_release(rj_kernel_queue *queue);

#endif
