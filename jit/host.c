#include "jit/host.h"

#include "jit/jit.h"
#include "shape/word.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <string.h>

#if defined(__x86_64__)
#define HOST_ARCH RJ_ARCH_X86
#elif defined(__aarch64__)
#define HOST_ARCH RJ_ARCH_ARM
#else
#error "redjit runs on x86-64 and AArch64"
#endif

static rj_host host;

/* Edits `features` in place. */
static char *keep_missing(char *features) {
    char *end = features;
    for (const char *at = features; (at += strspn(at, ","), *at);) {
        const size_t length = strcspn(at, ",");
        if (*at == '-') {
            if (end != features)
                *end++ = ',';
            memmove(end, at, length);
            end += length;
        }
        at += length;
    }
    *end = '\0';
    return features;
}

/* The tuning follows the features, since a virtual machine may hide some that the name implies,
 * and a new CPU has no name yet. */
static void ask_llvm(void) {
    host.features = LLVMGetHostCPUFeatures();
    host.missing_features = keep_missing(LLVMCreateMessage(host.features));
    const char *name = LLVMGetHostCPUName();
    host.target = (rj_target){.name = name,
                              .cpu = name,
                              .tuning = rj_tuning_for_features(HOST_ARCH, host.features),
                              .is_host = true};
}

const rj_host *rj_host_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_llvm);
    return &host;
}

const char *rj_host_cpu(void) {
    return rj_host_get()->target.name;
}

rj_status rj_jit_target(const char *cpu, const rj_target **target) {
    if (cpu && !rj_spells(rj_trimmed(cpu, strlen(cpu)), "native"))
        return rj_target_find(cpu, target);
    *target = &rj_host_get()->target;
    return RJ_OK;
}
