/* What the host sends to the runner: a job, and then the pages of each of its buffers. The runner
 * answers with the pages of each output. Both sides are little-endian, with the same layout. */
#ifndef RJ_TESTS_JOB_H
#define RJ_TESTS_JOB_H

#include "redjit_shape.h"

#define JOB_SYMBOL "kernel"

typedef struct {
    char library[256]; /* it stays loaded until a job names another */
    int64_t is_flexible;
    int64_t shape[RJ_MAX_RANK];
    int64_t strides[RJ_MAX_RANK];
    int64_t buffer_count;
    struct {
        uint64_t size;             /* whole pages */
        int64_t start;             /* of the element whose indices are all 0 */
    } buffers[1 + RJ_MAX_OUTPUTS]; /* the input first */
} job;

#endif
