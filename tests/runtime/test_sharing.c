/* One context among many threads. Only the main thread may assert, so the others count faults. */
#include "tests/runtime/sums.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 8, KEYS = 6 };

typedef struct {
    rj_context *context;
    pthread_barrier_t together;
    atomic_int joined;
    atomic_int faults;
} team;

/* Gives the cache's counters once every thread has done `work` without a fault. */
static rj_cache_info run_team(size_t max_kernels, void *(*work)(void *)) {
    team shared = {.context = bounded_context(max_kernels, 0)};
    pthread_t threads[THREADS];
    assert_int_equal(pthread_barrier_init(&shared.together, NULL, THREADS), 0);
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(pthread_create(&threads[t], NULL, work, &shared), 0);
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    pthread_barrier_destroy(&shared.together);

    const rj_cache_info info = cache_info(shared.context);
    rj_context_destroy(shared.context);
    assert_int_equal(shared.faults, 0);
    return info;
}

static void use_key(team *shared, int key) {
    const int length = 2 + key;
    rj_kernel *kernel = compile_sum(shared->context, length);
    shared->faults += !sum_is_right(kernel, length);
    rj_kernel_release(kernel);
}

static void *ask_in_step(void *argument) {
    team *shared = argument;
    for (int key = 0; key < KEYS; key++) {
        pthread_barrier_wait(&shared->together);
        use_key(shared, key);
    }
    return NULL;
}

static void each_key_compiles_once(void **state) {
    (void)state;
    const rj_cache_info info = run_team(0, ask_in_step);
    assert_int_equal(info.misses, KEYS);
    assert_int_equal(info.hits, KEYS * (THREADS - 1));
}

static void *ask_out_of_step(void *argument) {
    team *shared = argument;
    const int first = shared->joined++;
    pthread_barrier_wait(&shared->together);
    for (int i = 0; i < 2 * KEYS; i++)
        use_key(shared, (first + i) % KEYS);
    return NULL;
}

static void a_tiny_cache_keeps_its_books(void **state) {
    (void)state;
    const rj_cache_info info = run_team(2, ask_out_of_step);
    assert_int_equal(info.hits + info.misses, THREADS * 2 * KEYS);
    assert_int_equal(info.kernels, 2);
    assert_int_equal(info.evictions, info.misses - 2);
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
        cmocka_unit_test(each_thread_keeps_its_own_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
