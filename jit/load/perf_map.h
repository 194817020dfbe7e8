/* Names kernels for Linux perf, in /tmp/perf-<pid>.map. No failure here fails a compile. */
#ifndef RJ_JIT_LOAD_PERF_MAP_H
#define RJ_JIT_LOAD_PERF_MAP_H

#include <stdbool.h>

/* Whether the environment has REDJIT_PERF_MAP=1. */
bool rj_perf_map_is_wanted(void);
/* Adds every function of an object that is linked at `code`. */
void rj_perf_map_add(const char *object, const unsigned char *code);

/* A child inherits the kernels, so it gets a copy of their names. No link may be under way. */
void rj_perf_map_before_fork(void);
void rj_perf_map_after_fork(bool in_child);

#endif
