/* Shares a cache among threads. A hit takes one lock. When several threads miss on the same key,
 * one compiles and the others wait for it. */
#include "runtime/cache/context.h"

#include "jit/load/perf_map.h"
#include "runtime/cache/cache.h"
#include "runtime/cache/regulars.h"
#include "runtime/code/stock.h"
#include "runtime/process/fork.h"
#include "runtime/process/shelter.h"
#include "runtime/process/threads.h"
#include "shape/base/sized.h"

#include <stdlib.h>

enum {
    DEFAULT_MAX_KERNELS = 4096,
    DEFAULT_MAX_BYTES = 64 << 20,
    DEFAULT_MAX_FOLDER_BYTES = 128 << 20
};

struct rj_context {
    atomic_size_t references; /* the caller's, and one for each accumulator */
    rj_lock lock;
    pthread_cond_t settled; /* some compile has ended */
    rj_cache cache;
    rj_regulars regulars;
    rj_loading loading;
};

/* These work once for the process, which a fork must not cut short. Calling them here, inside the
 * fork gate, lets a cache hit make the later calls from outside it. */
static rj_status learn_host(void *unused) {
    (void)unused;
    rj_host_get();
    rj_stock_target();
    return RJ_OK;
}

static rj_status look_around(rj_context *context, const rj_context_options *options) {
    RJ_TRY(rj_shelter(learn_host, NULL));
    return rj_folder_create(options->kernel_folder,
                            options->max_folder_bytes ? options->max_folder_bytes
                                                      : DEFAULT_MAX_FOLDER_BYTES,
                            &context->loading.folder);
}

static rj_status furnish(rj_context *context, const rj_context_options *options) {
    RJ_TRY(rj_cache_init(&context->cache,
                         options->max_kernels ? options->max_kernels : DEFAULT_MAX_KERNELS,
                         options->max_bytes ? options->max_bytes : DEFAULT_MAX_BYTES));
    context->loading.writes_perf_map = rj_perf_map_is_wanted();
    rj_gate_enter();
    const rj_status status = look_around(context, options);
    rj_gate_leave();
    RJ_TRY(status);
    rj_threads_prepare();
    context->settled = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return rj_lock_init(&context->lock);
}

static void discard(rj_context *context) {
    rj_cache_destroy(&context->cache);
    free(context->loading.folder);
    free(context);
}

rj_status rj_context_create(const rj_context_options *options, rj_context **context) {
    static const rj_context_options defaults = {.size = sizeof defaults};
    if (!context)
        return rj_fail(RJ_ERROR_ARGUMENT, "context is NULL");
    *context = NULL;
    if (!options)
        options = &defaults;
    RJ_TAKE_IN(options);

    rj_context *made = calloc(1, sizeof *made);
    if (!made)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for a context");
    atomic_init(&made->references, 1);
    const rj_status status = furnish(made, options);
    if (status == RJ_OK)
        *context = made;
    else
        discard(made);
    return status;
}

rj_context *rj_context_retain(rj_context *context) {
    atomic_fetch_add_explicit(&context->references, 1, memory_order_relaxed);
    return context;
}

void rj_context_destroy(rj_context *context) {
    if (!context || atomic_fetch_sub(&context->references, 1) > 1)
        return;
    rj_lock_destroy(&context->lock);
    pthread_cond_destroy(&context->settled);
    discard(context);
}

rj_status rj_context_cache_info(rj_context *context, rj_cache_info *info) {
    if (!context)
        return rj_fail(RJ_ERROR_ARGUMENT, "context is NULL");
    pthread_mutex_lock(&context->lock.mutex);
    const rj_cache_info now = context->cache.info;
    pthread_mutex_unlock(&context->lock.mutex);
    RJ_GIVE_OUT(&now, info);
    return RJ_OK;
}

/* Called with the lock held. */
static rj_kernel *take_if_ready(rj_context *context, const rj_key *key) {
    rj_kernel *kernel = rj_cache_find(&context->cache, key);
    kernel = kernel && kernel->ready ? rj_kernel_retain(kernel) : NULL;
    context->cache.info.hits += kernel != NULL;
    return kernel;
}

rj_kernel *rj_context_recall(rj_context *context, const rj_key *key, uint32_t enough_calls,
                             bool *is_regular) {
    pthread_mutex_lock(&context->lock.mutex);
    rj_kernel *kernel = take_if_ready(context, key);
    *is_regular = !kernel && rj_count_call(&context->regulars, key->hash, enough_calls);
    pthread_mutex_unlock(&context->lock.mutex);
    return kernel;
}

