/* From an object in memory to addresses that can be called. */
#ifndef RJ_JIT_LLVM_LINKER_H
#define RJ_JIT_LLVM_LINKER_H

#include "jit/jit.h"

#include <llvm-c/Types.h>

enum { RJ_MAX_SYMBOLS = 8 };

typedef struct {
    const char *name; /* NULL: not wanted */
    uintptr_t address;
} rj_symbol;

/* Takes `object`, whose symbols must be new to the linker, and which may need none from outside.
 * The first symbol is always wanted. Sets the addresses, and the sizes and tracker of `code`. */
rj_status rj_link(rj_linker *linker, LLVMMemoryBufferRef object, rj_symbol symbols[RJ_MAX_SYMBOLS],
                  rj_code *code);

#endif
