/* Moves lanes between vectors, and between vectors and memory, by constant patterns. */
#ifndef RJ_JIT_IR_VECTOR_H
#define RJ_JIT_IR_VECTOR_H

#include "jit/ir/ir.h"
#include "shape/vector/window.h"

/* A scalar in each of `width` lanes. */
ir_value ir_splat(ir_builder *b, ir_value scalar, int width);
/* A scalar in as many lanes as `model` has. Anything else stays as it is. */
ir_value ir_spread(ir_builder *b, ir_value value, ir_value model);
ir_value ir_lane(ir_builder *b, ir_value vector, int lane);
ir_value ir_with_lane(ir_builder *b, ir_value vector, int lane, ir_value scalar);
/* A constant vector of integers of `bits`; 1 makes a mask. */
ir_value ir_constant_lanes(ir_builder *b, int bits, const int64_t *values, int width);
/* Whether any lane of a mask is set. */
ir_value ir_any(ir_builder *b, ir_value mask);
/* In one instruction with AVX-512. */
ir_value ir_xor_of_three(ir_builder *b, ir_value x, ir_value y, ir_value z);
/* Adds 1 to each count whose lane of the mask is set. */
ir_value ir_count_lanes(ir_builder *b, ir_value counts, ir_value mask);
/* The lanes of integers as one: `how` is "add", "smin" or "smax". */
ir_value ir_fold_lanes(ir_builder *b, const char *how, ir_value vector);

/* Lane i is lane `picks[i]` of `sources`, which have one type and are laid end to end. */
ir_value ir_pick(ir_builder *b, const ir_value *sources, const int *picks, int width);

/* Each of these makes one lane, of twice the bits, from two neighbours. The first multiplies them.
 * The second takes i16s, and adds their products with those of `y`. */
ir_value ir_multiply_pairs(ir_builder *b, ir_value x, bool is_signed);
ir_value ir_dot_pairs(ir_builder *b, ir_value x, ir_value y);

/* Fills a vector of type `lane` from its windows, each at an offset from one of `rows`, which need
 * not be aligned. `is_input` promises that nothing writes there, so that equal loads may merge
 * across stores and prefetches. */
ir_value ir_load_windows(ir_builder *b, ir_type lane, const ir_value *rows,
                         const rj_windows *windows, bool is_input);

/* Stores `count` lanes: lane `picks[i]` of `sources` goes to `base` plus `offsets[i]` elements.
 * The offsets rise; neighbours share a store, and nothing between them is touched. */
void ir_scatter(ir_builder *b, const ir_value *sources, const int *picks, const int64_t *offsets,
                int count, ir_value base);

#endif
