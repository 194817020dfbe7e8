/* A small inference runtime. It loads a chain of saved ops, and compiles flexible kernels while the
 * batch is unknown. Once it is known, those serve while another thread compiles the exact kernels,
 * so no request waits for a compile. The exact ones then serve with no allocation. */
#include "allocations.h"

#include <math.h>
#include <pthread.h>
#include <redjit.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_LAYERS = 16, BATCH = 4, CHANNELS = 8, SIDE = 7, REQUESTS = 100 };

typedef struct {
    rj_op op;
    rj_tensor input;
    rj_inference result;
    rj_kernel *flexible; /* NULL if the layer changes nothing */
    rj_kernel *exact;    /* NULL until it is compiled */
    void *outputs[RJ_MAX_OUTPUTS];
} layer;

typedef struct {
    rj_context *context;
    int count;
    layer layers[MAX_LAYERS];
} model;

static void require(bool holds, const char *otherwise) {
    if (holds)
        return;
    fprintf(stderr, "inference_runtime: %s\n", otherwise);
    exit(EXIT_FAILURE);
}

static void check(rj_status status) {
    require(status == RJ_OK, rj_last_error());
}

static void load(model *net, const char *path) {
    FILE *file = fopen(path, "r");
    require(file, "cannot open the model");
    for (char line[RJ_OP_TEXT_SIZE]; fgets(line, sizeof line, file); net->count++) {
        require(net->count < MAX_LAYERS, "too many layers");
        net->layers[net->count].op = RJ_OP(.kind = RJ_REDUCE);
        check(rj_op_parse(line, &net->layers[net->count].op));
    }
    require(fclose(file) == 0 && net->count > 0, "cannot read the model");
}

/* Each layer's first output feeds the next layer. */
static void infer(model *net, int64_t batch) {
    rj_tensor flowing = RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(batch, CHANNELS, SIDE, SIDE));
    for (layer *at = net->layers; at < net->layers + net->count; at++) {
        at->input = flowing;
        at->result = RJ_INFERENCE();
        check(rj_infer(&at->op, &at->input, 1, &at->result));
        flowing = RJ_TENSOR(.dtype = at->result.dtypes[0], .shape = at->result.shape);
    }
}

static void compile_flexible(layer *at, rj_context *context) {
    if (!at->result.identity)
        check(rj_compile(context, &at->op, &at->input, 1, &RJ_OPTIONS(.flexible = true),
                         &at->flexible));
}

/* The compiling thread. It leaves the kernels in the context, where the serving one finds them. */
static void *compile_exact(void *argument) {
    const model *net = argument;
    for (const layer *at = net->layers; at < net->layers + net->count; at++) {
        rj_kernel *kernel = NULL;
        if (at->flexible)
            check(rj_compile(net->context, &at->op, &at->input, 1, NULL, &kernel));
        rj_kernel_release(kernel);
    }
    return NULL;
}

static void allocate_outputs(layer *at) {
    size_t elements = 1;
    for (int axis = 0; axis < at->result.shape.count; axis++)
        elements *= (size_t)at->result.shape.at[axis];
    for (int i = 0; i < at->result.output_count; i++) {
        at->outputs[i] = calloc(elements, rj_dtype_size(at->result.dtypes[i]));
        require(at->outputs[i], "no memory");
    }
}

static bool has_exact_kernel(layer *at, rj_context *context) {
    if (at->exact)
        return true;
    const rj_status status =
        rj_compile(context, &at->op, &at->input, 1, &RJ_OPTIONS(.no_compile = true), &at->exact);
    if (status == RJ_ERROR_NOT_COMPILED)
        return false;
    check(status);
    printf("%-8s %s\n", at->op.label, rj_kernel_name(at->exact));
    return true;
}

static int run(model *net, const void *data) {
    int flexible_runs = 0;
    for (layer *at = net->layers; at < net->layers + net->count; at++) {
        if (!at->flexible)
            continue;
        if (has_exact_kernel(at, net->context)) {
            rj_kernel_function(at->exact)(&data, at->outputs);
        } else {
            check(rj_kernel_run(at->flexible, &data, 1, at->outputs,
                                (size_t)at->result.output_count,
                                &RJ_RUN_OPTIONS(.shape = at->input.shape)));
            flexible_runs++;
        }
        data = at->outputs[0];
    }
    return flexible_runs;
}

/* Channel c of image n holds request + n + c, so model.ops takes the unbiased variance and the mean
 * of request + n + 0, ..., 7, twice over. Gives the number of flexible kernels that ran. */
static int serve(model *net, int request) {
    static float images[BATCH][CHANNELS][SIDE * SIDE];
    for (int n = 0; n < BATCH; n++)
        for (int c = 0; c < CHANNELS; c++)
            for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
                images[n][c][pixel] = (float)(request + n + c);
    const int flexible_runs = run(net, images);
    const float *variance = net->layers[net->count - 1].outputs[0];
    const float *mean = net->layers[net->count - 1].outputs[1];
    require(variance && mean, "the last layer must give a variance and a mean");
    for (int n = 0; n < BATCH; n++)
        require(fabs(variance[n] - 84.0 / 15) < 1e-6 && mean[n] == request + n + 3.5,
                "a result is wrong");
    return flexible_runs;
}

int main(int argc, char **argv) {
    require(argc == 2, "give the model's file");
    static model net;
    load(&net, argv[1]);

    infer(&net, RJ_UNKNOWN);
    const rj_inference *last = &net.layers[net.count - 1].result;
    require(last->deferred && last->shape.at[0] == RJ_UNKNOWN && last->shape.count == 3,
            "the rank should be known, and the batch not");

    const long before_compiling = allocation_count();
    check(rj_context_create(NULL, &net.context));
    for (int i = 0; i < net.count; i++)
        compile_flexible(&net.layers[i], net.context);

    infer(&net, BATCH);
    for (int i = 0; i < net.count; i++)
        allocate_outputs(&net.layers[i]);
    require(serve(&net, 0) > 0, "the first request should not wait for exact kernels");
    pthread_t compiler;
    require(pthread_create(&compiler, NULL, compile_exact, &net) == 0, "cannot start a thread");
    for (int request = 0; request < REQUESTS; request++)
        serve(&net, request);
    pthread_join(compiler, NULL);
    require(serve(&net, 0) == 0, "the exact kernels should have taken over");

    const long before_serving = allocation_count();
    for (int request = 0; request < REQUESTS; request++)
        serve(&net, request);
    require(before_serving > before_compiling, "allocations are not being counted");
    require(allocation_count() == before_serving, "serving allocated memory");
    printf("%d requests, no allocation\n", REQUESTS);

    for (layer *at = net.layers; at < net.layers + net.count; at++) {
        rj_kernel_release(at->flexible);
        rj_kernel_release(at->exact);
        for (int i = 0; i < at->result.output_count; i++)
            free(at->outputs[i]);
    }
    rj_context_destroy(net.context);
    return EXIT_SUCCESS;
}
