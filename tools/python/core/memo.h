/* Remembers recent requests, so that a warm call neither infers, nor plans, nor drops the GIL. */
#ifndef REDJIT_PYTHON_MEMO_H
#define REDJIT_PYTHON_MEMO_H

#include "layout.h"

/* A request that is ready to run. Only its two counts change, under the memo's lock. */
typedef struct {
    int references;
    uint32_t calls;
    rj_kernel *kernel;
    result_layout layout;
    int set; /* of the memo */
    int key_size;
    int64_t key[];
} prepared;

typedef enum { BY_POLICY, EXACT_KERNEL } kernel_choice;

bool memo_init(void);
/* The one context of the process. */
rj_context *memo_context(void);
/* Compiles if need be, without the GIL. The caller releases the result. */
prepared *memo_prepare(const rj_op *op, const rj_tensor *inputs, int count, kernel_choice choice);
/* The same by the policy, for a result with those strides; NULL: with those of its own layout. */
prepared *memo_prepare_strided(const rj_op *op, const rj_tensor *inputs, int count,
                               const rj_list *out_strides);
/* Takes NULL. */
void prepared_release(prepared *request);
/* The kernel cache's counters, with the memo's hits among its hits. */
bool memo_cache_info(rj_cache_info *info);

#endif
