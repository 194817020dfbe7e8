/* Stores the lanes that a mask chooses side by side. */
#ifndef RJ_JIT_IR_COMPRESS_H
#define RJ_JIT_IR_COMPRESS_H

#include "jit/ir/ir.h"

/* For one register of i32s or i64s. Gives their count as an i64. What lies after them, up to the
 * size of the vector, may be overwritten. */
ir_value ir_store_compressed(ir_builder *b, ir_value values, ir_value mask, ir_value pointer);

#endif
