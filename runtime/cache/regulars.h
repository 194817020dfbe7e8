/* Counts how often recent requests have come, to find the regulars among them. The table has a
 * fixed size, so a count may be too low, but never too high. Nothing here locks. */
#ifndef RJ_RUNTIME_CACHE_REGULARS_H
#define RJ_RUNTIME_CACHE_REGULARS_H

#include <stdbool.h>
#include <stdint.h>

enum { RJ_REGULARS = 512 };

/* Starts as zeros. */
typedef struct {
    struct {
        uint32_t tag; /* the upper half of a hash */
        uint32_t calls;
    } slots[RJ_REGULARS];
} rj_regulars;

/* Counts a call. Once there have been `enough` before it, gives true and starts again from 0. */
bool rj_count_call(rj_regulars *regulars, uint64_t hash, uint32_t enough);

#endif
