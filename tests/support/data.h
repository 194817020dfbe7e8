/* Seeded data of the kinds that break reductions. */
#ifndef RJ_TESTS_DATA_H
#define RJ_TESTS_DATA_H

#include "tests/support/view.h"

typedef enum {
    DATA_NORMAL,
    DATA_TIES,
    DATA_OFFSET,
    DATA_OUTLIER_FIRST,
    DATA_OUTLIER_LAST,
    DATA_CANCELLING,
    DATA_CONSTANT,
    DATA_RAMP,
    DATA_NEAR_ONE, /* keeps a product in range, or odd */
    DATA_TWO_VALUES,
    DATA_SPARSE,
    DATA_LIMITS,
    DATA_ANY_BITS,
    DATA_KINDS_OF_INTEGERS,
    DATA_SUBNORMAL = DATA_KINDS_OF_INTEGERS,
    DATA_SCALED,
    DATA_SWINGING,
    DATA_ONE_NAN,
    DATA_MOSTLY_NAN,
    DATA_INFINITE,
    DATA_KINDS
} data_kind;

const char *data_kind_name(data_kind kind);
/* The kinds below this suit the type. */
int data_kind_count(rj_dtype dtype);
/* Each slice gets a pattern of its own, laid along its logical order. */
void data_fill(rj_dtype dtype, void *array, const slicing *slices, data_kind kind, uint64_t seed);

#endif
