/* From an object in memory to addresses that can be called. */
#ifndef RJ_JIT_LLVM_LINKER_H
#define RJ_JIT_LLVM_LINKER_H

#include "redjit.h"

/* Holds linked code. Any number of threads may use one at once. */
typedef struct rj_linker rj_linker;

rj_status rj_linker_create(bool writes_perf_map, rj_linker **linker);
/* All of its objects must have been unlinked. */
void rj_linker_destroy(rj_linker *linker);

enum { RJ_MAX_SYMBOLS = 8 };

typedef struct {
    const char *name; /* NULL: not wanted */
    uintptr_t address;
} rj_symbol;

/* Links a copy of the object, whose symbols must be new to the linker, and which may need none from
 * outside. The first symbol is always wanted. Sets the addresses, and a tracker for rj_unlink. */
rj_status rj_link(rj_linker *linker, const char *object, size_t size,
                  rj_symbol symbols[RJ_MAX_SYMBOLS], void **tracker);

/* Unmaps the code. */
void rj_unlink(rj_linker *linker, void *tracker);

#endif
