/* What each element type is called, how wide it is, and what kind of number it holds. */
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

/* A type holds every whole number from 0 to this. */
extern const int64_t rj_largest_whole[RJ_DTYPE_END];
extern const rj_dtype_row rj_dtypes[RJ_DTYPE_END];

/* For a type that is set. bool is no integer. */
static inline bool rj_is_integer(rj_dtype dtype) {
    return dtype != RJ_BOOL && !rj_dtypes[dtype].is_float;
}

/* The integer type of 1, 2, 4 or 8 bytes. */
rj_dtype rj_integer_dtype(int bytes, bool is_signed);

/* The type of a product of the two, by NumPy's rule: the narrowest that holds both, or else f64. */
rj_dtype rj_promote(rj_dtype a, rj_dtype b);

#endif
