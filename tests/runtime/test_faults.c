/* Each of the library's allocations fails in turn, and the system refuses it executable memory. */
#include "tests/runtime/footprint.h"
#include "tests/runtime/sums.h"
#include "tests/support/sweep.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#define NEXT(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

/* The library is linked into this program, and the allocators below are hidden, so they serve its
 * calls alone: LLVM and libc keep the real ones. */
__asm__(".hidden malloc, calloc, realloc, free, strdup, fopencookie");

static struct {
    int countdown; /* to the allocation that fails; 0: none does */
    int failures;
    int blocks; /* made and not yet freed */
} heap;

static bool runs_out(int new_blocks) {
    const bool fails = heap.countdown == 1;
    heap.countdown -= heap.countdown > 0;
    heap.failures += fails;
    heap.blocks += fails ? 0 : new_blocks;
    if (fails)
        errno = ENOMEM;
    return fails;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *malloc(size_t size) {
    return runs_out(1) ? NULL : NEXT(malloc)(size);
}

void *calloc(size_t count, size_t size) {
    return runs_out(1) ? NULL : NEXT(calloc)(count, size);
}

void *realloc(void *block, size_t size) {
    return runs_out(!block) ? NULL : NEXT(realloc)(block, size);
}

void free(void *block) {
    heap.blocks -= block != NULL;
    NEXT(free)(block);
}

char *strdup(const char *text) {
    return runs_out(1) ? NULL : NEXT(strdup)(text);
}

FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions) {
    return runs_out(0) ? NULL : NEXT(fopencookie)(cookie, mode, functions);
}

/* ThreadSanitizer calls these two before it is ready. */
#define INTERPOSED RJ_API __attribute__((no_sanitize("thread")))

typedef struct {
    int mapping_error;
    int execution_error;
} policy;

static policy refusal;

INTERPOSED void *mmap(void *address, size_t size, int protection, int flags, int file,
                      off_t offset) {
    if (refusal.mapping_error) {
        errno = refusal.mapping_error;
        return MAP_FAILED;
    }
    return NEXT(mmap)(address, size, protection, flags, file, offset);
}

