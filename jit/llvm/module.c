/* Sets a module up for its target, and runs LLVM's passes and code generator on it. */
#include "jit/llvm/module.h"

#include "jit/llvm/failure.h"
#include "jit/llvm/host.h"
#include "shape/base/error.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>

#include <string.h>

/* The emitters write the vector code that they want, so the passes only tidy it. */
static const char PASSES[] = "function(mem2reg,early-cse,instsimplify,adce,simplifycfg)";

/* Without a handler, LLVM prints its diagnostics and exits on an error. */
static void keep_diagnostic(LLVMDiagnosticInfoRef info, void *opaque) {
    rj_module *module = opaque;
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError && !module->diagnostic)
        module->diagnostic = LLVMGetDiagInfoDescription(info);
}

static bool host_lacks(const rj_tuning *tuning) {
    const rj_tuning *own = rj_host_get()->target.tuning;
    return own->vector_bytes < tuning->vector_bytes || own->has_masks < tuning->has_masks;
}

rj_status rj_module_begin(rj_module *module, const char *name, const rj_target *target,
                          rj_purpose purpose) {
    *module = (rj_module){0};
    RJ_TRY(rj_machine_borrow(target, purpose, &module->machine));
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, keep_diagnostic, module);
    LLVMContextSetDiscardValueNames(context, purpose == RJ_TO_RUN);
    module->ir =
        (ir_builder){.context = context,
                     .module = LLVMModuleCreateWithNameInContext(name, context),
                     .builder = LLVMCreateBuilderInContext(context),
                     .tuning = target->tuning,
                     .lacks_instructions = purpose == RJ_TO_RUN && host_lacks(target->tuning)};
    LLVMSetTarget(module->ir.module, module->machine.triple);
    LLVMSetModuleDataLayout(module->ir.module, module->machine.layout);
    return RJ_OK;
}

void rj_module_end(rj_module *module) {
    if (!module->ir.context)
        return;
    LLVMDisposeMessage(module->diagnostic);
    LLVMDisposeBuilder(module->ir.builder);
    LLVMDisposeModule(module->ir.module);
    LLVMContextDispose(module->ir.context);
    rj_machine_return(&module->machine);
}

void rj_module_rename(rj_module *module, ir_value function, const char *name) {
    ir_value holder = LLVMGetNamedFunction(module->ir.module, name);
    if (!holder)
        holder = LLVMGetNamedGlobal(module->ir.module, name);
    if (holder)
        LLVMSetValueName2(holder, "", 0);
    LLVMSetValueName2(function, name, strlen(name));
}

static void set_attribute(rj_module *module, ir_value function, const char *key,
                          const char *value) {
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(module->ir.context, key, strlen(key), value, strlen(value)));
}

void rj_module_set_attributes(rj_module *module) {
    const rj_machine *machine = &module->machine;
    char bits[16];
    (void)snprintf(bits, sizeof bits, "%d", 8 * module->ir.tuning->vector_bytes);
    for (ir_value function = LLVMGetFirstFunction(module->ir.module); function;
         function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function))
            continue;
        set_attribute(module, function, "target-cpu", machine->cpu);
        /* x86 cores reorder far more than a scheduler could, and their own models are slow. */
        set_attribute(module, function, "tune-cpu",
                      module->ir.tuning->arch == RJ_ARCH_X86 ? "x86-64-v3" : machine->target->cpu);
        if (*machine->features)
            set_attribute(module, function, "target-features", machine->features);
        set_attribute(module, function, "min-legal-vector-width", bits);
        set_attribute(module, function, "prefer-vector-width", bits);
        set_attribute(module, function, "no-builtins", ""); /* no loop becomes a memset */
    }
}

rj_status rj_module_verify(rj_module *module) {
    char *message;
    if (LLVMVerifyModule(module->ir.module, LLVMReturnStatusAction, &message))
        return rj_llvm_fail("verify the kernel's IR", message);
    LLVMDisposeMessage(message);
    return RJ_OK;
}

rj_status rj_module_optimize(rj_module *module) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module->ir.module, PASSES, module->machine.llvm, options);
    LLVMDisposePassBuilderOptions(options);
    return rj_llvm_check("optimize the kernel", error);
}

rj_status rj_module_generate(rj_module *module, LLVMCodeGenFileType type,
                             LLVMMemoryBufferRef *output) {
    char *message;
    if (!LLVMTargetMachineEmitToMemoryBuffer(module->machine.llvm, module->ir.module, type,
                                             &message, output)) {
        if (!module->diagnostic)
            return RJ_OK;
        message = LLVMCreateMessage(module->diagnostic);
    }
    LLVMDisposeMemoryBuffer(*output);
    *output = NULL;
    return rj_llvm_fail("generate the kernel's code", message);
}
