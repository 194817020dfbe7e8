/* Writes one shelf of stock kernels during the build: an object for each kernel, and shelf.c, which
 * lists them. It is the compiler itself, so it alone among the tools uses the library's insides. */
#include "jit/pipeline.h"
#include "shape/base/error.h"
#include "shape/op/stat.h"
#include "shape/plan/exact.h"
#include "shape/plan/general.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* What NumPy's users call most. */
static const rj_stat stats[] = {RJ_SUM, RJ_PROD,   RJ_MEAN,   RJ_VAR, RJ_STD, RJ_MIN,
                                RJ_MAX, RJ_ARGMIN, RJ_ARGMAX, RJ_ANY, RJ_ALL};

/* One request for each pattern of shape/plan/general.h. */
static const struct {
    rj_list axes;
    rj_list strides;
} patterns[] = {{.axes = RJ_AXES(2)},
                {.axes = RJ_AXES(1)},
                {.axes = RJ_AXES(0, 2)},
                {.strides = RJ_DIMS(60, 10, 1)}};
static const rj_list any_shape = RJ_DIMS(5, 6, 7);

enum { MAX_KERNELS = 128 };

typedef struct {
    uint64_t hash;
    char name[RJ_NAME_SIZE];
    size_t size;
} kernel;

typedef struct {
    const rj_target *target;
    rj_dtype dtype;
    int count;
    kernel kernels[MAX_KERNELS];
} shelf;

static rj_status write_object(const rj_pipeline *p) {
    char path[RJ_NAME_SIZE + sizeof ".o"];
    (void)snprintf(path, sizeof path, "%s.o", p->name);
    FILE *out = fopen(path, "wb");
    const bool is_written =
        out && fwrite(LLVMGetBufferStart(p->output), LLVMGetBufferSize(p->output), 1, out) == 1;
    if ((out && fclose(out) != 0) || !is_written)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s could not be written", path);
    return RJ_OK;
}

static rj_status add_kernel(shelf *s, const rj_op *op, const rj_tensor *inputs, size_t count) {
    static rj_pipeline p;
    rj_plan exact;
    rj_plan general;
    rj_binding binding;
    RJ_TRY(rj_plan_make(op, inputs, count, NULL, &exact));
    if (s->count == MAX_KERNELS || !rj_generalise(&exact, &general, &binding))
        return rj_fail(RJ_ERROR_LIMIT, "the shelf cannot take another kernel");
    p = (rj_pipeline){.plan = &general, .target = s->target, .purpose = RJ_TO_STOCK};
    rj_status status = rj_pipeline_run(&p, RJ_STAGE_OBJECT);
    if (status == RJ_OK) {
        kernel *made = &s->kernels[s->count++];
        made->hash = rj_plan_hash(&general, s->target->seed);
        made->size = LLVMGetBufferSize(p.output);
        (void)snprintf(made->name, sizeof made->name, "%s", p.name);
        status = write_object(&p);
    }
    rj_pipeline_end(&p);
    return status;
}

/* NumPy's argmin and argmax take one axis or all, so they seldom meet the last two patterns. A
 * selection's kernel is too large to keep for those. */
static rj_status add_patterns(shelf *s, rj_op op) {
    const int count =
        op.kind != RJ_REDUCE || rj_stat_rows[op.stats.at[0]].result == RJ_RESULT_INDEX ? 2 : 4;
    for (int i = 0; i < count; i++) {
        op.axes = patterns[i].axes;
        const rj_tensor input =
            RJ_TENSOR(.dtype = s->dtype, .shape = any_shape, .strides = patterns[i].strides);
        RJ_TRY(add_kernel(s, &op, &input, 1));
    }
    return RJ_OK;
}

/* What a transformer has, over the last axis. Its attention masks keys, for one request or for each
 * of a batch. */
static rj_status add_normalizations(shelf *s) {
    const rj_tensor x = RJ_TENSOR(.dtype = s->dtype, .shape = any_shape);
    const rj_tensor weights = RJ_TENSOR(.dtype = s->dtype, .shape = RJ_DIMS(7), .role = RJ_WEIGHTS);
    const rj_tensor bias = RJ_TENSOR(.dtype = s->dtype, .shape = RJ_DIMS(7), .role = RJ_BIAS);
    const rj_tensor keys = RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(7), .role = RJ_MASK);
    const rj_tensor batch_keys =
        RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(5, 1, 7), .role = RJ_MASK);
    const rj_tensor each = RJ_TENSOR(.dtype = RJ_BOOL, .shape = any_shape, .role = RJ_MASK);
    const rj_tensor affine[] = {x, weights, bias};
    for (size_t count = 1; count <= 3; count++)
        RJ_TRY(add_kernel(s, &RJ_OP(.kind = RJ_LAYER_NORM), affine, count));
    for (size_t count = 1; count <= 2; count++)
        RJ_TRY(add_kernel(s, &RJ_OP(.kind = RJ_RMS_NORM), affine, count));
    RJ_TRY(add_kernel(s, &RJ_OP(.kind = RJ_NORMALIZE), &x, 1));
    RJ_TRY(add_kernel(s, &RJ_OP(.kind = RJ_LOG_SOFTMAX), &x, 1));
    RJ_TRY(add_kernel(s, &RJ_OP(.kind = RJ_SOFTMAX), &x, 1));
    RJ_TRY(add_kernel(s, &RJ_OP(.kind = RJ_SOFTMAX), (rj_tensor[]){x, keys}, 2));
    RJ_TRY(add_kernel(s, &RJ_OP(.kind = RJ_SOFTMAX), (rj_tensor[]){x, each}, 2));
    return add_kernel(s, &RJ_OP(.kind = RJ_SOFTMAX), (rj_tensor[]){x, batch_keys}, 2);
}

