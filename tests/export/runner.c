/* The Arm side: runs kernels between guard pages, and judges nothing. */
#include "redjit.h"
#include "tests/export/job.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { GUARD_SIZE = 1 << 16 };

static void require(bool holds, const char *step) {
    if (!holds) {
        fprintf(stderr, "runner: could not %s\n", step);
        exit(1);
    }
}

typedef union {
    void *address;
    rj_function exact;
    rj_flexible_function flexible;
} entry;

static entry load(const job *next) {
    static char loaded[sizeof next->library];
    static void *library;
    if (!library || strcmp(loaded, next->library) != 0) {
        if (library)
            dlclose(library);
        library = dlopen(next->library, RTLD_NOW);
        require(library, "load the library");
        memcpy(loaded, next->library, sizeof loaded);
    }
    const entry found = {dlsym(library, JOB_SYMBOL)};
    require(found.address, "find the kernel");
    return found;
}

static char *receive_pages(size_t size) {
    char *mapping =
        mmap(NULL, size + 2 * GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(mapping != MAP_FAILED, "map a buffer");
    char *pages = mapping + GUARD_SIZE;
    require(mprotect(pages, size, PROT_READ | PROT_WRITE) == 0, "open a buffer");
    require(fread(pages, size, 1, stdin) == 1, "read a buffer");
    return pages;
}

static void run(const job *next) {
    const int64_t count = next->buffer_count;
    char *pages[1 + RJ_MAX_OUTPUTS] = {0};
    void *operands[1 + RJ_MAX_OUTPUTS] = {0};
    for (int i = 0; i < count; i++) {
        pages[i] = receive_pages(next->buffers[i].size);
        operands[i] = pages[i] + next->buffers[i].start;
    }
    require(mprotect(pages[0], next->buffers[0].size, PROT_READ) == 0, "protect the input");
    const void *inputs[] = {operands[0]};
    if (next->is_flexible)
        load(next).flexible(inputs, operands + 1, next->shape, next->strides);
    else
        load(next).exact(inputs, operands + 1);
    for (int i = 0; i < count; i++) {
        if (i > 0)
            fwrite(pages[i], next->buffers[i].size, 1, stdout);
        munmap(pages[i] - GUARD_SIZE, next->buffers[i].size + 2 * GUARD_SIZE);
    }
    require(fflush(stdout) == 0, "write the outputs");
}

int main(void) {
    job next;
    while (fread(&next, sizeof next, 1, stdin) == 1)
        run(&next);
    return 0;
}
