/* Deals out the instructions of several independent stretches of code in turn.
 *
 * LLVM mostly keeps instructions in the order that it is given. A long run of dependent ones then
 * fills the core's queue, and the next run waits behind it, though it could have begun. */
#ifndef RJ_JIT_IR_INTERLEAVE_H
#define RJ_JIT_IR_INTERLEAVE_H

#include "jit/ir/ir.h"

enum { IR_MAX_STRANDS = 4 };

/* Strands follow each other in one block, and none uses what another makes or stores. */
typedef struct {
    int count;
    ir_value before[IR_MAX_STRANDS]; /* the last instruction before each, or NULL */
} ir_strands;

void ir_strand_begin(ir_builder *b, ir_strands *strands);
/* Ends the last strand, and leaves `strands` empty. */
void ir_interleave(ir_builder *b, ir_strands *strands);

#endif
