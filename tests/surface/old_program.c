/* Built against the headers of version 1.0, in v1/. It calls every function that they declare, and
 * checks the results. Each struct that can grow ends at a guard page, so a library that takes it
 * for a longer one faults. */
#include <redjit.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GUARDED(type, ...) ((type *)guarded((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) REQUIRE((call) == RJ_OK)

static const float data[2][4] = {{1, 2, 3, 4}, {10, 10, 14, 14}};

static void *guarded(const void *value, size_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (size > page || pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        abort();
    return memcpy(pages + page - size, value, size);
}

static void require(bool holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s; the last error is '%s'\n", line, condition, rj_last_error());
        exit(1);
    }
}

static bool same(const char *a, const char *b) {
    return a && strcmp(a, b) == 0;
}

/* A matrix, and a second input that names its last axis. */
static const rj_tensor *matrix_and_axes(void) {
    static const int64_t axes[] = {1};
    return GUARDED(rj_tensor, RJ_TENSOR(.dtype = RJ_F32, .shape = rj_list_of((int64_t[]){2, 4}, 2)),
                   RJ_TENSOR(.dtype = RJ_I64, .shape = RJ_DIMS(1), .values = axes));
}

static rj_op *parsed(const char *text) {
    rj_op *op = GUARDED(rj_op, RJ_OP());
    OK(rj_op_parse(text, op));
    REQUIRE(op->size == sizeof *op);
    return op;
}

static bool has_text(const rj_op *op, const char *expected) {
    char text[RJ_OP_TEXT_SIZE];
    return rj_op_format(op, text, sizeof text) == RJ_OK && same(text, expected);
}

static void names(void) {
    rj_dtype dtype;
    rj_stat stat;
    rj_dialect dialect;
    REQUIRE(strncmp(rj_version(), "1.", 2) == 0);
    REQUIRE(strlen(rj_host_cpu()) > 0);
    OK(rj_dtype_parse("float16", &dtype));
    REQUIRE(dtype == RJ_F16 && same(rj_dtype_name(dtype), "f16") && rj_dtype_size(dtype) == 2);
    OK(rj_stat_parse("Mean", &stat));
    REQUIRE(stat == RJ_MEAN && same(rj_stat_name(stat), "mean"));
    OK(rj_dialect_parse("ONNX", &dialect));
    REQUIRE(dialect == RJ_ONNX && same(rj_dialect_name(dialect), "onnx"));
    REQUIRE(rj_stat_parse("meen", &stat) == RJ_ERROR_ARGUMENT && strstr(rj_last_error(), "meen"));
}

static void ops(void) {
    rj_op *found = GUARDED(rj_op, RJ_OP());
    OK(rj_op_lookup(RJ_ONNX, "ReduceMean", found));
    OK(rj_op_set_label(found, "pool"));
    REQUIRE(found->size == sizeof *found);
    REQUIRE(has_text(found, "v1:mean(dialect=onnx, label=\"pool\")"));

    const rj_op *equal = parsed("mean(dialect=onnx)"), *other = parsed("mean");
    REQUIRE(rj_op_equal(found, equal) && !rj_op_equal(found, other));
    REQUIRE(rj_op_hash(found) == rj_op_hash(equal) && rj_op_hash(found) != rj_op_hash(other));

    /* Text from a later release, with an attribute that this program's op has no room for. */
    REQUIRE(rj_op_parse("argmax(index_dtype=i32)", found) == RJ_ERROR_ARGUMENT);
    REQUIRE(strstr(rj_last_error(), "index_dtype") && rj_op_equal(found, equal));
}

static void check_inference(const rj_inference *inference) {
    REQUIRE(inference->size == sizeof *inference);
    REQUIRE(inference->output_count == 2 && inference->dtypes[1] == RJ_F32);
    REQUIRE(inference->shape.count == 1 && inference->shape.at[0] == 2);
}

static void infer_and_dump(void) {
    rj_inference *inference = GUARDED(rj_inference, RJ_INFERENCE());
    OK(rj_infer(parsed("var_mean"), matrix_and_axes(), 2, inference));
    check_inference(inference);

    const rj_options *options = GUARDED(rj_options, RJ_OPTIONS(.symbol = "moments"));
    for (rj_stage stage = RJ_STAGE_PLAN; stage <= RJ_STAGE_HEADER; stage++) {
        char *text;
        size_t size;
        OK(rj_dump(parsed("var_mean"), matrix_and_axes(), 2, options, stage, &text, &size));
        REQUIRE(size > 0 && text[size] == '\0');
        REQUIRE(stage != RJ_STAGE_HEADER || strstr(text, "void moments("));
        rj_free(text);
    }
}

