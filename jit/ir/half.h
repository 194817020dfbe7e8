/* The two floats of 16 bits, which IR holds as i16. */
#ifndef RJ_JIT_IR_HALF_H
#define RJ_JIT_IR_HALF_H

#include "jit/ir/ir.h"

/* To f32, exactly. */
ir_value ir_from_f16(ir_builder *b, ir_value element);
ir_value ir_from_bf16(ir_builder *b, ir_value element);

/* From f32, to nearest with ties to even. Subnormals and inf are kept, and NaN stays NaN. */
ir_value ir_to_f16(ir_builder *b, ir_value single);
ir_value ir_to_bf16(ir_builder *b, ir_value single);

/* Far cheaper, but a tie rounds away from 0, and a NaN must have no bits beyond those of a bf16. */
ir_value ir_to_bf16_roughly(ir_builder *b, ir_value single);
/* The cheapest way from bf16 and roughly back, for work that takes lanes in any order. The floats
 * have the even lanes first, and then the odd ones. */
ir_value ir_from_bf16_pairs(ir_builder *b, ir_value elements);
ir_value ir_to_bf16_pairs(ir_builder *b, ir_value singles);

#endif
