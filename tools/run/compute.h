/* Runs a request in bounded memory. The results are cut into parts, and a part's input into pieces:
 * one piece goes through a plain kernel, and several through an accumulator. A normalisation's part
 * is always one piece. */
#ifndef TOOLS_RUN_COMPUTE_H
#define TOOLS_RUN_COMPUTE_H

#include "run/operands.h"
#include "run/writer.h"

typedef struct {
    const char *cpu;
    int64_t threads;
    int64_t piece_bytes; /* 0: the default */
} compute_options;

bool compute(const request *asked, const source *input, const operand_list *operands, writer *out,
             const compute_options *chosen, problem *why);

#endif
