/* One kernel's LLVM module, and the steps from its IR to machine code. */
#ifndef RJ_JIT_LLVM_MODULE_H
#define RJ_JIT_LLVM_MODULE_H

#include "jit/ir/ir.h"
#include "jit/llvm/machine.h"

typedef struct {
    ir_builder ir;
    rj_machine machine;
    char *diagnostic; /* the first error that LLVM would have printed */
} rj_module;

/* The module has a context of its own, so compiles share nothing. It must not move until it ends.
 */
rj_status rj_module_begin(rj_module *module, const char *name, const rj_target *target,
                          rj_purpose purpose);
/* Takes a zeroed module too. */
void rj_module_end(rj_module *module);

/* Gives a function exactly this name, even if something else in the module had it. */
void rj_module_rename(rj_module *module, ir_value function, const char *name);
/* Tells every function of the CPU and its vector width. */
void rj_module_set_attributes(rj_module *module);
rj_status rj_module_verify(rj_module *module);
rj_status rj_module_optimize(rj_module *module);
/* The caller disposes of `*output`. */
rj_status rj_module_generate(rj_module *module, LLVMCodeGenFileType type,
                             LLVMMemoryBufferRef *output);

#endif
