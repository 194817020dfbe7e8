/* A request's inputs as flags describe them: the data, and any mask, weights and bias. */
#ifndef TOOLS_COMMON_INPUTS_H
#define TOOLS_COMMON_INPUTS_H

#include "common/arguments.h"

enum { MAX_INPUTS = 4 };

typedef struct {
    rj_dtype dtype;
    rj_list shape; /* unset: there is no such operand */
    rj_list strides;
    uint64_t unknown_extents; /* a bit for each ? */
    uint64_t unknown_strides;
} array_flags;

/* What was typed. All zeros: nothing. */
typedef struct {
    array_flags data;
    array_flags mask;
    array_flags weights;
    array_flags bias;
    const char *layout;
    int64_t offset;
    bool byte_swapped;
} input_flags;

/* For the tools whose inputs are described, not read from files. */
void add_input_flags(command_line *line, input_flags *typed);
/* The flag that gives an operand's shape, without its hyphens. */
const char *operand_flag(rj_tensor_role role);
bool leaves_unknowns(const input_flags *typed);
/* In the order that the kernel takes them: the data, the mask, the weights, the bias. */
bool make_inputs(const input_flags *typed, rj_tensor inputs[MAX_INPUTS], int *count, problem *why);

#endif
