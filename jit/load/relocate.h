/* The relocations of position-independent code that refers only to itself, for x86-64 and AArch64.
 */
#ifndef RJ_JIT_LOAD_RELOCATE_H
#define RJ_JIT_LOAD_RELOCATE_H

#include "redjit_shape.h"

/* Makes the four bytes at `place` refer to `target`. Both count from the start of `code`. */
rj_status rj_relocate(uint32_t type, int64_t place, int64_t target, unsigned char *code);

#endif
