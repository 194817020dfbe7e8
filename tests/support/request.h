/* Everything that rj_compile takes, as one value. */
#ifndef RJ_TESTS_REQUEST_H
#define RJ_TESTS_REQUEST_H

#include "redjit.h"

#include <stdio.h>

enum { MOST_SIDES = 4, MOST_INPUTS = 1 + MOST_SIDES };

/* How an input lies, beyond its tensor. The tensor's strides count elements whatever this says. */
typedef struct {
    int padding; /* bytes after each element, as in a packed record */
    bool is_unaligned;
} test_storage;

typedef struct {
    rj_op op;
    rj_tensor input;
    rj_options options;
    /* If the options are flexible, a bit for each axis whose extent or stride is left to the call.
     * A broadcast's extents are those of its output. */
    uint64_t unknown_extents;
    uint64_t unknown_strides;
    /* Masks, weights and bias. They leave the same axes to the call as the data do. */
    rj_tensor sides[MOST_SIDES];
    int side_count;
    test_storage storage[MOST_INPUTS];
} test_request;

/* A reduction with no statistic yet, of a scalar. */
test_request request_of(rj_dtype dtype);
/* With RJ_UNKNOWN wherever it leaves something to the call. */
test_request request_to_compile(const test_request *request);
/* The data and the sides, as the library takes them. */
typedef struct {
    rj_tensor at[MOST_INPUTS];
    size_t count;
} test_inputs;

test_inputs request_inputs(const test_request *request);
/* The strides that a call of its flexible kernel states. */
rj_list request_call_strides(const test_request *request);
/* The shape that a call of its flexible kernel states. */
const rj_list *request_call_shape(const test_request *request);
void list_append(rj_list *list, int64_t value);
/* As jit-dump's arguments. What has no flag follows a '#'. */
void request_print(const test_request *request, FILE *out);

#endif
