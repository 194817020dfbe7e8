/* Seeded input on which a request's result is in range and worth checking. */
#ifndef TOOLS_BENCH_WORKLOADS_DATA_H
#define TOOLS_BENCH_WORKLOADS_DATA_H

#include "common/request.h"

/* data_kind_names has their names, and then NULL. */
typedef enum {
    DATA_NOISE,
    DATA_OFFSET,
    DATA_CONSTANT,
    DATA_ZERO,
    DATA_SORTED,
    DATA_REVERSED,
    DATA_ORGAN_PIPE,
    DATA_TWO_VALUED,
    DATA_MOSTLY_NAN
} data_kind;
extern const char *const data_kind_names[];

bool parse_data_kind(const char *text, data_kind *kind, problem *why);
/* Each fills the `bytes` that its tensor spans. A mask is 70% true, and a reduction's weights are
 * positive. */
void fill_input(const request *asked, data_kind kind, void *data, size_t bytes);
void fill_operand(const request *asked, int input, void *data, size_t bytes);

#endif
