/* Runs a kernel on threads. The code fixes the order of the additions; the thread count decides
 * only who computes which piece, so it cannot change a bit of the result. */
#ifndef RJ_RUNTIME_RUN_SHARE_H
#define RJ_RUNTIME_RUN_SHARE_H

#include "jit/jit.h"

/* The arguments of a kernel's function. All but the first two are for a flexible kernel. */
typedef struct {
    const void *const *inputs;
    void *const *outputs;
    const int64_t *shape;
    const int64_t *strides;
    int most_streams; /* these as in rj_call */
    int bypass_bytes;
    rj_parameter parameter;
    const rj_quantiles *quantiles; /* or NULL */
} rj_operands;

/* With which rj_run_shared allocates nothing. */
size_t rj_scratch_size(const rj_code *code);

/* `options` may be NULL. */
bool rj_run_needs_spare_stack(const rj_run_options *options);

/* Checks nothing. It allocates if the scratch of `options` is missing, or too small. */
rj_status rj_run_shared(const rj_code *code, const rj_operands *operands,
                        const rj_run_options *options);

#endif
