/* One context among many threads. Only the main thread may assert, so the others count faults. */
#include "tests/runtime/footprint.h"
#include "tests/runtime/sums.h"
#include "tests/support/sweep.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 8, KEYS = 6 };

typedef struct {
    rj_context *context;
    pthread_t threads[THREADS];
    pthread_barrier_t together;
    atomic_int joined;
    atomic_int faults;
} team;

static void start_team(team *shared, unsigned meeting, void *(*work)(void *)) {
    assert_int_equal(pthread_barrier_init(&shared->together, NULL, meeting), 0);
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(pthread_create(&shared->threads[t], NULL, work, shared), 0);
}

static void join_team(team *shared) {
    for (int t = 0; t < THREADS; t++)
        pthread_join(shared->threads[t], NULL);
    pthread_barrier_destroy(&shared->together);
    assert_int_equal(shared->faults, 0);
}

/* Gives the cache's counters once every thread has done `work` without a fault. */
static rj_cache_info run_team(size_t max_kernels, void *(*work)(void *)) {
    team shared = {.context = bounded_context(max_kernels, 0)};
    start_team(&shared, THREADS, work);
    join_team(&shared);
    const rj_cache_info info = cache_info(shared.context);
    rj_context_destroy(shared.context);
    return info;
}

static int requests_per_thread(void) {
    return KEYS * (full_run() ? 200 : 3);
}

static void use_key(team *shared, int key) {
    const int length = 2 + key;
    rj_kernel *kernel = compile_sum(shared->context, length);
    shared->faults += !sum_is_right(kernel, length);
    rj_kernel_release(kernel);
}

static void *ask_in_step(void *argument) {
    team *shared = argument;
    for (int i = 0; i < requests_per_thread(); i++) {
        pthread_barrier_wait(&shared->together);
        use_key(shared, i % KEYS);
    }
    return NULL;
}

/* The tiny cache has evicted each key by the time that it comes round again. */
static void each_key_compiles_once(void **state) {
    (void)state;
    assert_int_equal(run_team(0, ask_in_step).misses, KEYS);
    const rj_cache_info tiny = run_team(2, ask_in_step);
    assert_int_equal(tiny.misses, requests_per_thread());
    assert_int_equal(tiny.hits, requests_per_thread() * (THREADS - 1));
}

static void *ask_out_of_step(void *argument) {
    team *shared = argument;
    const int first = shared->joined++;
    pthread_barrier_wait(&shared->together);
    for (int i = 0; i < requests_per_thread(); i++)
        use_key(shared, (first + i) % KEYS);
    return NULL;
}

static void a_tiny_cache_keeps_its_books(void **state) {
    (void)state;
    const rj_cache_info info = run_team(2, ask_out_of_step);
    assert_int_equal(info.hits + info.misses, THREADS * requests_per_thread());
    assert_int_equal(info.kernels, 2);
    assert_int_equal(info.evictions, info.misses - 2);
}

static void *use_every_service(void *argument) {
    team *shared = argument;
    pthread_barrier_wait(&shared->together);
    for (int i = 0; i < requests_per_thread() / KEYS; i++) {
        const int length = 2 + shared->joined++ % KEYS;
        rj_context *own = NULL;
        rj_context_create(NULL, &own);
        shared->faults += !streams_a_sum(i % 2 ? own : shared->context, length);
        rj_context_destroy(own);

        char *text;
        shared->faults += rj_dump(&RJ_OP(OF(RJ_SUM)), &INPUT(RJ_F32, length), 1, NULL,
                                  RJ_STAGE_ASSEMBLY, &text, NULL) != RJ_OK;
        rj_free(text);
    }
    return NULL;
}

static void accumulators_dumps_and_contexts_overlap(void **state) {
    (void)state;
    assert_int_equal(run_team(2, use_every_service).kernels, 2);
}

static void two_contexts_share_nothing(void **state) {
    (void)state;
    rj_context *small = bounded_context(1, 0);
    rj_context *large = bounded_context(0, 0);
    rj_kernel *of_large = compile_sum(large, 5);
    const rj_cache_info before = cache_info(large);

    rj_kernel *of_small = compile_sum(small, 5);
    assert_true(rj_kernel_function(of_small) != rj_kernel_function(of_large));
    rj_kernel_release(of_small);
    rj_kernel_release(compile_sum(small, 6));
    assert_int_equal(cache_info(small).misses, 2);
    assert_int_equal(cache_info(small).evictions, 1);
    rj_context_destroy(small);

    const rj_cache_info after = cache_info(large);
    assert_memory_equal(&after, &before, sizeof after);
    assert_true(sum_is_right(of_large, 5));
    rj_kernel_release(of_large);
    rj_context_destroy(large);
}

/* The main thread destroys the context meanwhile, and any thread may be the last to let go. */
static void *outlive_the_context(void *argument) {
    team *shared = argument;
    const int length = 2 + shared->joined++ % KEYS;
    rj_kernel *kernel = compile_sum(shared->context, length);
    rj_accumulator *accumulator = start_sum(shared->context);
    pthread_barrier_wait(&shared->together);
    shared->faults += !finish_sum(accumulator, length);
    shared->faults += !sum_is_right(kernel, length);
    rj_kernel_release(kernel);
    return NULL;
}

static void a_context_goes_while_its_handles_are_in_use(void **state) {
    (void)state;
    const size_t code_at_first = measure_footprint().code;
    for (int round = full_run() ? 100 : 2; round > 0; round--) {
        team shared = {.context = bounded_context(2, 0)};
        start_team(&shared, THREADS + 1, outlive_the_context);
        pthread_barrier_wait(&shared.together);
        rj_context_destroy(shared.context);
        join_team(&shared);
    }
    assert_int_equal(measure_footprint().code, code_at_first);
}

static void *fail_in_step(void *argument) {
    team *shared = argument;
    const int length = -1 - shared->joined++;
    char expected[32];
    (void)snprintf(expected, sizeof expected, "shape[0] is %d,", length);
    shared->faults += compile_sum(shared->context, length) != NULL;
    pthread_barrier_wait(&shared->together);
    shared->faults += !strstr(rj_last_error(), expected);
    return NULL;
}

static void each_thread_keeps_its_own_message(void **state) {
    (void)state;
    assert_int_equal(run_team(0, fail_in_step).misses, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_compiles_once),
        cmocka_unit_test(a_tiny_cache_keeps_its_books),
        cmocka_unit_test(accumulators_dumps_and_contexts_overlap),
        cmocka_unit_test(two_contexts_share_nothing),
        cmocka_unit_test(a_context_goes_while_its_handles_are_in_use),
        cmocka_unit_test(each_thread_keeps_its_own_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