static void run_kernel(rj_context *context) {
    rj_kernel *kernel;
    OK(rj_compile(context, parsed("var_mean"), matrix_and_axes(), 2,
                  GUARDED(rj_options, RJ_OPTIONS(.out_strides = RJ_DIMS(2))), &kernel));
    REQUIRE(rj_kernel_retain(kernel) == kernel);
    rj_kernel_release(kernel);
    REQUIRE(strstr(rj_kernel_name(kernel), "var_mean") && strlen(rj_kernel_form(kernel)) > 0);
    REQUIRE(rj_kernel_hash(kernel) != 0 && rj_kernel_code_size(kernel) > 0);
    REQUIRE(rj_kernel_scratch_size(kernel) == 0 && rj_default_threads() >= 1);

    float var[3] = {0}, mean[3] = {0};
    OK(rj_kernel_run(kernel, (const void *[]){data}, 1, (void *[]){var, mean}, 2,
                     GUARDED(rj_run_options, RJ_RUN_OPTIONS(.threads = 2))));
    REQUIRE(var[0] == 1.25 && var[2] == 4 && mean[0] == 2.5 && mean[2] == 12);
    rj_kernel_function(kernel)((const void *[]){data}, (void *[]){mean, var});
    REQUIRE(mean[0] == 1.25 && var[2] == 12);
    rj_kernel_release(kernel);

    rj_cache_info *info = GUARDED(rj_cache_info, RJ_CACHE_INFO());
    OK(rj_context_cache_info(context, info));
    REQUIRE(info->size == sizeof *info && info->kernels == 1 && info->max_kernels == 7);
}

static void accumulate(rj_context *context) {
    const rj_options *options = GUARDED(rj_options, RJ_OPTIONS());
    const rj_tensor *inputs = matrix_and_axes();
    rj_tensor *whole = GUARDED(rj_tensor, inputs[0], inputs[1]);
    whole->shape.at[1] = RJ_UNKNOWN;
    rj_accumulator *first, *second;
    OK(rj_accumulator_create(context, parsed("var_mean"), whole, 2, options, &first));
    OK(rj_accumulator_update(first, GUARDED(rj_tensor, inputs[0]), (const void *[]){data}, 1, NULL,
                             GUARDED(rj_run_options, RJ_RUN_OPTIONS(.threads = 1))));

    void *saved;
    size_t size;
    OK(rj_accumulator_save(first, &saved, &size));
    OK(rj_accumulator_load(context, saved, size, options, &second));
    rj_free(saved);
    OK(rj_accumulator_merge(second, first));
    rj_accumulator_destroy(first);
    REQUIRE(rj_accumulator_count(second) == 8);

    rj_op *op = GUARDED(rj_op, RJ_OP());
    OK(rj_accumulator_op(second, op));
    REQUIRE(op->size == sizeof *op && has_text(op, "v1:var_mean(axes=[1])"));
    rj_tensor *input = GUARDED(rj_tensor, RJ_TENSOR());
    OK(rj_accumulator_input(second, 0, input));
    REQUIRE(input->size == sizeof *input && input->shape.at[1] == RJ_UNKNOWN);
    rj_inference *inference = GUARDED(rj_inference, RJ_INFERENCE());
    OK(rj_accumulator_infer(second, inference));
    check_inference(inference);

    float var[2], mean[2];
    OK(rj_accumulator_read(second, (void *[]){var, mean}, 2));
    REQUIRE(var[0] == 1.25 && var[1] == 4 && mean[0] == 2.5 && mean[1] == 12);
    rj_accumulator_destroy(second);
}

int main(void) {
    names();
    ops();
    infer_and_dump();
    rj_context *context;
    OK(rj_context_create(GUARDED(rj_context_options, RJ_CONTEXT_OPTIONS(.max_kernels = 7)),
                         &context));
    run_kernel(context);
    accumulate(context);
    rj_context_destroy(context);
    puts("all is as in 1.0");
}
