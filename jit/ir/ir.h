/* Thin helpers over LLVM's builder, so that IR reads like its formula. An operation takes scalars
 * or vectors, and picks its float or integer instruction by its operands' type. */
#ifndef RJ_JIT_IR_IR_H
#define RJ_JIT_IR_IR_H

#include "shape/target/tuning.h"

#include <llvm-c/Core.h>
#include <stddef.h>

typedef LLVMValueRef ir_value;
typedef LLVMTypeRef ir_type;

typedef struct {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    const rj_tuning *tuning;
    /* The code is to run on a host that lacks the tuning's vector instructions. LLVM does without
     * them, unless an intrinsic names one. */
    bool lacks_instructions;
} ir_builder;

/* Types */

ir_type ir_int_type(ir_builder *b, int bits);
ir_type ir_float_type(ir_builder *b, int bits); /* 32 or 64 */
ir_type ir_pointer_type(ir_builder *b);
/* `lane`, in as many lanes as `model` has. */
ir_type ir_type_like(ir_value model, ir_type lane);
ir_type ir_lane_type(ir_value value);
int ir_width(ir_value value); /* lanes; 1 for a scalar */
int ir_bits(ir_value value);  /* of a lane */
bool ir_is_float(ir_value value);
bool ir_is_vector(ir_value value);

/* Constants */

ir_value ir_index(ir_builder *b, int64_t value); /* an i64 */
/* `value` in every lane of `type`, be it a float or an integer type. */
ir_value ir_constant(ir_type type, double value);
ir_value ir_constant_bits(ir_type type, int64_t value); /* an integer type */
/* The same in the type of `model`. */
ir_value ir_like(ir_value model, double value);
ir_value ir_bits_like(ir_value model, int64_t value);

/* The address of a constant array of 8-byte values. A module has one of each name. */
ir_value ir_table(ir_builder *b, const char *name, const void *values, int count);

/* Arithmetic. Floats round at every step, with no fast-math flags; integers wrap. */

ir_value ir_add(ir_builder *b, ir_value x, ir_value y);
ir_value ir_sub(ir_builder *b, ir_value x, ir_value y);
ir_value ir_mul(ir_builder *b, ir_value x, ir_value y);
ir_value ir_div(ir_builder *b, ir_value x, ir_value y);      /* integers: unsigned */
ir_value ir_rem(ir_builder *b, ir_value x, ir_value y);      /* of unsigned integers, */
ir_value ir_ceil_div(ir_builder *b, ir_value x, ir_value y); /* and far from overflow */
ir_value ir_neg(ir_builder *b, ir_value x);
ir_value ir_abs(ir_builder *b, ir_value x);
ir_value ir_sqrt(ir_builder *b, ir_value x);
/* x y + z, in one rounding if the target has the instruction. */
ir_value ir_mul_add(ir_builder *b, ir_value x, ir_value y, ir_value z);
/* Integers: signed. Floats: `y` if either is NaN, which is one instruction on x86. */
ir_value ir_min(ir_builder *b, ir_value x, ir_value y);
ir_value ir_max(ir_builder *b, ir_value x, ir_value y);

ir_value ir_and(ir_builder *b, ir_value x, ir_value y);
ir_value ir_or(ir_builder *b, ir_value x, ir_value y);
ir_value ir_xor(ir_builder *b, ir_value x, ir_value y);
ir_value ir_not(ir_builder *b, ir_value x);
ir_value ir_shift_left(ir_builder *b, ir_value x, int bits);
ir_value ir_shift_right(ir_builder *b, ir_value x, int bits, bool is_signed);
ir_value ir_floor_log2(ir_builder *b, ir_value x); /* 0 for 0 */

/* Comparisons. Integers: signed. Floats: false if either is NaN. */

ir_value ir_less(ir_builder *b, ir_value x, ir_value y);
ir_value ir_greater(ir_builder *b, ir_value x, ir_value y);
ir_value ir_equal(ir_builder *b, ir_value x, ir_value y);
ir_value ir_unequal(ir_builder *b, ir_value x, ir_value y); /* true for NaN */
ir_value ir_below(ir_builder *b, ir_value x, ir_value y);   /* unsigned */
ir_value ir_is_nan(ir_builder *b, ir_value x);
ir_value ir_select(ir_builder *b, ir_value condition, ir_value yes, ir_value no);

/* Casts that every target has */

ir_value ir_as_bits(ir_builder *b, ir_value x);
ir_value ir_as_float(ir_builder *b, ir_value x);
/* To lanes of `bits`: extends or cuts an integer, widens or rounds a float. */
ir_value ir_resize(ir_builder *b, ir_value x, int bits, bool is_signed);

/* Memory. An address is aligned for one lane, and no more. */

ir_value ir_offset(ir_builder *b, ir_value pointer, ir_value count, int64_t bytes_each);
ir_value ir_offset_by(ir_builder *b, ir_value pointer, int64_t bytes);
/* By `steps` strides of `bytes`-sized elements. */
ir_value ir_stride(ir_builder *b, ir_value pointer, ir_value steps, ir_value stride, int bytes);
/* The address as an i64. */
ir_value ir_address_bits(ir_builder *b, ir_value pointer);
ir_value ir_load(ir_builder *b, ir_type type, ir_value pointer);
ir_value ir_store(ir_builder *b, ir_value value, ir_value pointer); /* gives the instruction */
/* Sends a store that has this alignment past the caches. The fence must follow before another
 * thread is told of it. Both are for x86 alone. */
void ir_bypass_cache(ir_builder *b, ir_value store, int alignment);
void ir_fence_bypasses(ir_builder *b);
/* Into the cache of `level` 1 or 2. The address need not be valid. */
void ir_prefetch(ir_builder *b, ir_value pointer, int level);

/* Calls an intrinsic that is overloaded on its first argument's type alone, or on none. */
ir_value ir_intrinsic(ir_builder *b, const char *name, ir_value *arguments, int count);
/* The same value, which LLVM cannot look into: for where its rewrites would make slower code. */
ir_value ir_opaque(ir_builder *b, ir_value value);
/* Names a value for the dumps, and returns it. */
ir_value ir_named(ir_value value, const char *name);

#endif
