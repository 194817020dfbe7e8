/* LLVM's code generators. One is slow to set up and serves one thread at a time, so compiles
 * borrow them from a pool. */
#ifndef RJ_JIT_LLVM_MACHINE_H
#define RJ_JIT_LLVM_MACHINE_H

#include "shape/target/target.h"

#include <llvm-c/TargetMachine.h>

typedef enum {
    RJ_TO_RUN,  /* without the instructions that the host lacks */
    RJ_TO_DUMP, /* the target's own code */
    RJ_TO_STOCK /* the same, with the entries that the runtime needs */
} rj_purpose;

typedef struct {
    const rj_target *target;
    rj_purpose purpose;
    const char *triple;
    const char *cpu;
    const char *features;
    LLVMTargetMachineRef llvm;
    LLVMTargetDataRef layout;
} rj_machine;

/* The first of an architecture starts LLVM's back end for it. */
rj_status rj_machine_borrow(const rj_target *target, rj_purpose purpose, rj_machine *machine);
void rj_machine_return(const rj_machine *machine);

#endif
