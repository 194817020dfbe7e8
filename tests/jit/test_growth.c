/* Code and scratch do not grow with the array. */
#include "redjit.h"
#include "tests/support/unit.h"

typedef struct {
    const char *op;
    rj_dtype dtype;
    rj_list shape; /* the first extent grows */
    rj_list axes;
} family;

static const family families[] = {
    {"var_mean", RJ_F32, RJ_DIMS(1025, 768), RJ_AXES(1)},
    {"var_mean", RJ_F64, RJ_DIMS(20001, 20), RJ_AXES(0)},
    {"sum", RJ_I32, RJ_DIMS(1025, 1023), RJ_AXES(0)},
    {"mean", RJ_U8, RJ_DIMS(500001, 3), RJ_AXES(1)},
    {"argmax", RJ_F16, RJ_DIMS(1000003), RJ_AXES(0)},
    {"logsumexp", RJ_F32, RJ_DIMS(197, 49, 49), RJ_AXES(0, 2)},
};

static void far_more_elements_take_about_the_same_code(void **state) {
    enum { MAX_SCRATCH = (1 << 20) + 64 };
    (void)state;
    rj_context *context;
    assert_int_equal(rj_context_create(NULL, &context), RJ_OK);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        rj_op op = RJ_OP(.kind = RJ_REDUCE);
        assert_int_equal(rj_op_parse(families[i].op, &op), RJ_OK);
        op.axes = families[i].axes;
        rj_tensor x = RJ_TENSOR(.dtype = families[i].dtype, .shape = families[i].shape);
        size_t first = 0;
        for (int power = 0; power <= 8; power++, x.shape.at[0] *= 10) {
            rj_kernel *kernel;
            assert_int_equal(rj_compile(context, &op, &x, 1, NULL, &kernel), RJ_OK);
            first = first ? first : rj_kernel_code_size(kernel);
            assert_in_range(rj_kernel_code_size(kernel), first / 2, 2 * first);
            assert_in_range(rj_kernel_scratch_size(kernel), 0, MAX_SCRATCH);
            rj_kernel_release(kernel);
        }
    }
    rj_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(far_more_elements_take_about_the_same_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
