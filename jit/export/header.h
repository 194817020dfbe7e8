/* The C header of an exported kernel. */
#ifndef RJ_JIT_EXPORT_HEADER_H
#define RJ_JIT_EXPORT_HEADER_H

#include "redjit.h"
#include "shape/target/target.h"

#include <stdio.h>

/* What a plan was made from, which a header states. No pointer is NULL. */
typedef struct {
    const rj_op *op;
    const rj_tensor *inputs;
    size_t input_count;
    const rj_options *options;
} rj_origin;

/* `scratch_size` is that of the parallel function, if the options ask for one. */
rj_status rj_header_print(const rj_origin *origin, const char *symbol, const rj_target *target,
                          size_t scratch_size, FILE *out);

#endif
