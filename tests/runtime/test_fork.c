/* Forks in the midst of other threads' work. Parent and child then do all the same things. */
#include "tests/runtime/sums.h"
#include "tests/support/sweep.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 3, KEYS = 5, ELEMENTS = 1 << 20, PATIENCE_SECONDS = 300 };

static int32_t ones[ELEMENTS];
static rj_context *context;
static rj_kernel *large_sum;
static atomic_bool is_over;
static atomic_int chores_begun;
static atomic_int faults;

static bool compiles(int length) {
    rj_kernel *kernel = compile_sum(context, length);
    const bool is_right = sum_is_right(kernel, length);
    rj_kernel_release(kernel);
    return is_right;
}

static bool runs_on_threads(int length) {
    int64_t sum = 0;
    rj_kernel_run(large_sum, (const void *[]){ones}, 1, (void *[]){&sum}, 1,
                  &RJ_RUN_OPTIONS(.threads = 2 + length % 2));
    return sum == ELEMENTS;
}

static bool streams_in_a_new_context(int length) {
    rj_context *own;
    rj_context_create(NULL, &own);
    const bool is_right = streams_a_sum(own, length);
    rj_context_destroy(own);
    return is_right;
}

static bool (*const chores[])(int) = {compiles, runs_on_threads, compiles,
                                      streams_in_a_new_context};

static bool does_every_chore(int number) {
    bool is_right = true;
    for (int i = 0; i < COUNT_OF(chores); i++)
        is_right &= chores[i](2 + (number + i) % KEYS);
    return is_right;
}

static bool a_child_does_every_chore(int number) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS); /* a child that hangs must not hang the suite */
        const bool is_right = does_every_chore(number);
        rj_kernel_release(large_sum);
        rj_context_destroy(context);
        _exit(!is_right);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void *keep_busy(void *unused) {
    while (!is_over) {
        const int number = chores_begun++;
        faults += !chores[number % COUNT_OF(chores)](2 + number % KEYS);
    }
    return unused;
}

static void *keep_forking(void *unused) {
    for (int number = full_run() ? 250 : 6; number > 0 && !faults; number--) {
        faults += !runs_on_threads(number); /* so that this thread has OpenMP workers */
        faults += !a_child_does_every_chore(number);
    }
    return unused;
}

static void children_compile_and_run(void **state) {
    (void)state;
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    print_message("A sanitizer's own locks do not survive a fork among threads.\n");
    skip();
#endif
    for (int i = 0; i < ELEMENTS; i++)
        ones[i] = 1;
    context = bounded_context(2, 0);
    expect_ok(
        rj_compile(context, &RJ_OP(OF(RJ_SUM)), &INPUT(RJ_I32, ELEMENTS), 1, NULL, &large_sum));

    pthread_t workers[WORKERS], second_forker;
    for (int t = 0; t < WORKERS; t++)
        assert_int_equal(pthread_create(&workers[t], NULL, keep_busy, NULL), 0);
    assert_int_equal(pthread_create(&second_forker, NULL, keep_forking, NULL), 0);
    keep_forking(NULL);
    pthread_join(second_forker, NULL);
    is_over = true;
    for (int t = 0; t < WORKERS; t++)
        pthread_join(workers[t], NULL);

    assert_int_equal(faults, 0);
    assert_true(chores_begun > WORKERS);
    assert_true(does_every_chore(0));
    rj_kernel_release(large_sum);
    rj_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(children_compile_and_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
