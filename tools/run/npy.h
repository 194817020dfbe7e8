/* NumPy's .npy format, versions 1 to 3. */
#ifndef TOOLS_RUN_NPY_H
#define TOOLS_RUN_NPY_H

#include "common/problem.h"

#include <stdio.h>

typedef struct {
    rj_dtype dtype; /* bf16 for 2-byte void, which does not say what it holds */
    rj_list shape;
    bool fortran_order;
    bool swapped; /* its byte order is not the host's */
    size_t data_offset;
    size_t data_size;
} npy_header;

/* Reads the header of a whole file's bytes, and checks that the data are all there. */
bool npy_parse(const char *file, size_t size, npy_header *header, problem *why);
/* Writes a dense array in C order. A failure shows in the stream's error flag. */
void npy_write(FILE *out, rj_dtype dtype, const rj_list *shape, const void *data);

#endif
