/* The second walk of a normalisation. */
#ifndef RJ_JIT_NORMALIZE_WRITE_H
#define RJ_JIT_NORMALIZE_WRITE_H

#include "jit/normalize/box.h"

/* Writes the result's elements in a box that is not empty, whose factors are held. Every element is
 * loaded before any store to its place, so the result may lie over the data. */
void rj_write_result(const rj_normalize_emitter *n, const rj_write_box *box);

#endif
