/* A run follows its caller's floating-point mode on every thread, and a compile ignores it. */
#include "runtime/process/float_mode.h"
#include "tests/runtime/sums.h"
#include "tests/support/random.h"

#include <fenv.h>
#include <math.h>
#include <pthread.h>

#if defined(__x86_64__)
enum { FLUSH_TO_ZERO = 1 << 15, DENORMALS_ARE_ZERO = 1 << 6, UPWARD = 2 << 13 };
#else
enum { FLUSH_TO_ZERO = 1 << 24, DENORMALS_ARE_ZERO = FLUSH_TO_ZERO, UPWARD = 1 << 22 };
#endif

enum { DEFAULT = RJ_DEFAULT_FLOAT_MODE, ELEMENTS = 1 << 21, MANY_ROWS = 64 };

/* Each mode, with an element whose sums it changes. */
static const struct {
    rj_float_mode mode;
    double element;
} modes[] = {{DEFAULT | FLUSH_TO_ZERO, 1e-320},
             {DEFAULT | DENORMALS_ARE_ZERO, 1e-320},
             {DEFAULT | UPWARD, 0.1}};

static rj_context *context;
static double data[ELEMENTS];

static int set_up(void **state) {
    (void)state;
    return rj_context_create(NULL, &context);
}

static int tear_down(void **state) {
    (void)state;
    rj_context_destroy(context);
    return 0;
}

static void on_a_new_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, function, argument), 0);
    pthread_join(thread, NULL);
}

/* Running */

typedef struct {
    double at[MANY_ROWS];
} sums;

static sums sum_alone(const rj_kernel *kernel, rj_float_mode mode) {
    sums out = {0};
    const rj_float_mode own = rj_float_mode_swap(mode);
    rj_kernel_function(kernel)((const void *[]){data}, (void *[]){out.at});
    rj_float_mode_swap(own);
    return out;
}

static sums sum_shared(const rj_kernel *kernel, rj_float_mode mode, const rj_run_options *options) {
    sums out = {0};
    const rj_float_mode own = rj_float_mode_swap(mode);
    rj_kernel_run(kernel, (const void *[]){data}, 1, (void *[]){out.at}, 1, options);
    rj_float_mode_swap(own);
    return out;
}

static bool same_bits(sums a, sums b) {
    return memcmp((const char *)&a, (const char *)&b, sizeof a) == 0;
}

typedef struct {
    const rj_kernel *kernel;
    rj_float_mode workers_mode;
    rj_float_mode callers_mode;
    sums result;
    int64_t tasks_that_kept_the_mode;
} meeting;

/* Many rows are shared as units, and one as chunks. Each mode is tried on either side. */
static void in_each_meeting(void (*meet)(meeting *)) {
    for (int rows = 1; rows <= MANY_ROWS; rows *= MANY_ROWS) {
        rj_kernel *kernel;
        expect_ok(rj_compile(context, &RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(1)),
                             &INPUT(RJ_F64, rows, ELEMENTS / rows), 1, NULL, &kernel));
        for (int m = 0; m < COUNT_OF(modes); m++) {
            for (int i = 0; i < ELEMENTS; i++)
                data[i] = modes[m].element;
            const rj_float_mode pair[] = {DEFAULT, modes[m].mode};
            const sums expected[] = {sum_alone(kernel, pair[0]), sum_alone(kernel, pair[1])};
            assert_false(same_bits(expected[0], expected[1]));
            for (int side = 0; side < 2; side++) {
                meeting it = {
                    .kernel = kernel, .workers_mode = pair[!side], .callers_mode = pair[side]};
                meet(&it);
                assert_true(same_bits(it.result, expected[side]));
            }
        }
        rj_kernel_release(kernel);
    }
}

/* A new thread has no workers yet, so the first run's are born in its mode. */
static void *run_twice(void *argument) {
    meeting *it = argument;
    sum_shared(it->kernel, it->workers_mode, &RJ_RUN_OPTIONS(.threads = 2));
    it->result = sum_shared(it->kernel, it->callers_mode, &RJ_RUN_OPTIONS(.threads = 2));
    return NULL;
}

static void meet_default_workers(meeting *it) {
    on_a_new_thread(run_twice, it);
}

static void default_workers_take_the_callers_mode(void **state) {
    (void)state;
    in_each_meeting(meet_default_workers);
}

