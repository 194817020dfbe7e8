/* Exported kernels that this host can run, and what only the C API can put in a header. */
#include "tests/export/library.h"
#include "tests/export/requests.h"
#include "tests/support/run.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <dlfcn.h>
#include <string.h>

static const char *draw_runnable_cpu(random_source *rng) {
    if (random_one_in(rng, 3))
        return "native";
#ifdef __x86_64__
    return random_one_in(rng, 2) && __builtin_cpu_supports("avx2") ? "haswell" : "x86-64";
#else
    return "armv8-a";
#endif
}

static bool matches_jit(sweep_case *c, void *library) {
    trial *t = &c->trial;
    const union {
        void *address;
        rj_function function;
        rj_flexible_function flexible_function;
    } exported = {dlsym(library, JOB_SYMBOL)};
    if (!exported.address)
        return trial_fail(t, "the library lacks the symbol");
    for (int round = 0; round < 3; round++) {
        const data_kind kind = random_below(&c->rng, data_kind_count(t->request.input.dtype));
        trial_fill(t, kind, (uint32_t)random_bits(&c->rng));
        t->flexible_function = rj_kernel_flexible_function(c->kernel);
        if (!run_at_both_guards(t, rj_kernel_function(c->kernel)))
            return false;
        const uint64_t digest = trial_digest(t);
        t->flexible_function = exported.flexible_function;
        if (!run_at_both_guards(t, t->request.options.flexible ? NULL : exported.function))
            return false;
        if (trial_digest(t) != digest)
            return trial_fail(t, "the object's bits differ from the JIT's");
    }
    return true;
}

static bool has_same_bits(sweep_case *c, test_request request) {
    request.options.cpu = draw_runnable_cpu(&c->rng);
    library_path path;
    if (!sweep_compile(c, &request, NULL) || !library_make(&c->trial, "ld", &path))
        return false;
    void *library = dlopen(path.text, RTLD_NOW);
    remove(path.text);
    if (!library)
        return trial_fail(&c->trial, "dlopen: %s", dlerror());
    const bool ok = matches_jit(c, library);
    dlclose(library);
    return ok;
}

static bool same_bits_case(sweep_case *c) {
    return has_same_bits(c, draw_any_request(&c->rng));
}

static bool flexible_case(sweep_case *c) {
    return has_same_bits(c, draw_flexible_request(&c->rng));
}

static void objects_give_the_bits_of_the_jit(void **state) {
    (void)state;
    sweep("exported", 80, 1000, same_bits_case);
    sweep("exported-flexible", 15, 400, flexible_case);
}

static void header_states_constant_axes_and_output_strides(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.stats = RJ_STATS(RJ_SUM), .dialect = RJ_TENSORFLOW);
    const rj_tensor inputs[] = {
        RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(4, 5)),
        RJ_TENSOR(.dtype = RJ_I64, .shape = RJ_DIMS(1), .values = (const int64_t[]){1})};
    const rj_options options = RJ_OPTIONS(.out_strides = RJ_DIMS(-3));
    char *text;
    assert_int_equal(rj_dump(&op, inputs, 2, &options, RJ_STAGE_HEADER, &text, NULL), RJ_OK);
    assert_non_null(strstr(text, "axes       [1]\n"));
    assert_non_null(strstr(text, "outputs[0] f32, shape [4], strides [-3]: sum\n"));
    rj_free(text);
}

static void refusals_leave_no_data(void **state) {
    (void)state;
    rj_op op = RJ_OP(.stats = RJ_STATS(RJ_SUM));
    const rj_tensor x = RJ_TENSOR(.dtype = RJ_F32);
    char *text;
    assert_int_equal(rj_dump(&op, &x, 1, &RJ_OPTIONS(.symbol = ""), RJ_STAGE_OBJECT, &text, NULL),
                     RJ_ERROR_ARGUMENT);
    assert_null(text);
    memset(op.label, 'x', sizeof op.label);
    assert_int_equal(rj_dump(&op, &x, 1, NULL, RJ_STAGE_HEADER, &text, NULL), RJ_ERROR_LIMIT);
    assert_null(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_give_the_bits_of_the_jit),
        cmocka_unit_test(header_states_constant_axes_and_output_strides),
        cmocka_unit_test(refusals_leave_no_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
