/* Asks LLVM for the host's name and features, and turns off those that may not be enabled. */
#include "jit/llvm/host.h"

#include "redjit.h"
#include "shape/base/token.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <string.h>

#if defined(__x86_64__)
#define HOST_ARCH RJ_ARCH_X86
/* LLVM takes APX from CPUID, or from the CPU's name, and does not ask whether the system saves its
 * registers. It adds scalar instructions, and a kernel's loops are vector code, so it stays off. */
#define ALWAYS_OFF "-egpr,-push2pop2,-ppx,-ndd,-ccmp,-nf,-cf,-zu"
#elif defined(__aarch64__)
#define HOST_ARCH RJ_ARCH_ARM
#define ALWAYS_OFF ""
#else
#error "redjit runs on x86-64 and AArch64"
#endif

static rj_host host;

/* Appends the features that have the sign, each with a comma, and returns the new end. */
static char *append_features(char *end, const char *features, char sign) {
    for (const char *at = features; (at += strspn(at, ","), *at);) {
        const size_t length = strcspn(at, ",");
        if (*at == sign) {
            end = mempcpy(end, at, length);
            *end++ = ',';
        }
        at += length;
    }
    return end;
}

/* LLVM applies a list in order. A plus turns on all that the feature builds on, and a minus turns
 * off all that builds on it. So the minuses go last: otherwise AVX10 or SHA512, which LLVM also
 * takes from CPUID alone, would bring back the AVX-512 or AVX that the system has not enabled. */
static void list_features(const char *reported) {
    char list[strlen(reported) + 1 + sizeof ALWAYS_OFF];
    char *missing = append_features(list, reported, '+');
    char *end = append_features(missing, reported, '-');
    memcpy(end, ALWAYS_OFF, sizeof ALWAYS_OFF);
    host.features = LLVMCreateMessage(list);
    host.missing_features = host.features + (missing - list);
}

/* The tuning follows the features, since a virtual machine may hide some that the name implies,
 * and a new CPU has no name yet. */
static void ask_llvm(void) {
    char *reported = LLVMGetHostCPUFeatures();
    list_features(reported);
    LLVMDisposeMessage(reported);
    const char *name = LLVMGetHostCPUName();
    host.target = (rj_target){.name = name,
                              .cpu = name,
                              .tuning = rj_tuning_for_features(HOST_ARCH, host.features),
                              .is_host = true};
    LLVMGetVersion(&host.llvm_version[0], &host.llvm_version[1], &host.llvm_version[2]);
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
