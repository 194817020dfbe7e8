/* The arrays that a kernel reads. Beside the data there may be side operands, which broadcast
 * against them: masks, weights and a bias. */
#ifndef RJ_SHAPE_INFER_OPERAND_H
#define RJ_SHAPE_INFER_OPERAND_H

#include "redjit_shape.h"

/* The sides come first, in the order of rj_tensor_role, so that they index arrays of their own. */
typedef enum {
    RJ_OPERAND_MASK,
    RJ_OPERAND_INVERSE_MASK,
    RJ_OPERAND_WEIGHTS,
    RJ_OPERAND_BIAS,
    RJ_SIDE_END,
    RJ_OPERAND_DATA = RJ_SIDE_END,
    RJ_OPERAND_END
} rj_operand;

/* Where a kernel finds an operand, and how its elements lie. All zeros is plain data, or a side
 * that the kernel does not have. */
typedef struct {
    uint8_t input;      /* its place among the kernel's inputs */
    uint8_t is_swapped; /* big-endian */
    uint8_t is_packed;  /* its strides count bytes, and some are no whole number of elements */
} rj_storage;

static inline const char *rj_operand_name(rj_operand operand) {
    static const char *const names[RJ_OPERAND_END] = {"mask", "inverse mask", "weights", "bias",
                                                      "data"};
    return names[operand];
}

#endif
