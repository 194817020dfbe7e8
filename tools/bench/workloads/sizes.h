/* --sizes: a number for each ? of a request. Those of the input's shape come first, then those of
 * each input's strides, and then those to which a broadcast repeats the input. A ? in an operand's
 * shape takes the data's extent. */
#ifndef TOOLS_BENCH_WORKLOADS_SIZES_H
#define TOOLS_BENCH_WORKLOADS_SIZES_H

#include "common/request.h"

/* `stated` was made from `typed`. If it has no ?, `sizes` must be unset. */
bool apply_sizes(const request *stated, const input_flags *typed, const rj_list *sizes,
                 request *asked, problem *why);
/* As the flag that follows request_print's text of `stated`. */
void print_sizes(FILE *out, const request *stated, const request *asked);

#endif
