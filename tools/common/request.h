/* The one way in which the tools state a request: an op's word or text, and flags. */
#ifndef TOOLS_COMMON_REQUEST_H
#define TOOLS_COMMON_REQUEST_H

#include "common/arguments.h"

/* What was typed. All zeros: nothing. */
typedef struct {
    const char *dialect;
    rj_list axes;
    bool keepdims;
    rj_real correction;
    rj_dtype out_dtype;
    rj_dtype index_dtype;
    bool skip_nan;
    bool last_index;
    rj_list multiples;
    rj_dtype dtype;
    rj_list shape;
    rj_list strides;
    uint64_t unknown_extents; /* a bit for each ? */
    uint64_t unknown_strides;
    const char *layout;
    int64_t offset;
} request_flags;

typedef struct {
    rj_op op;
    rj_tensor input;
    int64_t offset; /* elements from a page's start to the input's lowest element */
    rj_inference result;
    bool is_flexible; /* the input or the op has an RJ_UNKNOWN */
} request;

void add_op_flags(command_line *line, request_flags *typed);
/* For the tools whose input is described, not read from a file. */
void add_input_flags(command_line *line, request_flags *typed);
void add_cpu_flag(command_line *line, const char **cpu);
void add_candidate_flag(command_line *line, int64_t *candidate);
void add_threads_flag(command_line *line, int64_t *threads, const char *help);

/* Flags add to, and win over, what the word says. The library has accepted the request made. */
bool request_make(const char *word, const request_flags *typed, request *made, problem *why);
/* The same, but the input and a broadcast's shape may hold ?. */
bool request_make_open(const char *word, const request_flags *typed, request *made, problem *why);
/* Fills in the result, from the op and the input. */
bool request_infer(request *made, problem *why);
/* The input that the flags describe. */
bool request_make_input(const request_flags *typed, rj_tensor *input, problem *why);
/* As arguments that request_make_open turns into the same request. */
void request_print(FILE *out, const request *shown);

bool request_has(const request *asked, rj_stat stat);
/* Whether the request is a reduction, and this axis of its input is reduced. */
bool request_reduces(const request *asked, int axis);
/* A statistic's name, or the kind's, such as "tile". */
const char *request_output_name(const request *asked, int output);

#endif
