/* Runs a few lines of IR over arrays, for each vector unit that the host can act as. */
#ifndef RJ_TESTS_JIT_IR_LANEWISE_H
#define RJ_TESTS_JIT_IR_LANEWISE_H

#include "jit/ir/convert.h"
#include "jit/ir/flow.h"
#include "tests/support/element.h"
#include "tests/support/unit.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <string.h>

/* Width 0 stands for a scalar. */
static const int lanewise_widths[] = {0, 1, 2, 4, 8, 16, 32, 64};

typedef struct {
    const rj_tuning *tuning;
    const char *cpu;
} vector_unit;

static inline int host_units(vector_unit units[static 3]) {
    int count = 0;
#ifdef __x86_64__
    units[count++] = (vector_unit){&rj_tuning_sse2, "x86-64"};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        units[count++] = (vector_unit){&rj_tuning_avx2, "x86-64-v3"};
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        units[count++] = (vector_unit){&rj_tuning_avx512, "x86-64-v4"};
#else
    units[count++] = (vector_unit){&rj_tuning_neon, "generic"};
#endif
    return count;
}

enum { LANEWISE_RESULTS = 3 };

/* `emit` turns two operands of type `dtype` into up to three results. */
typedef struct lanewise {
    void (*emit)(ir_builder *b, const struct lanewise *job, const ir_value *in, ir_value *out);
    rj_dtype dtype;
    int option;
    int64_t count; /* a multiple of 64 */
    const void *operands[2];
    void *results[LANEWISE_RESULTS];
} lanewise;

static inline void expect_llvm_ok(LLVMErrorRef error) {
    if (error)
        fail_msg("%s", LLVMGetErrorMessage(error));
}

static inline ir_value lanewise_function(ir_builder *b, const lanewise *job, int width) {
    const int lanes = width ? width : 1;
    ir_type lane = ir_element_type(b, job->dtype);
    ir_value function = ir_function_begin(b, "lanewise", "", "*operands *results");
    ir_loop loop = ir_loop_begin(b, "i", ir_index(b, 0), ir_index(b, job->count / lanes));
    ir_value in[2] = {0}, out[LANEWISE_RESULTS] = {0};
    for (int i = 0; i < 2 && job->operands[i]; i++) {
        ir_value array = ir_load_pointer(b, LLVMGetParam(function, 0), i, "operand");
        in[i] = ir_load(b, width ? LLVMVectorType(lane, (unsigned)width) : lane,
                        ir_offset(b, array, loop.index, lanes * element_types[job->dtype].bytes));
    }
    job->emit(b, job, in, out);
    for (int i = 0; i < LANEWISE_RESULTS && out[i]; i++) {
        ir_value array = ir_load_pointer(b, LLVMGetParam(function, 1), i, "result");
        ir_store(b, out[i], ir_offset(b, array, loop.index, lanes * ir_bits(out[i]) / 8));
    }
    ir_loop_end(b, &loop);
    ir_function_end(b);
    return function;
}

static inline void set_function_text(ir_builder *b, ir_value function, const char *key,
                                     const char *text) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(b->context, key, (unsigned)strlen(key), text,
                                                      (unsigned)strlen(text)));
}

static inline void run_lanewise(const lanewise *job, vector_unit unit, int width) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMContextRef context = LLVMContextCreate();
    ir_builder b = {context, LLVMModuleCreateWithNameInContext("lanewise", context),
                    LLVMCreateBuilderInContext(context), .tuning = unit.tuning};
    ir_value function = lanewise_function(&b, job, width);
    LLVMSetLinkage(function, LLVMExternalLinkage);
    set_function_text(&b, function, "target-cpu", unit.cpu);
    set_function_text(&b, function, "target-features", "");
    LLVMDisposeBuilder(b.builder);
    assert_false(LLVMVerifyModule(b.module, LLVMPrintMessageAction, NULL));

    LLVMOrcLLJITRef jit;
    LLVMOrcExecutorAddress address;
    LLVMOrcThreadSafeContextRef lock = LLVMOrcCreateNewThreadSafeContext();
    expect_llvm_ok(LLVMOrcCreateLLJIT(&jit, NULL));
    expect_llvm_ok(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit),
                                               LLVMOrcCreateNewThreadSafeModule(b.module, lock)));
    expect_llvm_ok(LLVMOrcLLJITLookup(jit, &address, "lanewise"));
    ((void (*)(const void *const *, void *const *))address)(job->operands, job->results);
    expect_llvm_ok(LLVMOrcDisposeLLJIT(jit));
    LLVMOrcDisposeThreadSafeContext(lock);
    LLVMContextDispose(context);
}

#endif
