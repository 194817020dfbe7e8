/* rj_kernel_run: who does the work, in whose memory, and what it refuses. */
#include "tests/runtime/sums.h"
#include "tests/support/random.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ELEMENTS = 1 << 22, MANY_ROWS = 1 << 10, UNTOUCHED = 0xA5 };

typedef struct {
    double var[MANY_ROWS];
    double mean[MANY_ROWS];
} results;

static rj_context *context;
static double data[ELEMENTS];

static int set_up(void **state) {
    (void)state;
    random_source rng = {1};
    for (int i = 0; i < ELEMENTS; i++)
        data[i] = 1000 + random_fraction(&rng);
    return rj_context_create(NULL, &context);
}

static int tear_down(void **state) {
    (void)state;
    rj_context_destroy(context);
    return 0;
}

static rj_kernel *var_mean(int64_t rows, int64_t columns) {
    rj_kernel *kernel;
    expect_ok(rj_compile(context, &RJ_OP(OF(RJ_VAR, RJ_MEAN), .axes = RJ_AXES(1)),
                         &INPUT(RJ_F64, rows, columns), 1, NULL, &kernel));
    return kernel;
}

static rj_status run(const rj_kernel *kernel, const rj_run_options *options, results *out) {
    memset(out, UNTOUCHED, sizeof *out);
    return rj_kernel_run(kernel, (const void *[]){data}, 1, (void *[]){out->var, out->mean}, 2,
                         options);
}

static void expect_the_functions_bits(const rj_kernel *kernel, const rj_run_options *options) {
    results direct;
    memset(&direct, UNTOUCHED, sizeof direct);
    rj_kernel_function(kernel)((const void *[]){data}, (void *[]){direct.var, direct.mean});
    assert_true(direct.mean[0] > 1000 && direct.mean[0] < 1001);

    results threaded;
    expect_ok(run(kernel, options, &threaded));
    assert_memory_equal(&threaded, &direct, sizeof direct);
}

/* A parallel-for that counts its tasks in `user`, and runs them in the least expected order. */
static void backwards(void *user, int64_t count, rj_task task, void *work) {
    *(int64_t *)user += count;
    while (count-- > 0)
        task(work, count);
}

static int64_t tasks_made(const rj_kernel *kernel, int32_t threads) {
    int64_t tasks = 0;
    expect_the_functions_bits(
        kernel, &RJ_RUN_OPTIONS(.threads = threads, .parallel_for = backwards, .user = &tasks));
    return tasks;
}

static void large_work_is_shared_within_the_limit(void **state) {
    (void)state;
    static const int rows[] = {1, 3, MANY_ROWS};
    static const int32_t limits[] = {2, 3, 8, INT32_MAX};
    for (size_t r = 0; r < sizeof rows / sizeof rows[0]; r++) {
        rj_kernel *kernel = var_mean(rows[r], ELEMENTS / rows[r]);
        expect_the_functions_bits(kernel, NULL);
        assert_int_equal(tasks_made(kernel, 1), 0);
        assert_in_range(tasks_made(kernel, 0), 0, rj_default_threads());
        for (size_t l = 0; l < sizeof limits / sizeof limits[0]; l++) {
            assert_in_range(tasks_made(kernel, limits[l]), 2, limits[l]);
            expect_the_functions_bits(kernel, &RJ_RUN_OPTIONS(.threads = limits[l]));
        }
        rj_kernel_release(kernel);
    }
}

static void small_work_stays_with_the_caller(void **state) {
    (void)state;
    rj_kernel *kernel = var_mean(8, 100);
    assert_int_equal(tasks_made(kernel, 8), 0);
    assert_int_equal(rj_kernel_scratch_size(kernel), 0);
    rj_kernel_release(kernel);
}

static size_t touched(const unsigned char *bytes, size_t size) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i] != UNTOUCHED;
    return count;
}

static void scratch_of_any_alignment_is_used_within_its_size(void **state) {
    (void)state;
    enum { MARGIN = 128 };
    rj_kernel *kernel = var_mean(1, ELEMENTS);
    const size_t size = rj_kernel_scratch_size(kernel);
    unsigned char *buffer = malloc(size + MARGIN);
    int64_t tasks = 0;
    for (size_t offset = 0; offset < 64; offset += 7) {
        memset(buffer, UNTOUCHED, size + MARGIN);
        /* On a busy machine, the default parallel-for may leave the work with the caller. */
        expect_the_functions_bits(
            kernel, &RJ_RUN_OPTIONS(.threads = 2, .parallel_for = backwards, .user = &tasks,
                                    .scratch = buffer + offset, .scratch_size = size));
        assert_true(touched(buffer + offset, size) > 0);
        assert_int_equal(touched(buffer, size + MARGIN), touched(buffer + offset, size));
    }
    free(buffer);
    rj_kernel_release(kernel);
}

