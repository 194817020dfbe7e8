/* The elements that one output is made from, and a walk over them. */
#ifndef TOOLS_BENCH_CHECK_SLICE_H
#define TOOLS_BENCH_CHECK_SLICE_H

#include "common/request.h"

/* A slice lies in each input, and in a normalisation's result. */
enum { IN_RESULT = MAX_INPUTS, MAX_ARRAYS };

/* Its shape holds the reduced axes alone. */
typedef struct {
    rj_list shape;
    const void *const *data; /* of the inputs */
    int64_t starts[MAX_ARRAYS];
    rj_list strides[MAX_ARRAYS];
} slice;

/* `at` has an element's place in each array. */
double slice_load(const request *asked, const slice *part, const int64_t *at, int input);

enum { BLOCK = 256 };

/* Elements that are used: neither masked out nor NaN. */
typedef struct {
    int count;
    double values[BLOCK];
    double weights[BLOCK];
    int64_t indices[BLOCK];
} block;

typedef void visitor(void *user, const block *next);

/* Goes through the slice in C order. */
void slice_visit(const request *asked, const slice *part, visitor *take, void *user);

#endif
