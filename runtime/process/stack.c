/* Measures a thread's stack, and switches to a spare one with swapcontext. */
#include "runtime/process/stack.h"

#include "shape/base/error.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

typedef struct {
    bool is_measured;
    uintptr_t bottom;
    size_t size; /* 0 if the system cannot tell */
} stack_bounds;

static stack_bounds measure_own_stack(void) {
    void *bottom = NULL;
    size_t size = 0;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return (stack_bounds){true, (uintptr_t)bottom, size};
}

size_t rj_stack_left(size_t if_unknown) {
    static _Thread_local stack_bounds own;
    if (!own.is_measured)
        own = measure_own_stack();
    const size_t left = (uintptr_t)__builtin_frame_address(0) - own.bottom;
    return left < own.size ? left : if_unknown;
}

/* Only the pages that the work touches take memory. The guard is a whole page on any system. */
enum { SPARE_BYTES = 1 << 20, GUARD_BYTES = 64 << 10 };

/* The contexts take up to 9 KiB, so they lie in the mapping, above the stack. */
typedef struct {
    char guard[GUARD_BYTES];
    char stack[SPARE_BYTES];
    ucontext_t caller;
    ucontext_t callee;
    rj_errand errand;
    void *argument;
    rj_status status;
} spare_stack;

/* makecontext can pass its function no pointer. */
static _Thread_local spare_stack *entered;

static void run_errand(void) {
    spare_stack *spare = entered;
    spare->status = spare->errand(spare->argument);
}

static rj_status refuse(void) {
    return rj_fail(RJ_ERROR_MEMORY,
                   "this thread's stack is too small, and there is no memory for another: %s",
                   strerror(errno));
}

static rj_status switch_to(spare_stack *spare) {
    if (mprotect(spare->guard, GUARD_BYTES, PROT_NONE) != 0 || getcontext(&spare->callee) != 0)
        return refuse();
    spare->callee.uc_stack = (stack_t){.ss_sp = spare->stack, .ss_size = SPARE_BYTES};
    spare->callee.uc_link = &spare->caller;
    makecontext(&spare->callee, run_errand, 0);
    entered = spare;
    return swapcontext(&spare->caller, &spare->callee) == 0 ? spare->status : refuse();
}

rj_status rj_on_spare_stack(rj_errand errand, void *argument) {
    spare_stack *spare = mmap(NULL, sizeof *spare, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (spare == MAP_FAILED)
        return refuse();
    spare->errand = errand;
    spare->argument = argument;
    const rj_status status = switch_to(spare);
    munmap(spare, sizeof *spare);
    return status;
}
