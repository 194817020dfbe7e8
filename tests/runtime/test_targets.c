/* CPUs by name: which are known, which run here, and what their code needs. */
#include "jit/llvm/host.h"
#include "tests/runtime/sums.h"

#include <elf.h>

static char *dump_var(const char *cpu, rj_stage stage) {
    char *data;
    expect_ok(rj_dump(&RJ_OP(OF(RJ_VAR)), &INPUT(RJ_F32, 1000), 1, &RJ_OPTIONS(.cpu = cpu), stage,
                      &data, NULL));
    return data;
}

static const rj_target *named(const char *name) {
    const rj_target *target;
    expect_ok(rj_target_find(name, &target));
    return target;
}

static void names_and_seeds_are_unique(void **state) {
    (void)state;
    for (size_t i = 0; i < rj_target_count; i++) {
        assert_ptr_equal(named(rj_targets[i].name), &rj_targets[i]);
        assert_int_not_equal(rj_targets[i].seed, rj_host_get()->target.seed);
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(rj_targets[i].seed, rj_targets[j].seed);
    }
    assert_ptr_equal(named("IceLake-Server"), named("icelake-server"));
}

static void an_unknown_name_lists_the_known(void **state) {
    (void)state;
    const rj_target *target;
    assert_int_equal(rj_target_find("pentium", &target), RJ_ERROR_TARGET);
    assert_non_null(strstr(rj_last_error(), "\"pentium\""));
    for (size_t i = 0; i < rj_target_count; i++)
        assert_non_null(strstr(rj_last_error(), rj_targets[i].name));
}

static void features_pick_the_tuning(void **state) {
    (void)state;
#define AVX2 "+fma,+f16c,+avx2"
#define AVX512 AVX2 ",+avx512f,+avx512vl,+avx512bw,+avx512dq"
    const struct {
        const char *features;
        const rj_tuning *tuning;
    } cases[] = {
        {"", &rj_tuning_sse2},
        {"+avx2,+f16c,+fma4,-fma", &rj_tuning_sse2},
        {AVX2, &rj_tuning_avx2},
        {AVX2 ",+avx512f,-avx512vl,-avx512bw,-avx512dq", &rj_tuning_avx2},
        {AVX512 ",+avx512vbmi2,-avx512vbmi", &rj_tuning_skylake},
        {AVX512 ",+avx512vbmi2,+avx512vbmi", &rj_tuning_icelake},
        {AVX512 ",+avx512vbmi,+sse4a", &rj_tuning_zen4},
        {AVX512 ",+avx512vbmi,+sse4a,+avx512vp2intersect", &rj_tuning_zen5},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_ptr_equal(rj_tuning_for_features(RJ_ARCH_X86, cases[i].features), cases[i].tuning);
}

static void a_host_runs_wider_schedules_but_not_missing_arithmetic(void **state) {
    (void)state;
    expect_ok(rj_target_check_runs_on(named("znver4"), named("haswell")));
    assert_int_equal(rj_target_check_runs_on(named("haswell"), named("nehalem")), RJ_ERROR_TARGET);
    assert_int_equal(rj_target_check_runs_on(named("armv8-a"), named("znver4")), RJ_ERROR_TARGET);
}

static void every_cpu_runs_here_or_is_refused(void **state) {
    (void)state;
    rj_context *context = bounded_context(0, 0);
    for (const rj_target *target = rj_targets; target < rj_targets + rj_target_count; target++) {
        rj_kernel *kernel;
        const rj_status status = rj_compile(context, &RJ_OP(OF(RJ_SUM)), &INPUT(RJ_F32, 61), 1,
                                            &RJ_OPTIONS(.cpu = target->name), &kernel);
        assert_int_equal(status, rj_target_check_runs_on(target, &rj_host_get()->target));
        assert_true(status != RJ_OK || sum_is_right(kernel, 61));
        rj_kernel_release(kernel);
    }
    rj_context_destroy(context);
}

static void expect_one_defined_global(const char *object) {
    const Elf64_Ehdr *header = (const void *)object;
    const Elf64_Shdr *table = (const void *)(object + header->e_shoff);
    while (table->sh_type != SHT_SYMTAB)
        table++;
    /* Local symbols come first, and sh_info counts them. */
    assert_int_equal(table->sh_size / sizeof(Elf64_Sym), table->sh_info + 1);
    const Elf64_Sym *symbols = (const void *)(object + table->sh_offset);
    assert_int_not_equal(symbols[table->sh_info].st_shndx, SHN_UNDEF);
}

static void every_cpu_gives_an_object_that_stands_alone(void **state) {
    (void)state;
    for (const rj_target *target = rj_targets; target < rj_targets + rj_target_count; target++) {
        char *object = dump_var(target->name, RJ_STAGE_OBJECT);
        assert_int_equal(((const Elf64_Ehdr *)object)->e_machine,
                         target->tuning->arch == RJ_ARCH_X86 ? EM_X86_64 : EM_AARCH64);
        expect_one_defined_global(object);
        rj_free(object);
    }
}

static void assembly_uses_the_cpus_own_registers(void **state) {
    (void)state;
    const struct {
        const char *cpu, *present, *absent;
    } cases[] = {{"x86-64", "%xmm", "%ymm"},
                 {"haswell", "%ymm", "%zmm"},
                 {"skylake-avx512", "%zmm", ".2d"},
                 {"neoverse-n1", ".2d", "%xmm"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *assembly = dump_var(cases[i].cpu, RJ_STAGE_ASSEMBLY);
        assert_non_null(strstr(assembly, cases[i].present));
        assert_null(strstr(assembly, cases[i].absent));
        rj_free(assembly);
    }
}

static void a_key_links_again_while_its_evicted_kernel_is_held(void **state) {
    (void)state;
    rj_context *context = bounded_context(1, 0);
    rj_kernel *first = compile_sum(context, 9);
    rj_kernel_release(compile_sum(context, 10));
    rj_kernel *second = compile_sum(context, 9);
    assert_ptr_not_equal(first, second);
    assert_string_equal(rj_kernel_name(first), rj_kernel_name(second));
    assert_true(sum_is_right(first, 9));
    rj_kernel_release(first);
    assert_true(sum_is_right(second, 9));
    rj_kernel_release(second);
    rj_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_seeds_are_unique),
        cmocka_unit_test(an_unknown_name_lists_the_known),
        cmocka_unit_test(features_pick_the_tuning),
        cmocka_unit_test(a_host_runs_wider_schedules_but_not_missing_arithmetic),
        cmocka_unit_test(every_cpu_runs_here_or_is_refused),
        cmocka_unit_test(every_cpu_gives_an_object_that_stands_alone),
        cmocka_unit_test(assembly_uses_the_cpus_own_registers),
        cmocka_unit_test(a_key_links_again_while_its_evicted_kernel_is_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
