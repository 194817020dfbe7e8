/* What the fuzz targets share. */
#ifndef RJ_TESTS_FUZZ_H
#define RJ_TESTS_FUZZ_H

#include "redjit_shape.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, it holds in every kind of build. */
#define REQUIRE(property) ((property) ? (void)0 : broken(__FILE__, __LINE__, #property))

static inline _Noreturn void broken(const char *file, int line, const char *property) {
    fprintf(stderr, "%s:%d: broken property: %s\n", file, line, property);
    abort();
}

/* A copy that ends with a 0 byte. The caller frees it. */
static inline char *text_of(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    REQUIRE(text);
    return memcpy(text, data, size);
}

static inline bool same_list(const rj_list *a, const rj_list *b) {
    return a->set == b->set && a->count == b->count &&
           memcmp(a->at, b->at, (size_t)a->count * sizeof a->at[0]) == 0;
}

static inline bool same_op(const rj_op *a, const rj_op *b) {
    return rj_op_equal(a, b) && rj_op_hash(a) == rj_op_hash(b) && strcmp(a->label, b->label) == 0;
}

static inline bool same_tensor(const rj_tensor *a, const rj_tensor *b) {
    return a->dtype == b->dtype && same_list(&a->shape, &b->shape) &&
           same_list(&a->strides, &b->strides);
}

#endif