/* And the mean of its tokens that are no padding, likewise. */
static rj_status add_pooling(shelf *s) {
    const rj_op mean = RJ_OP(.stats = RJ_STATS(RJ_MEAN), .axes = RJ_AXES(1));
    for (int64_t batch = 1; batch <= 2; batch++) {
        const rj_tensor inputs[] = {
            RJ_TENSOR(.dtype = s->dtype, .shape = RJ_DIMS(batch, 6, 7)),
            RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(batch, 6, 1), .role = RJ_MASK)};
        RJ_TRY(add_kernel(s, &mean, inputs, 2));
    }
    return RJ_OK;
}

/* Along one axis, or all. A list of quantiles gives f64, as in NumPy. */
static rj_status add_selections(shelf *s) {
    const rj_op ops[] = {RJ_OP(.kind = RJ_MEDIAN), RJ_OP(.kind = RJ_QUANTILE, .q = RJ_QUANTILES(0)),
                         RJ_OP(.kind = RJ_QUANTILE, .q = RJ_QUANTILES(0), .out_dtype = RJ_F64)};
    for (int i = 0; i < (s->dtype == RJ_F64 ? 2 : 3); i++) {
        rj_op op = ops[i];
        RJ_TRY(add_patterns(s, op));
        op.skip_nan = true;
        RJ_TRY(add_patterns(s, op));
    }
    return RJ_OK;
}

/* Floats also have the nan forms, and a variance with ddof=1. */
static rj_status fill(shelf *s) {
    for (size_t i = 0; i < sizeof stats / sizeof *stats; i++) {
        const rj_stat_row *row = &rj_stat_rows[stats[i]];
        const bool is_float = s->dtype == RJ_F32 || s->dtype == RJ_F64;
        const rj_op plain = RJ_OP(.stats = RJ_STATS(stats[i]));
        RJ_TRY(add_patterns(s, plain));
        if (is_float && row->result != RJ_RESULT_TRUTH)
            RJ_TRY(add_patterns(s, RJ_OP(.stats = plain.stats, .skip_nan = true)));
        if (is_float && row->uses_correction)
            RJ_TRY(add_patterns(s, RJ_OP(.stats = plain.stats, .correction = RJ_REAL(1))));
    }
    if (s->dtype == RJ_F32 || s->dtype == RJ_F64)
        RJ_TRY(add_selections(s));
    if (s->dtype != RJ_F32)
        return RJ_OK;
    RJ_TRY(add_normalizations(s));
    return add_pooling(s);
}

static int compare_hashes(const void *a, const void *b) {
    const uint64_t x = ((const kernel *)a)->hash;
    const uint64_t y = ((const kernel *)b)->hash;
    return (x > y) - (x < y);
}

static rj_status write_list(shelf *s, const char *symbol) {
    qsort(s->kernels, (size_t)s->count, sizeof *s->kernels, compare_hashes);
    FILE *out = fopen("shelf.c", "w");
    if (!out)
        return rj_fail(RJ_ERROR_ARGUMENT, "shelf.c could not be opened");
    fputs("#include \"runtime/code/stock.h\"\n#pragma GCC visibility push(hidden)\n", out);
    for (int i = 0; i < s->count; i++)
        fprintf(out,
                "__typeof__(*(rj_flexible_function)0) f%d __asm__(\"%s\");\n"
                "__typeof__(*(rj_measure)0) m%d __asm__(\"%s.measure\");\n",
                i, s->kernels[i].name, i, s->kernels[i].name);
    fputs("static const rj_stock_kernel kernels[] = {\n", out);
    for (int i = 0; i < s->count; i++)
        fprintf(out, "    {%#" PRIx64 "U, f%d, m%d, %zu},\n", s->kernels[i].hash, i, i,
                s->kernels[i].size);
    fprintf(out, "};\nconst rj_stock_shelf %s = {\"%s\", %d, %d, kernels};\n", symbol,
            s->target->name, s->dtype, s->count);
    const bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        return rj_fail(RJ_ERROR_ARGUMENT, "shelf.c could not be written");
    return RJ_OK;
}

static rj_status make_shelf(const char *cpu, const char *dtype, const char *symbol) {
    static shelf s;
    RJ_TRY(rj_target_find(cpu, &s.target));
    RJ_TRY(rj_dtype_parse(dtype, &s.dtype));
    RJ_TRY(fill(&s));
    return write_list(&s, symbol);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("Usage: make-stock CPU TYPE SYMBOL\n", stderr);
        return 2;
    }
    if (make_shelf(argv[1], argv[2], argv[3]) == RJ_OK)
        return 0;
    fprintf(stderr, "make-stock: %s\n", rj_last_error());
    return 1;
}
