/* Searches stop at an element that settles them, and miss none, wherever it lies. */
#include "redjit.h"
#include "shape/base/arith.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const rj_stat searches[] = {RJ_ANY, RJ_ALL, RJ_ARGMAX, RJ_ARGMIN};
static rj_context *context;

typedef enum { POINTER, THREADS, FLEXIBLE, POLICY, WAY_COUNT } way;

static bool gives_index(rj_stat stat) {
    return stat == RJ_ARGMAX || stat == RJ_ARGMIN;
}

/* The element that settles nothing. */
static bool plain_of(rj_stat stat) {
    return stat == RJ_ALL || stat == RJ_ARGMIN;
}

/* Has the shares taken one after another, from the last. Any order must do. */
static void run_backward(void *user, int64_t count, rj_task task, void *work) {
    (void)user;
    while (count-- > 0)
        task(work, count);
}

static void search(way how, rj_op op, rj_tensor x, const void *data, int64_t *results) {
    void *outputs[] = {results};
    op.out_dtype = gives_index(op.stats.at[0]) ? 0 : RJ_I64;
    rj_run_options options =
        RJ_RUN_OPTIONS(.threads = 3, .parallel_for = how == POLICY ? NULL : run_backward);
    if (how == FLEXIBLE) {
        options.shape = x.shape;
        for (int a = 0; a < x.shape.count; a++)
            x.shape.at[a] = RJ_UNKNOWN;
    }
    rj_kernel *kernel;
    assert_int_equal((how == POLICY ? rj_prepare : rj_compile)(
                         context, &op, &x, 1, &RJ_OPTIONS(.flexible = how == FLEXIBLE), &kernel),
                     RJ_OK);
    if (how == POINTER)
        rj_kernel_function(kernel)(&data, outputs);
    else
        assert_int_equal(rj_kernel_run(kernel, &data, 1, outputs, 1, &options), RJ_OK);
    rj_kernel_release(kernel);
}

static int64_t result_for(rj_stat stat, int64_t witness) {
    return gives_index(stat) ? rj_max(witness, 0) : (witness >= 0) != plain_of(stat);
}

/* One row has two witnesses, of which the one at `at` wins. */
static void find_witnesses(way how, rj_op op, int64_t length) {
    enum { ROWS = 3 };
    const rj_stat stat = op.stats.at[0];
    uint8_t *data = malloc((size_t)(ROWS * length));
    assert_non_null(data);
    memset(data, plain_of(stat), (size_t)(ROWS * length));
    for (int64_t at = length - 1; at >= 0; at -= 1 + rj_min(at, length - at) / 2) {
        const int64_t row = at % ROWS;
        uint8_t *winner = &data[row * length + at];
        uint8_t *loser = &data[row * length + (op.last_index ? at / 2 : (at + length) / 2)];
        int64_t results[ROWS];
        *winner = *loser = !plain_of(stat);
        search(how, op, RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(ROWS, length)), data, results);
        for (int i = 0; i < ROWS; i++)
            assert_int_equal(results[i], i == row        ? result_for(stat, at)
                                         : op.last_index ? length - 1
                                                         : result_for(stat, -1));
        *winner = *loser = plain_of(stat);
    }
    free(data);
}

static void a_witness_settles_its_own_row_alone(void **state) {
    static const int64_t lengths[] = {1025, 40003, 1500001};
    (void)state;
    for (way how = 0; how < WAY_COUNT; how++)
        for (int i = 0; i < COUNT_OF(lengths); i++)
            for (int s = 0; s < COUNT_OF(searches); s++)
                find_witnesses(
                    how,
                    RJ_OP(.stats = RJ_STATS(searches[s]), .axes = RJ_AXES(1), .last_index = s == 3),
                    lengths[i]);
}

/* In Fortran order, a later element may have a lower index. */
static void indices_out_of_order_are_all_read(void **state) {
    enum { SIDE = 2000 };
    (void)state;
    uint8_t *data = calloc(SIDE, SIDE);
    assert_non_null(data);
    data[1] = data[SIDE * (SIDE - 1)] = true;
    for (way how = 0; how < WAY_COUNT; how++) {
        int64_t index;
        search(
            how, RJ_OP(.stats = RJ_STATS(RJ_ARGMAX)),
            RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(SIDE, SIDE), .strides = RJ_DIMS(1, SIDE)),
            data, &index);
        assert_int_equal(index, SIDE - 1);
    }
    free(data);
}

/* A gibibyte, of which only 1/256 at one end can be read. */
enum { HUGE = 1 << 30, READABLE = HUGE / 256, WITNESS = 300000 };

static uint8_t *map_huge(size_t readable_from, bool plain) {
    uint8_t *data = mmap(NULL, HUGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_int_equal(mprotect(data + readable_from, READABLE, PROT_READ | PROT_WRITE), 0);
    memset(data + readable_from, plain, READABLE);
    return data;
}

/* Not through the policy, whose threads are real: one could run far ahead while another sleeps. */
static void what_follows_a_witness_is_not_read(void **state) {
    enum { PITCH = 128, WIDTH = 100, COLUMNS = 5 };
    (void)state;
    for (way how = 0; how < POLICY; how++)
        for (int s = 0; s < COUNT_OF(searches); s++) {
            const rj_stat stat = searches[s];
            rj_op op = RJ_OP(.stats = RJ_STATS(stat));
            uint8_t *data = map_huge(0, plain_of(stat));
            int64_t results[COLUMNS];
            memset(data + WITNESS, !plain_of(stat), COLUMNS);

            search(how, op, RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(HUGE)), data, results);
            assert_int_equal(results[0], result_for(stat, WITNESS));

            search(how, op,
                   RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(HUGE / PITCH, WIDTH),
                             .strides = RJ_DIMS(PITCH, 1)),
                   data, results);
            assert_int_equal(results[0],
                             result_for(stat, WITNESS / PITCH * WIDTH + WITNESS % PITCH));

            op.axes = (rj_list)RJ_AXES(0);
            search(how, op, RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(HUGE / COLUMNS, COLUMNS)),
                   data, results);
            for (int i = 0; i < COLUMNS; i++)
                assert_int_equal(results[i], result_for(stat, WITNESS / COLUMNS));
            munmap(data, HUGE);
        }
}

static void a_search_for_the_last_index_starts_at_the_end(void **state) {
    (void)state;
    uint8_t *data = map_huge(HUGE - READABLE, false);
    data[HUGE - WITNESS] = data[HUGE - WITNESS - 1] = true;
    for (way how = 0; how < POLICY; how++) {
        int64_t index;
        rj_tensor x = RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(HUGE));
        search(how, RJ_OP(.stats = RJ_STATS(RJ_ARGMAX), .last_index = true), x, data, &index);
        assert_int_equal(index, HUGE - WITNESS);
        x.strides = (rj_list)RJ_DIMS(-1);
        search(how, RJ_OP(.stats = RJ_STATS(RJ_ARGMAX)), x, data + HUGE - 1, &index);
        assert_int_equal(index, WITNESS - 1);
    }
    munmap(data, HUGE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_witness_settles_its_own_row_alone),
        cmocka_unit_test(indices_out_of_order_are_all_read),
        cmocka_unit_test(what_follows_a_witness_is_not_read),
        cmocka_unit_test(a_search_for_the_last_index_starts_at_the_end),
    };
    if (rj_context_create(NULL, &context) != RJ_OK)
        return 1;
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    rj_context_destroy(context);
    return failed;
}
