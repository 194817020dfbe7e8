/* From an object in memory to code that can run. None of this needs LLVM, or a lock. */
#ifndef RJ_JIT_LOAD_PAGES_H
#define RJ_JIT_LOAD_PAGES_H

#include "redjit_shape.h"

typedef struct {
    unsigned char *start; /* NULL: none */
    size_t size;
} rj_pages;

/* Links the object into pages of its own, which are never writable and executable at once. */
rj_status rj_pages_load(const char *object, rj_pages *pages);
void rj_pages_free(rj_pages pages);

#endif
