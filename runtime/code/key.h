/* What the cache finds a kernel by: its plan and its CPU. */
#ifndef RJ_RUNTIME_CODE_KEY_H
#define RJ_RUNTIME_CODE_KEY_H

#include "redjit.h"
#include "shape/plan/plan.h"
#include "shape/target/target.h"

/* A checked request. Equal keys get the same kernel. */
typedef struct {
    const rj_target *target;
    uint64_t hash;
    const rj_tuning *model_tuning; /* to compile a twin with; it follows from the rest */
    rj_plan plan;
} rj_key;

/* The structs have come through shape/base/sized.h. `options` may be NULL. */
rj_status rj_key_make(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                      const rj_options *options, rj_key *key);
/* The same, but for the hash. */
rj_status rj_key_plan(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                      const rj_options *options, rj_key *key);
/* Completes a key that has its plan. */
void rj_key_set_target(rj_key *key, const rj_target *target);

#endif