static void in_the_workers_mode(void *user, int64_t count, rj_task task, void *work) {
    meeting *it = user;
    const rj_float_mode callers = rj_float_mode_swap(it->workers_mode);
    for (int64_t index = 0; index < count; index++) {
        task(work, index);
        it->tasks_that_kept_the_mode += rj_float_mode_get() == it->workers_mode;
    }
    rj_float_mode_swap(callers);
}

static void meet_own_workers(meeting *it) {
    it->result =
        sum_shared(it->kernel, it->callers_mode,
                   &RJ_RUN_OPTIONS(.threads = 2, .parallel_for = in_the_workers_mode, .user = it));
    assert_int_equal(it->tasks_that_kept_the_mode, 2);
}

static void a_callers_workers_take_its_mode_and_get_their_own_back(void **state) {
    (void)state;
    in_each_meeting(meet_own_workers);
}

/* Compiling */

static void round_upward(void) {
    fesetround(FE_UPWARD);
}

static void round_downward(void) {
    fesetround(FE_DOWNWARD);
}

static void flush_subnormals(void) {
    rj_float_mode_set(DEFAULT | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
}

static void trap_on_everything(void) {
    feenableexcept(FE_ALL_EXCEPT);
}

static void stay_as_is(void) {
}

static void (*const changes[])(void) = {round_upward, round_downward, flush_subnormals,
                                        trap_on_everything};

static char *dump_after(void (*change)(void), const rj_op *op, rj_dtype dtype, rj_stage stage) {
    char *text;
    change();
    const rj_float_mode changed = rj_float_mode_get();
    const rj_status status = rj_dump(op, &INPUT(dtype, 7, 1001), 1, NULL, stage, &text, NULL);
    const rj_float_mode after = rj_float_mode_get();
    fesetenv(FE_DFL_ENV);
    expect_ok(status);
    assert_int_equal(after, changed);
    return text;
}

static void a_dump_is_the_same_in_every_mode(void **state) {
    (void)state;
    const rj_op reals = RJ_OP(OF(RJ_VAR, RJ_MEAN, RJ_LOGSUMEXP), .correction = RJ_REAL(0.1));
    const rj_op quantized = RJ_OP(OF(RJ_MEAN), .in_quantization = RJ_QUANTIZED(0.1, 3),
                                  .out_quantization = RJ_QUANTIZED(0.7, 1));
    const rj_stage stages[] = {RJ_STAGE_PLAN, RJ_STAGE_ASSEMBLY, RJ_STAGE_HEADER};
    for (int i = 0; i < 2 * COUNT_OF(stages); i++) {
        const rj_op *op = i % 2 ? &quantized : &reals;
        const rj_dtype dtype = i % 2 ? RJ_I8 : RJ_F64;
        char *expected = dump_after(stay_as_is, op, dtype, stages[i / 2]);
        for (int c = 0; c < COUNT_OF(changes); c++) {
            char *text = dump_after(changes[c], op, dtype, stages[i / 2]);
            assert_string_equal(text, expected);
            rj_free(text);
        }
        rj_free(expected);
    }
}

/* Compiles in a changed mode, and runs in the default one. */
static double result_after(void (*change)(void), const rj_op *op, double element) {
    const double values[] = {element, 2 * element, 4 * element};
    rj_context *own = NULL;
    rj_kernel *kernel;
    change();
    rj_context_create(NULL, &own);
    const rj_status status = rj_compile(own, op, &INPUT(RJ_F64, 3), 1, NULL, &kernel);
    rj_context_destroy(own);
    fesetenv(FE_DFL_ENV);
    expect_ok(status);
    double result = NAN;
    rj_kernel_function(kernel)((const void *[]){values}, (void *[]){&result});
    rj_kernel_release(kernel);
    return result;
}

static void a_kernel_is_the_same_in_every_mode(void **state) {
    (void)state;
    const rj_op ops[] = {
        RJ_OP(OF(RJ_VAR), .correction = RJ_REAL(0.1)),
        RJ_OP(OF(RJ_MEAN), .dialect = RJ_MINDSPORE, .axes = RJ_AXES(0), .reduce_to_end = true,
              .coeff = 1e-320),
    };
    for (int i = 0; i < COUNT_OF(ops); i++)
        for (int c = 0; c < COUNT_OF(changes); c++)
            assert_true(result_after(changes[c], &ops[i], 1e100) ==
                        result_after(stay_as_is, &ops[i], 1e100));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_workers_take_the_callers_mode),
        cmocka_unit_test(a_callers_workers_take_its_mode_and_get_their_own_back),
        cmocka_unit_test(a_dump_is_the_same_in_every_mode),
        cmocka_unit_test(a_kernel_is_the_same_in_every_mode),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
