/* The one way in which the tools state a request: an op's word or text, and flags. */
#ifndef TOOLS_COMMON_REQUEST_H
#define TOOLS_COMMON_REQUEST_H

#include "common/inputs.h"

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
    rj_number initial;
    rj_real eps;
    rj_real scale;
    rj_real p;
    bool with_stats;
    rj_quantiles q;
    const char *method;
    const char *time_type; /* that of jit-run's files */
    input_flags inputs;
    rj_list out_strides;
    bool in_place;
} request_flags;

typedef struct {
    rj_op op;
    union {
        rj_tensor inputs[MAX_INPUTS];
        rj_tensor input; /* the first of them, which holds the data */
    };
    int input_count;
    int64_t offset; /* elements from a page's start to the input's lowest element */
    rj_inference result;
    rj_list out_strides; /* of a normalisation's result; unset: dense in C order */
    bool in_place;
    bool is_flexible; /* an input or the op has an RJ_UNKNOWN */
} request;

void add_op_flags(command_line *line, request_flags *typed);
/* Where a normalisation's result lies. */
void add_result_flags(command_line *line, request_flags *typed);
void add_cpu_flag(command_line *line, const char **cpu);
void add_candidate_flag(command_line *line, int64_t *candidate);
void add_threads_flag(command_line *line, int64_t *threads, const char *help);

/* Flags add to, and win over, what the word says. The library has accepted the request made. */
bool request_make(const char *word, const request_flags *typed, request *made, problem *why);
/* The same, but the inputs and a broadcast's shape may hold ?. */
bool request_make_open(const char *word, const request_flags *typed, request *made, problem *why);
/* Fills in the result, from the op and the inputs. */
bool request_infer(request *made, problem *why);
/* Puts the result in the place of the data. A refusal leaves the request as it was. */
bool request_set_in_place(request *made, problem *why);

/* The position among the inputs of the operand with this role, or 0 if there is none. */
int request_operand(const request *asked, rj_tensor_role role);
/* Whether the op is a tile or a broadcast. */
bool request_copies(const request *asked);
bool request_normalises(const request *asked);
bool request_selects(const request *asked);    /* a median or quantiles */
bool request_is_softmax(const request *asked); /* or log_softmax */
bool request_has(const request *asked, rj_stat stat);
/* Whether the op's slices span this axis of the input. */
bool request_reduces(const request *asked, int axis);
rj_tensor request_output(const request *asked, int output);

typedef struct {
    char text[48];
} output_name;

/* A statistic's name, or the kind's, such as "tile" or "quantile_0.25". */
output_name request_output_name(const request *asked, int output);

#endif
