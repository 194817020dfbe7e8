/* A thread's floating-point mode: its rounding, whether it flushes subnormals to zero, and which
 * exceptions trap. This reads the register itself, since fegetenv is too slow for every call. */
#ifndef RJ_RUNTIME_PROCESS_FLOAT_MODE_H
#define RJ_RUNTIME_PROCESS_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__)

typedef uint32_t rj_float_mode; /* MXCSR, without the flags of exceptions that have occurred */

enum { RJ_DEFAULT_FLOAT_MODE = 0x1f80, RJ_EXCEPTION_FLAGS = 0x3f };

static inline rj_float_mode rj_float_mode_get(void) {
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
    return mxcsr & ~(uint32_t)RJ_EXCEPTION_FLAGS;
}

static inline void rj_float_mode_set(rj_float_mode mode) {
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
    mxcsr = (mxcsr & RJ_EXCEPTION_FLAGS) | mode;
    __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
}

#else

typedef uint64_t rj_float_mode; /* AArch64's FPCR */

enum { RJ_DEFAULT_FLOAT_MODE = 0 };

static inline rj_float_mode rj_float_mode_get(void) {
    rj_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void rj_float_mode_set(rj_float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#endif

/* Returns the mode that the thread had. A write stalls the core, so none is made without need. */
static inline rj_float_mode rj_float_mode_swap(rj_float_mode mode) {
    const rj_float_mode previous = rj_float_mode_get();
    if (previous != mode)
        rj_float_mode_set(mode);
    return previous;
}

#endif
