#include "shape/dialect.h"

enum { NUMPY };

static const rj_dialect_row dialects[] = {
    [NUMPY] = {.name = "numpy",
               .keepdims = false,
               .correction = 0,
               .wraps_negative_axes = true,
               .merges_repeated_axes = false,
               .zero_without_spread = false,
               .bool_total = RJ_I64,
               .signed_total = RJ_I64,
               .unsigned_total = RJ_U64,
               .integer_real = RJ_F64},
};

const rj_dialect_row *rj_dialect_of(const rj_op *op) {
    (void)op;
    return &dialects[NUMPY];
}
