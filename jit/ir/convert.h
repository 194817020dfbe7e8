/* Conversions between element types, in vector instructions on every target and with no library
 * call. In IR, bool is i8, and f16 and bf16 are the i16 of their bits. */
#ifndef RJ_JIT_IR_CONVERT_H
#define RJ_JIT_IR_CONVERT_H

#include "jit/ir/ir.h"
#include "redjit_shape.h"

ir_type ir_element_type(ir_builder *b, rj_dtype dtype);

/* From one byte order to the other. */
ir_value ir_swap_bytes(ir_builder *b, ir_value element);

/* Makes the bits of floats order as signed integers do. It is its own inverse. */
ir_value ir_mirror_negatives(ir_builder *b, ir_value bits);

/* The element as a number that compares: f16 and bf16 widen to f32, bool becomes 0 or 1, and the
 * rest stay. */
ir_value ir_decode(ir_builder *b, ir_value element, rj_dtype dtype);

/* A number as a float of `bits`, rounded once. `is_signed` tells how to read an integer. */
ir_value ir_to_float(ir_builder *b, ir_value number, bool is_signed, int bits);
/* The same, more cheaply, for a signed integer below 2^51 in magnitude. */
ir_value ir_small_to_float(ir_builder *b, ir_value integer, int bits);
/* Two exact f64s that add up to a 64-bit integer: a multiple of 2^32, and a rest in [0, 2^32). */
void ir_split_long(ir_builder *b, ir_value integer, bool is_signed, ir_value *high, ir_value *low);
/* The nearest whole number, ties to even, of a float below 2^51 (f32: 2^22) in magnitude. */
ir_value ir_round(ir_builder *b, ir_value real);

/* A number (f32, f64 or any integer) as an element. To a float it rounds once, to nearest, with
 * subnormals, inf and NaN kept. To an integer it truncates and saturates, and NaN gives 0. To bool
 * it is "not 0". */
ir_value ir_encode(ir_builder *b, ir_value number, bool is_signed, rj_dtype dtype);

#endif
