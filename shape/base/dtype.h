#ifndef RJ_SHAPE_BASE_DTYPE_H
#define RJ_SHAPE_BASE_DTYPE_H

#include "redjit_shape.h"

enum { RJ_DTYPE_END = RJ_F64 + 1 };

typedef struct {
    const char *name;
    const char *long_name;
    int bytes;
    bool is_float;
    bool is_signed; /* true of floats too */
} rj_dtype_row;

extern const rj_dtype_row rj_dtypes[RJ_DTYPE_END];

/* The integer type of 1, 2, 4 or 8 bytes. */
rj_dtype rj_integer_dtype(int bytes, bool is_signed);

#endif
