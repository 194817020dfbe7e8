/* Names kernels for Linux perf, in /tmp/perf-<pid>.map. No failure here fails a compile. */
#ifndef RJ_JIT_LLVM_PERF_MAP_H
#define RJ_JIT_LLVM_PERF_MAP_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the environment has REDJIT_PERF_MAP=1. */
bool rj_perf_map_is_wanted(void);
/* Adds every function of a linked object, one of which is `symbol` at `address`. */
void rj_perf_map_add(const char *object, const char *symbol, uintptr_t address);

/* A child inherits the kernels, so it gets a copy of their names. No link may be under way. */
void rj_perf_map_before_fork(void);
void rj_perf_map_after_fork(bool in_child);

#endif