/* This and the next are called with the lock held, and let it go meanwhile. */
static rj_kernel *wait_for(rj_context *context, rj_kernel *kernel) {
    rj_kernel_retain(kernel);
    while (!kernel->ready)
        pthread_cond_wait(&context->settled, &context->lock.mutex);
    context->cache.info.hits += kernel->status == RJ_OK;
    return kernel;
}

static rj_kernel *compile_anew(rj_context *context, const rj_key *key, rj_kernel_queue *evicted) {
    rj_kernel *kernel = rj_kernel_create(key);
    if (!kernel)
        return NULL;
    rj_cache_reserve(&context->cache, kernel);

    pthread_mutex_unlock(&context->lock.mutex);
    if (!rj_kernel_take_from_stock(kernel, key))
        rj_kernel_load(kernel, key, &context->loading, true);
    pthread_mutex_lock(&context->lock.mutex);

    rj_cache_count_miss(&context->cache, kernel);
    rj_cache_settle(&context->cache, kernel, evicted);
    pthread_cond_broadcast(&context->settled);
    return kernel;
}

/* Takes NULL, for a kernel that there was no memory for. */
static rj_status hand_over(rj_kernel *kernel, rj_kernel **result) {
    if (!kernel)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for a kernel");
    const rj_status status = rj_kernel_outcome(kernel);
    if (status == RJ_OK)
        *result = kernel;
    else
        rj_kernel_release(kernel);
    return status;
}

/* All of this is inside the fork gate. Otherwise a forked child could inherit a kernel that is
 * reserved for a compile, and wait for ever on a thread that the child does not have. */
static rj_status compile_or_wait(rj_context *context, const rj_key *key, rj_kernel **result) {
    rj_kernel_queue evicted = TAILQ_HEAD_INITIALIZER(evicted);
    rj_gate_enter();
    pthread_mutex_lock(&context->lock.mutex);
    rj_kernel *kernel = rj_cache_find(&context->cache, key);
    kernel = kernel ? wait_for(context, kernel) : compile_anew(context, key, &evicted);
    pthread_mutex_unlock(&context->lock.mutex);
    rj_gate_leave();
    rj_kernel_queue_release(&evicted);
    return hand_over(kernel, result);
}

/* If another thread has listed the key meanwhile, this kernel serves its caller alone. */
static void adopt(rj_context *context, const rj_key *key, rj_kernel *kernel) {
    rj_kernel_queue evicted = TAILQ_HEAD_INITIALIZER(evicted);
    pthread_mutex_lock(&context->lock.mutex);
    rj_cache_count_miss(&context->cache, kernel);
    if (!rj_cache_find(&context->cache, key)) {
        rj_cache_reserve(&context->cache, kernel);
        rj_cache_settle(&context->cache, kernel, &evicted);
    }
    pthread_mutex_unlock(&context->lock.mutex);
    rj_kernel_queue_release(&evicted);
}

/* It reserves nothing, or a thread that may compile would wait here, and share the refusal. */
static rj_status find_without_compiling(rj_context *context, const rj_key *key,
                                        rj_kernel **result) {
    if (!context->loading.folder && !rj_stock_find(key))
        return rj_kernel_not_compiled();
    rj_kernel *kernel = rj_kernel_create(key);
    if (kernel && !rj_kernel_take_from_stock(kernel, key)) {
        rj_gate_enter();
        rj_kernel_load(kernel, key, &context->loading, false);
        rj_gate_leave();
    }
    if (kernel && kernel->status == RJ_OK)
        adopt(context, key, kernel);
    return hand_over(kernel, result);
}

rj_status rj_context_get(rj_context *context, const rj_key *key, bool may_compile,
                         rj_kernel **kernel) {
    pthread_mutex_lock(&context->lock.mutex);
    *kernel = take_if_ready(context, key);
    pthread_mutex_unlock(&context->lock.mutex);
    if (*kernel)
        return RJ_OK;
    RJ_TRY(rj_target_check_runs_on(key->target, &rj_host_get()->target));
    return may_compile ? compile_or_wait(context, key, kernel)
                       : find_without_compiling(context, key, kernel);
}

rj_status rj_compile(rj_context *context, const rj_op *op, const rj_tensor *inputs,
                     size_t input_count, const rj_options *options, rj_kernel **kernel) {
    if (!kernel)
        return rj_fail(RJ_ERROR_ARGUMENT, "kernel is NULL");
    *kernel = NULL;
    if (!context)
        return rj_fail(RJ_ERROR_ARGUMENT, "context is NULL");
    RJ_TAKE_IN(op);
    RJ_TAKE_INPUTS_IN(inputs, input_count);
    if (options)
        RJ_TAKE_IN(options);

    rj_key key;
    RJ_TRY(rj_key_make(op, inputs, input_count, options, &key));
    return rj_context_get(context, &key, !options || !options->no_compile, kernel);
}
