/* The part of the arrays that one write covers: a strip's slices, or a part of each. */
#ifndef RJ_JIT_NORMALIZE_BOX_H
#define RJ_JIT_NORMALIZE_BOX_H

#include "jit/normalize/emitter.h"
#include "jit/reduce/locate.h"

/* An i64 for each array, that counts strides of 1. */
typedef struct {
    ir_value of[RJ_ARRAY_END];
} rj_array_offsets;

typedef struct {
    rj_array_offsets start;
    ir_value extents[RJ_MAX_LOOPS];
    bool has_tail[RJ_MAX_LOOPS]; /* the extent may be no multiple of the write's lanes */
} rj_write_box;

/* Where a strip's last group overlaps the next strip, that one writes. So each element is written
 * once, by a unit that has read all of its slice before. */
rj_write_box rj_box_of_strip(const rj_normalize_emitter *n, const rj_strip *strip, ir_value unit);

/* Cuts the slices into `parts` along the loop of their blocks, and leaves the box with those from
 * `begin` to below `end`. Gives whether any element is left. */
ir_value rj_narrow_box(const rj_normalize_emitter *n, ir_value begin, ir_value end, ir_value parts,
                       rj_write_box *box);

/* Whether the write takes several steps along a loop, or may do so. */
bool rj_box_steps_along(const rj_normalize_emitter *n, const rj_write_box *box, int loop);

/* The bytes that a stride of 1 moves on by; and an address in an array that has one. */
int rj_array_bytes(const rj_normalize_emitter *n, int array);
ir_value rj_array_address(const rj_normalize_emitter *n, int array, rj_array_offsets at);
ir_value rj_array_stride_value(const rj_normalize_emitter *n, int array, int loop);
/* On by an i64 of elements along a loop. */
rj_array_offsets rj_move_arrays(const rj_normalize_emitter *n, rj_array_offsets from, int loop,
                                ir_value elements);

#endif
