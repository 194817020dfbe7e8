/* What the process holds, LLVM's share included. */
#ifndef RJ_TESTS_RUNTIME_FOOTPRINT_H
#define RJ_TESTS_RUNTIME_FOOTPRINT_H

#include "tests/support/unit.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A sanitizer has its own heap, and maps memory as it likes. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { IS_SANITIZED = true };
size_t __sanitizer_get_current_allocated_bytes(void);

static inline size_t heap_in_use(void) {
    return __sanitizer_get_current_allocated_bytes();
}
#else
enum { IS_SANITIZED = false };

/* glibc counts the free blocks in a thread's cache as used, so that cache is filled first. */
static inline size_t heap_in_use(void) {
    enum { SIZES = 64, EACH = 32 };
    void *volatile blocks[SIZES * EACH];
    for (size_t i = 0; i < (size_t)SIZES * EACH; i++)
        blocks[i] = malloc(24 + 16 * (i / EACH));
    for (size_t i = 0; i < (size_t)SIZES * EACH; i++)
        free(blocks[i]);
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
#endif

typedef struct {
    size_t heap; /* all in bytes, but for `mappings` */
    size_t resident;
    size_t code;      /* executable, and of no file */
    size_t anonymous; /* readable, and of no file; not the main heap */
    size_t mappings;
} footprint;

static inline footprint measure_footprint(void) {
    footprint now = {.heap = heap_in_use()};
    FILE *maps = fopen("/proc/self/smaps", "re");
    assert_non_null(maps);
    for (char line[4096], *rest; fgets(line, sizeof line, maps);) {
        const size_t start = strtoull(line, &rest, 16);
        if (*rest == '-') {
            const size_t end = strtoull(rest + 1, &rest, 16);
            now.mappings++;
            const size_t unnamed = strpbrk(rest, "/[") ? 0 : end - start;
            now.anonymous += rest[1] == 'r' ? unnamed : 0;
            now.code += rest[3] == 'x' ? unnamed : 0;
        } else if (strncmp(line, "Rss:", 4) == 0) {
            now.resident += 1024 * strtoull(line + 4, NULL, 10);
        }
    }
    (void)fclose(maps);
    return now;
}

#endif
