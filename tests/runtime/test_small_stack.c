/* Threads whose stacks are too small for LLVM, or for a kernel, can still compile and run. */
#include "shape/base/arith.h"
#include "tests/runtime/footprint.h"
#include "tests/runtime/sums.h"
#include "tests/support/random.h"

#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { ROWS = 1024, COLUMNS = 1024 };

static int32_t input[ROWS * COLUMNS];
static int32_t output[2 * ROWS * COLUMNS];
static bool succeeded;

/* A transposing copy passes through 32 KiB of buffers on the stack. */
static bool transposes(rj_context *context, int32_t threads) {
    const rj_tensor x =
        RJ_TENSOR(.dtype = RJ_I32, .shape = RJ_DIMS(ROWS, COLUMNS), .strides = RJ_DIMS(1, ROWS));
    rj_kernel *kernel;
    memset(output, 0, sizeof output);
    rj_compile(context, &RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, 1)), &x, 1, NULL, &kernel);
    rj_kernel_run(kernel, (const void *[]){input}, 1, (void *[]){output}, 1,
                  &RJ_RUN_OPTIONS(.threads = threads));
    rj_kernel_release(kernel);
    bool is_right = true;
    for (int i = 0; i < COUNT_OF(output); i++)
        is_right &= output[i] == i / COLUMNS % ROWS + i % COLUMNS * ROWS;
    return is_right;
}

static bool dumps(void) {
    char *text;
    rj_dump(&RJ_OP(OF(RJ_VAR)), &INPUT(RJ_F32, 300), 1, NULL, RJ_STAGE_ASSEMBLY, &text, NULL);
    const bool is_right = text && strstr(text, "rj_var_f32");
    rj_free(text);
    return is_right;
}

static bool hears_why_a_dump_failed(void) {
    char *text;
    return rj_dump(&RJ_OP(OF(RJ_VAR)), &INPUT(RJ_F32, 3), 1, &RJ_OPTIONS(.cpu = "pentium"),
                   RJ_STAGE_IR, &text, NULL) == RJ_ERROR_TARGET &&
           strstr(rj_last_error(), "pentium");
}

static void do_everything(void) {
    rj_context *context;
    rj_context_create(NULL, &context);
    succeeded = transposes(context, 1) && transposes(context, 2) && streams_a_sum(context, 9) &&
                dumps() && hears_why_a_dump_failed();
    rj_context_destroy(context);
}

static void *start_thread(void *unused) {
    do_everything();
    return unused;
}

static void on_a_thread_with(int64_t stack_size) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setguardsize(&attributes, 1 << 20); /* no frame can step over it */
    const size_t size = (size_t)rj_max(stack_size, PTHREAD_STACK_MIN);
    assert_int_equal(pthread_attr_setstacksize(&attributes, size), 0);
    succeeded = false;
    assert_int_equal(pthread_create(&thread, &attributes, start_thread, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_true(succeeded);
}

static void small_threads_compile_and_run(void **state) {
    (void)state;
    /* Rising, since glibc gives a new thread an old stack that is larger than it asked for. A
     * sanitizer makes our own frames larger. */
    for (int64_t kib = IS_SANITIZED ? 128 : 32; kib <= 1024; kib *= 2)
        on_a_thread_with(kib << 10);
}

/* The system does not know a coroutine's stack. This one has room for a kernel, but not for LLVM.
 */
static void a_coroutine_compiles_and_runs(void **state) {
    (void)state;
    enum { GUARD = 1 << 20, SIZE = 128 << 10 };
    char *mapping = mmap(NULL, GUARD + SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(mapping + GUARD, SIZE, PROT_READ | PROT_WRITE), 0);
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = mapping + GUARD, .ss_size = SIZE};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, do_everything, 0);
    succeeded = false;
    swapcontext(&caller, &coroutine);
    munmap(mapping, GUARD + SIZE);
    assert_true(succeeded);
}

int main(void) {
    for (int i = 0; i < COUNT_OF(input); i++)
        input[i] = i;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_threads_compile_and_run),
        cmocka_unit_test(a_coroutine_compiles_and_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
