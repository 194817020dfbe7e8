/* No kernel has an instruction that the system has not enabled. LLVM's report on the host is
 * replaced with that of a CPU with APX and AVX10, under a system that has enabled neither, nor
 * even AVX. As LLVM does, it says "+" wherever it looks at CPUID alone. */
#include "jit/llvm/host.h"
#include "jit/llvm/machine.h"
#include "tests/runtime/sums.h"
#include "tests/support/random.h"

#include <llvm-c/Core.h>

#ifdef __x86_64__

char *LLVMGetHostCPUFeatures(void) {
    return LLVMCreateMessage("+64bit,+sse2,-avx,-avx2,-fma,-f16c,-avx512f,-avx512vl,-avx512fp16,"
                             "+egpr,+push2pop2,+ppx,+ndd,+ccmp,+cf,+sha512,+sm3,+sm4,+cx8,+cmov,"
                             "+avx10.1-512");
}

/* The code is run too, so the name promises nothing. */
char *LLVMGetHostCPUName(void) {
    return LLVMCreateMessage("x86-64");
}

/* Loops in loops, so that registers run short. */
static const rj_op op = {.size = sizeof op, OF(RJ_VAR, RJ_ARGMAX), .axes = RJ_AXES(0, 2, 4)};
static const rj_tensor x = {.size = sizeof x, .dtype = RJ_F32, .shape = RJ_DIMS(5, 7, 9, 11, 301)};

static void the_host_gets_neither_apx_nor_avx(void **state) {
    (void)state;
    static const char *const signs[] = {"%r16", "%r17", "%r18", "push2", "pushp",
                                        "ccmp", "{nf}", "\tv",  "%ymm",  "%zmm"};
    char *assembly;
    expect_ok(rj_dump(&op, &x, 1, NULL, RJ_STAGE_ASSEMBLY, &assembly, NULL));
    assert_non_null(strstr(assembly, "%xmm"));
    for (int i = 0; i < COUNT_OF(signs); i++)
        if (strstr(assembly, signs[i]))
            fail_msg("the code has %s", signs[i]);
    rj_free(assembly);

    rj_context *context = bounded_context(0, 0);
    assert_true(streams_a_sum(context, 61));
    rj_context_destroy(context);
}

static void expect_all_of_apx_off(const rj_target *target) {
    static const char *const parts[] = {"-egpr", "-push2pop2", "-ppx", "-ndd",
                                        "-ccmp", "-nf",        "-cf",  "-zu"};
    rj_machine machine;
    expect_ok(rj_machine_borrow(target, RJ_TO_RUN, &machine));
    for (int i = 0; i < COUNT_OF(parts); i++) {
        const char *at = strstr(machine.features, parts[i]);
        assert_true(at && !strchr(at, '+'));
    }
    rj_machine_return(&machine);
}

/* LLVM 19 has no name that implies APX, so this checks what LLVM is told. */
static void no_cpu_name_can_bring_apx_back(void **state) {
    (void)state;
    expect_all_of_apx_off(&rj_host_get()->target);
    for (const rj_target *target = rj_targets; target < rj_targets + rj_target_count; target++)
        if (target->tuning->arch == RJ_ARCH_X86)
            expect_all_of_apx_off(target);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_gets_neither_apx_nor_avx),
        cmocka_unit_test(no_cpu_name_can_bring_apx_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

/* On Arm, LLVM reads the kernel's own list, and no CPU's name is passed on. */
static void code_for_the_host_is_generic(void **state) {
    (void)state;
    rj_machine machine;
    expect_ok(rj_machine_borrow(&rj_host_get()->target, RJ_TO_RUN, &machine));
    assert_string_equal(machine.cpu, "generic");
    rj_machine_return(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(code_for_the_host_is_generic)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
