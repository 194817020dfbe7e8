/* What a server relies on: no_compile, and a start that needs nothing of LLVM's. */
#include "runtime/code/stock.h"
#include "shape/plan/general.h"
#include "tests/runtime/footprint.h"
#include "tests/runtime/sums.h"

#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 300 };

static const rj_options no_compile = {.size = sizeof no_compile, .no_compile = true};

/* These take the place of the build's shelves, so that the test is the same with stock or without.
 */
static rj_stock_kernel stocked;
static const rj_stock_shelf shelves[] = {{"x86-64-v3", RJ_F64, 1, &stocked},
                                         {"x86-64-v4", RJ_F64, 1, &stocked}};
const rj_stock_shelf *const rj_stock_shelves[] = {&shelves[0], &shelves[1], NULL};

static void measure_no_work(const int64_t *shape, const int64_t *strides, int64_t pieces,
                            rj_call *call) {
    (void)shape, (void)strides, (void)pieces;
    call->pieces.units = 0;
}

static void stock_the_sum(const rj_op *op, const rj_tensor *input) {
    rj_key key;
    rj_plan general;
    expect_ok(rj_key_make(op, input, 1, NULL, &key));
    assert_true(rj_generalise(&key.plan, &general, &(rj_binding){0}));
    stocked = (rj_stock_kernel){.hash = rj_plan_hash(&general, rj_stock_target_for(&general)->seed),
                                .measure = measure_no_work};
}

/* It must be the first test of the process. */
static void a_stock_kernel_starts_no_llvm(void **state) {
    (void)state;
    if (!rj_stock_target())
        skip();
    const rj_op op = RJ_OP(OF(RJ_SUM));
    stock_the_sum(&op, &INPUT(RJ_F64, 9));
    const size_t code_before = measure_footprint().code;
    for (int may_compile = 0; may_compile <= 1; may_compile++) {
        rj_context *context = bounded_context(0, 0);
        for (int length = 9; length <= 10; length++) {
            rj_kernel *kernel;
            expect_ok(rj_prepare(context, &op, &INPUT(RJ_F64, length), 1,
                                 may_compile ? NULL : &no_compile, &kernel));
            rj_kernel_release(kernel);
        }
        const rj_cache_info info = cache_info(context);
        assert_true(info.stock_hits == 1 && info.misses == 1 && info.hits == 1 && !info.compiles);
        assert_int_equal(measure_footprint().code, code_before);
        rj_context_destroy(context);
    }
    assert_null(LLVMGetFirstTarget());

    rj_context *context = bounded_context(0, 0);
    rj_kernel_release(compile_sum(context, 3));
    assert_non_null(LLVMGetFirstTarget());
    rj_context_destroy(context);
}

static void each_call_refuses_until_the_kernel_is_there(void **state) {
    (void)state;
    rj_context *context = bounded_context(0, 0);
    const rj_op op = RJ_OP(OF(RJ_SUM));
    const rj_tensor input = INPUT(RJ_F32, 3);
    const void *data[] = {(float[]){1, 2, 4}};
    float sum = -1;
    void *outputs[] = {&sum};
    rj_kernel *kernel;
    expect_refusal(rj_compile(context, &op, &input, 1, &no_compile, &kernel), RJ_ERROR_NOT_COMPILED,
                   "no_compile");
    assert_null(kernel);
    expect_refusal(rj_prepare(context, &op, &input, 1, &no_compile, &kernel), RJ_ERROR_NOT_COMPILED,
                   "no_compile");
    expect_refusal(rj_run(context, &op, &input, data, 1, outputs, 1, &no_compile, NULL),
                   RJ_ERROR_NOT_COMPILED, "no_compile");
    assert_true(sum == -1 && cache_info(context).misses == 0);

    /* What lies beyond the options of release 1.0 is not theirs. */
    const rj_options old = {.size = offsetof(rj_options, flexible), .no_compile = true};
    expect_ok(rj_prepare(context, &op, &input, 1, &old, &kernel));
    rj_kernel_release(kernel);
    expect_ok(rj_run(context, &op, &input, data, 1, outputs, 1, &no_compile, NULL));
    assert_true(sum == 7 && cache_info(context).compiles == 1);
    rj_context_destroy(context);
}

/* A kernel is ready once mprotect has made it executable. Being hidden, this serves that call
 * alone. */
__asm__(".hidden mprotect");
static atomic_bool stalls_next_link;
static sem_t stalled, resumed;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int mprotect(void *address, size_t size, int protection) {
    if (protection & PROT_EXEC && atomic_exchange(&stalls_next_link, false)) {
        sem_post(&stalled);
        sem_wait(&resumed);
    }
    return (int)syscall(SYS_mprotect, address, size, protection);
}

static void *compile_on_a_thread(void *context) {
    return compile_sum(context, 5);
}

static void a_compile_in_flight_is_not_waited_for(void **state) {
    (void)state;
    rj_context *context = bounded_context(0, 0);
    sem_init(&stalled, 0, 0);
    sem_init(&resumed, 0, 0);
    stalls_next_link = true;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, compile_on_a_thread, context), 0);
    sem_wait(&stalled);
    const rj_op op = RJ_OP(OF(RJ_SUM));
    rj_kernel *kernel;
    const rj_status meanwhile =
        rj_compile(context, &op, &INPUT(RJ_F32, 5), 1, &no_compile, &kernel);
    sem_post(&resumed);
    void *compiled;
    pthread_join(thread, &compiled);

    assert_int_equal(meanwhile, RJ_ERROR_NOT_COMPILED);
    expect_ok(rj_compile(context, &op, &INPUT(RJ_F32, 5), 1, &no_compile, &kernel));
    assert_ptr_equal(kernel, compiled);
    rj_kernel_release(kernel);
    rj_kernel_release(compiled);
    rj_context_destroy(context);
}

int main(void) {
    alarm(PATIENCE_SECONDS); /* a call that waits must not hang the suite */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stock_kernel_starts_no_llvm),
        cmocka_unit_test(each_call_refuses_until_the_kernel_is_there),
        cmocka_unit_test(a_compile_in_flight_is_not_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
