/* NumPy's .npy format, versions 1 to 3. */
#ifndef TOOLS_RUN_NPY_H
#define TOOLS_RUN_NPY_H

#include "common/problem.h"

#include <stdio.h>

typedef struct {
    rj_dtype dtype; /* bf16 for 2-byte void, which does not say what it holds; i64 for times */
    char time_type[RJ_TIME_TYPE_SIZE]; /* as in rj_op; empty for numbers */
} npy_type;

typedef struct {
    npy_type type;
    rj_list shape;
    bool fortran_order;
    bool swapped; /* its byte order is not the host's */
    size_t data_offset;
    size_t data_size;
} npy_header;

enum { NPY_MAX_START = 10012 }; /* the most bytes before the data */

/* Reads the header of a file of `size` bytes, and checks that the data are all there. It looks at
 * no more than the first NPY_MAX_START. */
bool npy_parse(const char *file, size_t size, npy_header *header, problem *why);
/* For a dense array in C order. Returns the data's offset. A failure shows in the stream's error
 * flag. */
size_t npy_write_header(FILE *out, const npy_type *type, const rj_list *shape);
/* Such as "f32" or "datetime64[ns]". */
const char *npy_type_name(const npy_type *type);

#endif