static void bad_options_leave_the_outputs_alone(void **state) {
    (void)state;
    rj_kernel *kernel = var_mean(1, ELEMENTS);
    results out;
    char scratch[5];
    expect_refusal(run(kernel, &(rj_run_options){0}, &out), RJ_ERROR_ARGUMENT,
                   "options has size 0");
    expect_refusal(run(kernel, &RJ_RUN_OPTIONS(.threads = -2), &out), RJ_ERROR_ARGUMENT,
                   "options.threads is -2");
    expect_refusal(
        run(kernel, &RJ_RUN_OPTIONS(.scratch = scratch, .scratch_size = sizeof scratch), &out),
        RJ_ERROR_ARGUMENT, "options.scratch_size is 5, but the kernel needs");
    assert_int_equal(touched((const unsigned char *)&out, sizeof out), 0);
    rj_kernel_release(kernel);
}

static void bad_operands(void **state) {
    (void)state;
    rj_kernel *kernel = var_mean(8, 100);
    results out;
    const void *in[] = {data, data};
    void *outs[] = {out.var, out.mean};
    const rj_status refused = RJ_ERROR_ARGUMENT;
    expect_refusal(rj_kernel_run(NULL, in, 1, outs, 2, NULL), refused, "kernel is NULL");
    expect_refusal(rj_kernel_run(kernel, NULL, 1, outs, 2, NULL), refused, "inputs is NULL");
    expect_refusal(rj_kernel_run(kernel, in, 1, NULL, 2, NULL), refused, "outputs is NULL");
    expect_refusal(rj_kernel_run(kernel, in, 2, outs, 2, NULL), refused, "input_count is 2");
    expect_refusal(rj_kernel_run(kernel, in, 1, outs, 1, NULL), refused,
                   "output_count is 1, but the kernel takes 2");
    outs[1] = NULL;
    expect_refusal(rj_kernel_run(kernel, in, 1, outs, 2, NULL), refused, "outputs[1] is NULL");
    outs[1] = (char *)out.mean + 4;
    expect_refusal(rj_kernel_run(kernel, in, 1, outs, 2, NULL), refused, "not aligned to 8 bytes");
    outs[1] = out.mean;
    in[0] = NULL;
    expect_refusal(rj_kernel_run(kernel, in, 1, outs, 2, NULL), refused, "inputs[0] is NULL");
    rj_kernel_release(kernel);
}

static void empty_arrays_may_be_null(void **state) {
    (void)state;
    const void *nothing[] = {NULL};
    rj_kernel *no_outputs = var_mean(0, 5);
    expect_ok(rj_kernel_run(no_outputs, nothing, 1, (void *[]){NULL, NULL}, 2, NULL));
    rj_kernel_release(no_outputs);

    float sum = -1;
    rj_kernel *no_inputs = compile_sum(context, 0);
    expect_ok(rj_kernel_run(no_inputs, nothing, 1, (void *[]){&sum}, 1, NULL));
    assert_true(sum == 0);
    rj_kernel_release(no_inputs);
}

static void a_forked_child_compiles_and_runs_on_threads(void **state) {
    (void)state;
    const rj_run_options two_threads = RJ_RUN_OPTIONS(.threads = 2);
    rj_kernel *kernel = var_mean(1, ELEMENTS);
    results in_parent;
    expect_ok(run(kernel, &two_threads, &in_parent));

    const pid_t child = fork();
    if (child == 0) {
        alarm(120); /* a child that hangs must not hang the suite */
        results in_child;
        const bool ran = run(kernel, &two_threads, &in_child) == RJ_OK;
        _exit(!(ran && in_child.var[0] == in_parent.var[0] &&
                sum_is_right(compile_sum(context, 11), 11)));
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    expect_the_functions_bits(kernel, &two_threads);
    rj_kernel_release(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_work_is_shared_within_the_limit),
        cmocka_unit_test(small_work_stays_with_the_caller),
        cmocka_unit_test(scratch_of_any_alignment_is_used_within_its_size),
        cmocka_unit_test(bad_options_leave_the_outputs_alone),
        cmocka_unit_test(bad_operands),
        cmocka_unit_test(empty_arrays_may_be_null),
        cmocka_unit_test(a_forked_child_compiles_and_runs_on_threads),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
