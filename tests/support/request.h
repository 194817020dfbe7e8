/* Everything that rj_compile takes, as one value. */
#ifndef RJ_TESTS_REQUEST_H
#define RJ_TESTS_REQUEST_H

#include "redjit.h"

#include <stdio.h>

typedef struct {
    rj_op op;
    rj_tensor input;
    rj_options options;
} test_request;

/* A reduction with no statistic yet, of a scalar. */
test_request request_of(rj_dtype dtype);
void list_append(rj_list *list, int64_t value);
/* As jit-dump's arguments. What has no flag follows a '#'. */
void request_print(const test_request *request, FILE *out);

#endif
