/* Starts LLVM's back ends, makes code generators, and keeps idle ones for the next compile. */
#include "jit/llvm/machine.h"

#include "jit/llvm/failure.h"
#include "jit/llvm/host.h"
#include "shape/base/error.h"

#include <pthread.h>
#include <string.h>

/* Architectures */

/* Every lookup walks LLVM's list of targets with no lock, so the list is whole before the first. */
static void list_targets(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeAArch64TargetInfo();
}

static void start_x86(void) {
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
}

static void start_arm(void) {
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
}

static struct {
    const char *triple;
    void (*start)(void);
    pthread_once_t started;
} architectures[] = {
    [RJ_ARCH_X86] = {"x86_64-unknown-linux-gnu", start_x86, PTHREAD_ONCE_INIT},
    [RJ_ARCH_ARM] = {"aarch64-unknown-linux-gnu", start_arm, PTHREAD_ONCE_INIT},
};

static void start_arch(rj_arch arch) {
    static pthread_once_t listed = PTHREAD_ONCE_INIT;
    pthread_once(&listed, list_targets);
    pthread_once(&architectures[arch].started, architectures[arch].start);
}

static rj_status create_generator(rj_arch arch, const char *cpu, const char *features,
                                  LLVMTargetMachineRef *llvm) {
    start_arch(arch);
    const char *triple = architectures[arch].triple;
    LLVMTargetRef backend;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &backend, &message))
        return rj_llvm_fail("find its back end", message);
    *llvm = LLVMCreateTargetMachine(backend, triple, cpu, features, LLVMCodeGenLevelDefault,
                                    LLVMRelocPIC, LLVMCodeModelSmall);
    return *llvm ? RJ_OK : rj_fail(RJ_ERROR_TARGET, "LLVM has no code generator for %s", triple);
}

/* Machines */

static void choose_instructions(rj_machine *machine) {
    const rj_target *target = machine->target;
    machine->cpu = target->cpu;
    machine->features = "";
    if (!target->is_host && machine->purpose != RJ_TO_RUN)
        return;
    const rj_host *host = rj_host_get();
    machine->features = target->is_host ? host->features : host->missing_features;
    if (target->tuning->arch == RJ_ARCH_ARM) /* LLVM does not say what an Arm host lacks */
        machine->cpu = "generic";
}

static rj_status create(const rj_target *target, rj_purpose purpose, rj_machine *machine) {
    const rj_arch arch = target->tuning->arch;
    *machine =
        (rj_machine){.target = target, .purpose = purpose, .triple = architectures[arch].triple};
    choose_instructions(machine);
    RJ_TRY(create_generator(arch, machine->cpu, machine->features, &machine->llvm));
    LLVMSetTargetMachineAsmVerbosity(machine->llvm, true);
    machine->layout = LLVMCreateTargetDataLayout(machine->llvm);
    return RJ_OK;
}

/* The pool. Its lock is held only inside the runtime's gate, so never across a fork. */

enum { MAX_IDLE = 16 };

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static rj_machine idle[MAX_IDLE]; /* oldest first */
static int idle_count;

static rj_machine take_idle(int i) {
    const rj_machine machine = idle[i];
    idle_count--;
    memmove(idle + i, idle + i + 1, (size_t)(idle_count - i) * sizeof *idle);
    return machine;
}

rj_status rj_machine_borrow(const rj_target *target, rj_purpose purpose, rj_machine *machine) {
    pthread_mutex_lock(&pool_lock);
    int i = idle_count - 1;
    while (i >= 0 && (idle[i].target != target || idle[i].purpose != purpose))
        i--;
    if (i >= 0)
        *machine = take_idle(i);
    pthread_mutex_unlock(&pool_lock);
    return i >= 0 ? RJ_OK : create(target, purpose, machine);
}

void rj_machine_return(const rj_machine *machine) {
    pthread_mutex_lock(&pool_lock);
    if (idle_count == MAX_IDLE) {
        const rj_machine oldest = take_idle(0);
        LLVMDisposeTargetData(oldest.layout);
        LLVMDisposeTargetMachine(oldest.llvm);
    }
    idle[idle_count++] = *machine;
    pthread_mutex_unlock(&pool_lock);
}
