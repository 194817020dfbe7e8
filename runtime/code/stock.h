/* Stock kernels are flexible kernels that the build has generated and linked in: a cache that ships
 * with the library. Using one starts no LLVM, and needs no executable memory. */
#ifndef RJ_RUNTIME_CODE_STOCK_H
#define RJ_RUNTIME_CODE_STOCK_H

#include "jit/entries/call.h"
#include "runtime/code/key.h"

typedef struct {
    uint64_t hash; /* of its key */
    rj_flexible_function function;
    rj_measure measure;
    size_t object_size;
} rj_stock_kernel;

/* The kernels for one element type on one target, by rising hash. tools/stock writes these. */
typedef struct {
    const char *target;
    rj_dtype dtype;
    size_t count;
    const rj_stock_kernel *kernels;
} rj_stock_shelf;

/* Ends with NULL. */
extern const rj_stock_shelf *const rj_stock_shelves[];

/* The widest target whose stock kernels the host can run, or NULL if there is none. */
const rj_target *rj_stock_target(void);
/* The same, or a narrower one if the host does this work faster in narrower vectors. */
const rj_target *rj_stock_target_for(const rj_plan *plan);

/* NULL if there is none, or if the host cannot run it. */
const rj_stock_kernel *rj_stock_find(const rj_key *key);

#endif
