/* Shares a cache among threads. A hit takes one lock. When several threads miss on the same key,
 * one compiles and the others wait for it. */
#include "runtime/context.h"

#include "runtime/cache.h"
#include "runtime/fork.h"
#include "runtime/threads.h"
#include "shape/base/sized.h"

#include <stdlib.h>

enum { DEFAULT_MAX_KERNELS = 4096, DEFAULT_MAX_BYTES = 64 << 20 };

struct rj_context {
    atomic_size_t references; /* the caller's, and one for each accumulator */
    rj_lock lock;
    pthread_cond_t settled; /* some compile has ended */
    rj_cache cache;
    rj_shared_linker *linker;
};

static rj_status furnish(rj_context *context, const rj_context_options *options) {
    RJ_TRY(rj_cache_init(&context->cache,
                         options->max_kernels ? options->max_kernels : DEFAULT_MAX_KERNELS,
                         options->max_bytes ? options->max_bytes : DEFAULT_MAX_BYTES));
    RJ_TRY(rj_shared_linker_create(&context->linker));
    rj_threads_prepare();
    context->settled = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return rj_lock_init(&context->lock);
}

static void discard(rj_context *context) {
    rj_cache_destroy(&context->cache);
    rj_shared_linker_release(context->linker);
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

static rj_kernel *take_if_ready(rj_context *context, const rj_key *key) {
    pthread_mutex_lock(&context->lock.mutex);
    rj_kernel *kernel = rj_cache_find(&context->cache, key);
    kernel = kernel && kernel->ready ? rj_kernel_retain(kernel) : NULL;
    context->cache.info.hits += kernel != NULL;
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
    rj_kernel *kernel = rj_kernel_create(key, context->linker);
    if (!kernel)
        return NULL;
    rj_cache_reserve(&context->cache, kernel);

    pthread_mutex_unlock(&context->lock.mutex);
    rj_kernel_compile(kernel, key);
    pthread_mutex_lock(&context->lock.mutex);

    rj_cache_settle(&context->cache, kernel, evicted);
    pthread_cond_broadcast(&context->settled);
    return kernel;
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

    if (!kernel)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for a kernel");
    const rj_status status = rj_kernel_outcome(kernel);
    if (status == RJ_OK)
        *result = kernel;
    else
        rj_kernel_release(kernel);
    return status;
}

rj_status rj_context_get(rj_context *context, const rj_key *key, rj_kernel **kernel) {
    *kernel = take_if_ready(context, key);
    return *kernel ? RJ_OK : compile_or_wait(context, key, kernel);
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
    return rj_context_get(context, &key, kernel);
}
