/* Single elements of any type. A long double holds each of them exactly. */
#ifndef TOOLS_COMMON_ELEMENT_H
#define TOOLS_COMMON_ELEMENT_H

#include <redjit.h>

typedef struct {
    char kind;     /* NumPy's letter: b, i, u, f, or V for bf16 */
    int precision; /* bits of a float's significand; 0 for the rest */
    int exponent_bits;
} element_type;

element_type element_type_of(rj_dtype dtype);
/* The range of bool or an integer type. */
long double element_least(rj_dtype dtype);
long double element_most(rj_dtype dtype);
/* A whole number as two's complement; 0 for one that no 64-bit type holds. */
uint64_t low_bits(long double value);

long double element_load(rj_dtype dtype, const void *array, int64_t index);
/* The same for an array in the other byte order. */
long double element_load_swapped(rj_dtype dtype, const void *array, int64_t index);
/* `value` must be in the type's range. It is cut toward zero to fit a 16-bit float. */
void element_store(rj_dtype dtype, void *array, int64_t index, double value);
/* Turns `count` elements into the other byte order. */
void swap_bytes(rj_dtype dtype, void *array, int64_t count);

#endif
