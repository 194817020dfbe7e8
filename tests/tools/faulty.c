/* Preloaded into jit-bench, this flips a bit in the first result of every kernel. The variables
 * FAULTY_OUTPUT and FAULTY_BIT choose another output and bit. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>
#include <redjit.h>
#include <stdlib.h>

static rj_function sound_function;

static long setting(const char *name, long usual) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : usual;
}

static void faulty_function(const void *const *inputs, void *const *outputs) {
    sound_function(inputs, outputs);
    *(uint32_t *)outputs[setting("FAULTY_OUTPUT", 0)] ^= 1U << setting("FAULTY_BIT", 12);
}

rj_function rj_kernel_function(const rj_kernel *kernel) {
    rj_function (*next)(const rj_kernel *);
    *(void **)&next = dlsym(RTLD_NEXT, "rj_kernel_function");
    sound_function = next(kernel);
    return faulty_function;
}
