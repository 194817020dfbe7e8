/* A kernel is code, the key that it was made for, and a count of those who hold it. */
#ifndef RJ_RUNTIME_CACHE_KERNEL_H
#define RJ_RUNTIME_CACHE_KERNEL_H

#include "runtime/code/key.h"
#include "runtime/folder/folder.h"
#include "shape/plan/call.h"
#include "shape/plan/general.h"

#include <stdatomic.h>
#include <sys/queue.h>

typedef enum { RJ_FROM_COMPILER, RJ_FROM_FOLDER, RJ_FROM_STOCK } rj_source;

struct rj_kernel {
    atomic_size_t references;
    rj_call_size size; /* unless the kernel takes a shape with each call */
    /* A prepared kernel is in no cache. It holds the policy's, and the values to run that with. */
    rj_kernel *base;
    const rj_binding *binding;

    /* Written by the one thread that compiles, and read only once `ready`. */
    rj_code code;
    rj_source source;
    rj_status status;
    char *error; /* why the compile failed, if there was memory to say it */

    /* Under the context's lock. */
    bool ready;
    LIST_ENTRY(rj_kernel) in_bucket;
    TAILQ_ENTRY(rj_kernel) by_age;

    const rj_target *target;
    uint64_t hash;
    size_t plan_size;
    _Alignas(rj_plan) unsigned char plan[]; /* without its unused loops */
};

/* How a context gets its code. */
typedef struct {
    rj_folder *folder; /* or NULL */
    bool writes_perf_map;
} rj_loading;

/* A kernel without code yet, held once; NULL if there is no memory. */
rj_kernel *rj_kernel_create(const rj_key *key);
bool rj_kernel_has_key(const rj_kernel *kernel, const rj_key *key);
/* Fills in the code if the key has a stock kernel. That needs no fork gate. */
bool rj_kernel_take_from_stock(rj_kernel *kernel, const rj_key *key);
/* Fills in the code from the folder, or else from the compiler; or the reason
 * why there is none. Call it inside the fork gate. */
void rj_kernel_load(rj_kernel *kernel, const rj_key *key, const rj_loading *how, bool may_compile);
/* Fails with RJ_ERROR_NOT_COMPILED. */
rj_status rj_kernel_not_compiled(void);
/* The compile's status, with its message set for the calling thread. */
rj_status rj_kernel_outcome(const rj_kernel *kernel);

static inline const rj_recipe *rj_kernel_recipe(const rj_kernel *kernel) {
    return (const rj_recipe *)(kernel->plan + offsetof(rj_plan, recipe));
}

#endif