INTERPOSED int mprotect(void *address, size_t size, int protection) {
    if (refusal.execution_error && protection & PROT_EXEC) {
        errno = refusal.execution_error;
        return -1;
    }
    return NEXT(mprotect)(address, size, protection);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* A call that runs out must say so, and then succeed when it is tried again. */
#define survive(call)                                              \
    do {                                                           \
        const int failures_ = heap.failures;                       \
        const rj_status status_ = (call);                          \
        if (heap.failures == failures_) {                          \
            expect_ok(status_);                                    \
        } else {                                                   \
            expect_refusal(status_, RJ_ERROR_MEMORY, "no memory"); \
            expect_ok(call);                                       \
        }                                                          \
    } while (0)

/* Our blocks are counted exactly; this covers LLVM's too, whose sizes in the heap vary. */
enum { HEAP_NOISE = 4096 };

static void expect_no_leak(const footprint *before) {
    const footprint after = measure_footprint();
    assert_int_equal(after.code, before->code);
    assert_in_range(after.heap, 0, before->heap + HEAP_NOISE);
    if (!IS_SANITIZED)
        assert_in_range(after.anonymous, 0, before->anonymous);
}

static void fail_each_allocation(void (*story)(void), int at_least) {
    story(); /* LLVM keeps what it sets up on first use */
    const footprint before = measure_footprint();
    const int blocks = heap.blocks;
    int failing = 0;
    do {
        failing++;
        heap.countdown = failing;
        heap.failures = 0;
        story();
        heap.countdown = 0;
        assert_int_equal(heap.blocks, blocks);
        expect_no_leak(&before);
    } while (heap.failures > 0);
    print_message("%d allocations failed in turn\n", failing - 1);
    assert_true(failing > at_least);
}

enum { ELEMENTS = 1 << 20 };

static int32_t ones[ELEMENTS];

/* With OpenMP's, a busy machine would keep the work on one thread, which needs no scratch. */
static void in_turn(void *user, int64_t count, rj_task task, void *work) {
    (void)user;
    for (int64_t index = 0; index < count; index++)
        task(work, index);
}

static void compile_and_run(void) {
    rj_context *context;
    rj_kernel *kernel;
    survive(rj_context_create(NULL, &context));
    survive(rj_compile(context, &RJ_OP(OF(RJ_SUM)), &INPUT(RJ_I32, ELEMENTS), 1, NULL, &kernel));
    assert_true(rj_kernel_scratch_size(kernel) > 0);
    int64_t sum = 0;
    survive(rj_kernel_run(kernel, (const void *[]){ones}, 1, (void *[]){&sum}, 1,
                          &RJ_RUN_OPTIONS(.threads = 2, .parallel_for = in_turn)));
    assert_int_equal(sum, ELEMENTS);
    assert_int_equal(cache_info(context).kernels, 1);
    rj_kernel_release(kernel);
    rj_context_destroy(context);
}

static void compiling_and_running(void **state) {
    (void)state;
    fail_each_allocation(compile_and_run, 4);
}

static rj_stage stage;

static void dump_stage(void) {
    static size_t whole_sizes[RJ_STAGE_HEADER + 1]; /* from the first time, when nothing fails */
    char *data;
    size_t size;
    survive(rj_dump(&RJ_OP(OF(RJ_VAR)), &INPUT(RJ_F32, 300), 1, NULL, stage, &data, &size));
    if (!whole_sizes[stage])
        whole_sizes[stage] = size;
    assert_int_equal(size, whole_sizes[stage]);
    assert_int_equal(data[size], 0);
    rj_free(data);
}

static void dumping(void **state) {
    (void)state;
    for (stage = RJ_STAGE_PLAN; stage <= RJ_STAGE_HEADER; stage++)
        fail_each_allocation(dump_stage, 2);
}

/* A failed call that changed anything would count its batch twice when tried again. */
static void accumulate(void) {
    const rj_op op = RJ_OP(OF(RJ_SUM));
    rj_context *context;
    rj_accumulator *first, *loaded, *total;
    survive(rj_context_create(NULL, &context));
    survive(rj_accumulator_create(context, &op, &INPUT(RJ_I32, RJ_UNKNOWN), 1, NULL, &first));
    for (int length = 2; length <= 3; length++)
        survive(rj_accumulator_update(first, &INPUT(RJ_I32, length), (const void *[]){ones}, 1,
                                      NULL, NULL));
    void *saved;
    size_t size;
    survive(rj_accumulator_save(first, &saved, &size));
    survive(rj_accumulator_load(context, saved, size, NULL, &loaded));
    survive(rj_accumulator_create(context, &op, &INPUT(RJ_I32, RJ_UNKNOWN), 1, NULL, &total));
    survive(rj_accumulator_merge(total, first));
    survive(rj_accumulator_merge(total, loaded));
    int64_t sum = 0;
    survive(rj_accumulator_read(total, (void *[]){&sum}, 1));
    assert_int_equal(sum, 10);
    assert_int_equal(rj_accumulator_count(total), 10);
    rj_free(saved);
    rj_accumulator_destroy(first);
    rj_accumulator_destroy(loaded);
    rj_accumulator_destroy(total);
    rj_context_destroy(context);
}

static void accumulating(void **state) {
    (void)state;
    fail_each_allocation(accumulate, 14);
}

static void expect_no_code(rj_context *context, const char *words) {
    rj_kernel *kernel;
    expect_refusal(rj_compile(context, &RJ_OP(OF(RJ_SUM)), &INPUT(RJ_F32, 3), 1, NULL, &kernel),
                   RJ_ERROR_MEMORY, words);
    assert_null(kernel);
}

static void expect_a_sum(rj_context *context, int length) {
    rj_kernel *kernel = compile_sum(context, length);
    assert_true(sum_is_right(kernel, length));
    rj_kernel_release(kernel);
}

static void refuse(policy how) {
    const char *reason = strerror(how.mapping_error + how.execution_error);
    rj_context *context = bounded_context(0, 0);
    expect_a_sum(context, 2);
    refusal = how;
    expect_no_code(context, "the system refused executable memory");

    const footprint before = measure_footprint();
    const int blocks = heap.blocks;
    for (int i = full_run() ? 2000 : 40; i > 0; i--) {
        refusal = how;
        expect_no_code(context, reason);
    }
    assert_int_equal(heap.blocks, blocks);
    expect_no_leak(&before);
    expect_a_sum(context, 2);

    heap.countdown = 3; /* the kernel, its image, and then its message */
    expect_no_code(context, "no memory to say why");

    refusal = (policy){0};
    expect_a_sum(context, 3);
    assert_int_equal(cache_info(context).kernels, 2);
    rj_context_destroy(context);
}

static void refused_execution(void **state) {
    (void)state;
    refuse((policy){.execution_error = EACCES}); /* as SELinux does */
    refuse((policy){.execution_error = EPERM});  /* as systemd does */
}

static void refused_mappings(void **state) {
    (void)state;
    refuse((policy){.mapping_error = ENOMEM});
}

static void *compile_without_a_spare_stack(void *context) {
    rj_kernel *held = compile_sum(context, 2);
    rj_kernel_release(compile_sum(context, 4)); /* which evicts the first */
    refusal = (policy){.mapping_error = ENOMEM};
    const bool is_refused =
        !compile_sum(context, 3) && strstr(rj_last_error(), "stack is too small");
    rj_kernel_release(held);
    refusal = (policy){0};
    return is_refused ? context : NULL;
}

static void a_refused_spare_stack(void **state) {
    (void)state;
#ifdef __SANITIZE_THREAD__
    print_message("ThreadSanitizer gives no thread a small stack.\n");
    skip();
#endif
    rj_context *context = bounded_context(1, 0);
    const size_t code_before = measure_footprint().code;
    pthread_attr_t small;
    pthread_t thread;
    void *outcome;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    assert_int_equal(pthread_create(&thread, &small, compile_without_a_spare_stack, context), 0);
    pthread_join(thread, &outcome);
    pthread_attr_destroy(&small);
    assert_non_null(outcome);
    expect_a_sum(context, 3);
    rj_context_destroy(context);
    assert_int_equal(measure_footprint().code, code_before);
}

static int relent(void **state) {
    (void)state;
    heap.countdown = 0;
    refusal = (policy){0};
    return 0;
}

int main(void) {
    for (int i = 0; i < ELEMENTS; i++)
        ones[i] = 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(compiling_and_running, relent),
        cmocka_unit_test_teardown(dumping, relent),
        cmocka_unit_test_teardown(accumulating, relent),
        cmocka_unit_test_teardown(refused_execution, relent),
        cmocka_unit_test_teardown(refused_mappings, relent),
        cmocka_unit_test_teardown(a_refused_spare_stack, relent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
