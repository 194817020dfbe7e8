/* Built against the headers of version 1.0, in v1/. It passes every struct that can grow, each one
 * ending at a guard page, so a library that takes it for a longer one faults. */
#include <redjit.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GUARDED(type, ...) ((type *)guarded((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

static const float data[2][4] = {{1, 2, 3, 4}, {10, 10, 14, 14}};

static void *guarded(const void *value, size_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (size > page || pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        abort();
    return memcpy(pages + page - size, value, size);
}

static void check(rj_status status) {
    if (status != RJ_OK) {
        fprintf(stderr, "%s\n", rj_last_error());
        exit(1);
    }
}

static void run_kernel(rj_context *context, const rj_op *op, const rj_tensor *inputs) {
    rj_inference *inference = GUARDED(rj_inference, RJ_INFERENCE());
    check(rj_infer(op, inputs, 2, inference));
    printf("%d outputs of %d %s\n", inference->output_count, (int)inference->shape.at[0],
           rj_dtype_name(inference->dtypes[1]));

    rj_kernel *kernel;
    float var[3], mean[3];
    check(rj_compile(context, op, inputs, 2,
                     GUARDED(rj_options, RJ_OPTIONS(.out_strides = RJ_DIMS(2))), &kernel));
    check(rj_kernel_run(kernel, (const void *[]){data}, 1, (void *[]){var, mean}, 2,
                        GUARDED(rj_run_options, RJ_RUN_OPTIONS(.threads = 2))));
    printf("var %g %g, mean %g %g\n", var[0], var[2], mean[0], mean[2]);
    rj_kernel_release(kernel);

    rj_cache_info *info = GUARDED(rj_cache_info, RJ_CACHE_INFO());
    check(rj_context_cache_info(context, info));
    printf("%zu of %zu kernels\n", info->kernels, info->max_kernels);
}

static void accumulate(rj_context *context, const rj_op *op, const rj_tensor *inputs) {
    rj_accumulator *accumulator;
    rj_op *kept = GUARDED(rj_op, RJ_OP());
    rj_tensor *whole = GUARDED(rj_tensor, RJ_TENSOR());
    check(rj_accumulator_create(context, op, inputs, 2, NULL, &accumulator));
    check(rj_accumulator_op(accumulator, kept));
    check(rj_accumulator_input(accumulator, 0, whole));
    check(rj_accumulator_update(accumulator, whole, (const void *[]){data}, 1, NULL, NULL));

    float var[2], mean[2];
    char text[RJ_OP_TEXT_SIZE];
    check(rj_accumulator_read(accumulator, (void *[]){var, mean}, 2));
    check(rj_op_format(kept, text, sizeof text));
    printf("%s: var %g %g\n", text, var[0], var[1]);
    rj_accumulator_destroy(accumulator);
}

int main(void) {
    rj_op *op = GUARDED(rj_op, RJ_OP());
    check(rj_op_parse("v1:var_mean()", op));
    const rj_tensor *inputs =
        GUARDED(rj_tensor, RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(2, 4)),
                RJ_TENSOR(.dtype = RJ_I64, .shape = RJ_DIMS(1), .values = (int64_t[]){1}));

    rj_context *context;
    check(rj_context_create(GUARDED(rj_context_options, RJ_CONTEXT_OPTIONS(.max_kernels = 7)),
                            &context));
    run_kernel(context, op, inputs);
    accumulate(context, op, inputs);
    rj_context_destroy(context);
}
