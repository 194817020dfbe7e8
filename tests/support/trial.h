/* A request with its operands. Make it, fill it, run anything on its pointers, and check it. */
#ifndef RJ_TESTS_TRIAL_H
#define RJ_TESTS_TRIAL_H

#include "tests/support/bounds.h"
#include "tests/support/buffer.h"
#include "tests/support/data.h"
#include "tests/support/request.h"

/* Outputs hold this byte before a run, and their gaps after it. */
enum { TRIAL_UNWRITTEN = 0xa5 };

typedef struct {
    view axes;      /* its own */
    slicing slices; /* once it is broadcast to the data */
    guarded_buffer buffer;
    void *plain; /* points to the element whose indices are all 0 */
} trial_side;

typedef struct {
    test_request request;
    rj_inference inference;
    slicing slices;
    view in_view;
    view out_view;
    view stats_view; /* of a normalisation's other outputs */
    guarded_buffer in_buffer;
    guarded_buffer out_buffers[RJ_MAX_OUTPUTS];
    void *input; /* these point to the element whose indices are all 0 */
    void *outputs[RJ_MAX_OUTPUTS];
    trial_side sides[MOST_SIDES];
    guarded_buffer copies[MOST_INPUTS];     /* as in stored.h */
    const void *inputs[MOST_INPUTS];        /* what a kernel reads, as of the last trial_place */
    rj_flexible_function flexible_function; /* runs in the place of a NULL function */
    /* trial_place then copies the data into the result, and has the kernel read them there. */
    bool is_in_place;
    const char *data_name;
    uint64_t data_seed;
    char failure[768]; /* why the last call gave false */
} trial;

/* The input starts as zeros. Needs trial_free even if the request is refused. */
bool trial_make(trial *t, const test_request *request);
void trial_free(trial *t);
/* Gaps in the input get a value that would spoil a result. */
void trial_fill(trial *t, data_kind kind, uint64_t seed);
/* Moves every operand to `inset` elements, at most 64, from a guard page, and wipes the outputs. */
void trial_place(trial *t, guard_side side, int inset);
const view *trial_output_view(const trial *t, int output);
/* Whether the result has the element size and the strides of the data. */
bool trial_may_work_in_place(const trial *t);
/* A hash of the outputs' bits. A normalisation's NaNs all count as one. */
uint64_t trial_digest(const trial *t);
/* Sets `failure`, and gives false. */
bool trial_fail(trial *t, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The request, the data and the failure. */
void trial_print(const trial *t, FILE *out);

#endif
