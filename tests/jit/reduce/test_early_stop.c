/* any and all stop at an element that settles them, and miss none, wherever it lies. */
#include "redjit.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROWS = 3 };

static rj_kernel *compile(rj_stat stat, int64_t rows, int64_t length) {
    const rj_op op = RJ_OP(.stats = RJ_STATS(stat), .axes = RJ_AXES(1));
    const rj_tensor x = RJ_TENSOR(.dtype = RJ_U8, .shape = RJ_DIMS(rows, length));
    rj_context *context;
    rj_kernel *kernel;
    assert_int_equal(rj_context_create(NULL, &context), RJ_OK);
    assert_int_equal(rj_compile(context, &op, &x, 1, NULL, &kernel), RJ_OK);
    rj_context_destroy(context);
    return kernel;
}

static void find_lone_witnesses(rj_stat stat, int64_t length) {
    const uint8_t plain = stat == RJ_ALL;
    rj_kernel *kernel = compile(stat, ROWS, length);
    uint8_t *data = malloc((size_t)(ROWS * length));
    assert_non_null(data);
    memset(data, plain, (size_t)(ROWS * length));
    for (int64_t at = length - 1; at >= 0; at -= 1 + (length - at) / 8) {
        const int64_t row = at % ROWS;
        uint8_t results[ROWS];
        data[row * length + at] = !plain;
        rj_kernel_function(kernel)((const void *[]){data}, (void *[]){results});
        for (int i = 0; i < ROWS; i++)
            assert_int_equal(results[i], i == row ? !plain : plain);
        data[row * length + at] = plain;
    }
    free(data);
    rj_kernel_release(kernel);
}

static void a_lone_witness_settles_its_own_row_alone(void **state) {
    static const int64_t lengths[] = {1025, 40003, 3000001};
    (void)state;
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        find_lone_witnesses(RJ_ANY, lengths[i]);
        find_lone_witnesses(RJ_ALL, lengths[i]);
    }
}

static void what_follows_a_witness_is_not_read(void **state) {
    enum { LENGTH = 256 << 10, READABLE = 64 << 10 };
    (void)state;
    uint8_t *data = mmap(NULL, LENGTH, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(data, READABLE, PROT_READ), 0);
    rj_kernel *kernel = compile(RJ_ALL, 1, LENGTH);
    uint8_t result = 1;
    rj_kernel_function(kernel)((const void *[]){data}, (void *[]){&result});
    assert_int_equal(result, 0);
    rj_kernel_release(kernel);
    munmap(data, LENGTH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_witness_settles_its_own_row_alone),
        cmocka_unit_test(what_follows_a_witness_is_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
