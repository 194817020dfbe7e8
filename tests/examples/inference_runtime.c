/* A small inference runtime. It loads a chain of saved ops, infers their shapes while the batch is
 * unknown, compiles once it is known, and then serves requests with no allocation. */
#include "allocations.h"

#include <math.h>
#include <redjit.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_LAYERS = 16, BATCH = 4, CHANNELS = 8, SIDE = 7, REQUESTS = 100 };

typedef struct {
    rj_op op;
    rj_tensor input;
    rj_inference result;
    rj_kernel *kernel; /* NULL if the layer changes nothing */
    rj_function function;
    void *outputs[RJ_MAX_OUTPUTS];
} layer;

typedef struct {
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

static void compile(layer *at, rj_context *context) {
    if (at->result.identity)
        return;
    check(rj_compile(context, &at->op, &at->input, 1, NULL, &at->kernel));
    at->function = rj_kernel_function(at->kernel);
    size_t elements = 1;
    for (int axis = 0; axis < at->result.shape.count; axis++)
        elements *= (size_t)at->result.shape.at[axis];
    for (int i = 0; i < at->result.output_count; i++) {
        at->outputs[i] = calloc(elements, rj_dtype_size(at->result.dtypes[i]));
        require(at->outputs[i], "no memory");
    }
    printf("%-8s %s\n", at->op.label, rj_kernel_name(at->kernel));
}

static void run(const model *net, const void *data) {
    for (const layer *at = net->layers; at < net->layers + net->count; at++) {
        if (at->function) {
            at->function(&data, at->outputs);
            data = at->outputs[0];
        }
    }
}

/* Channel c of image n holds request + n + c, so model.ops takes the unbiased variance and the mean
 * of request + n + 0, ..., 7, twice over. */
static void serve(const model *net, int request) {
    static float images[BATCH][CHANNELS][SIDE * SIDE];
    for (int n = 0; n < BATCH; n++)
        for (int c = 0; c < CHANNELS; c++)
            for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
                images[n][c][pixel] = (float)(request + n + c);
    run(net, images);
    const float *variance = net->layers[net->count - 1].outputs[0];
    const float *mean = net->layers[net->count - 1].outputs[1];
    require(variance && mean, "the last layer must give a variance and a mean");
    for (int n = 0; n < BATCH; n++)
        require(fabs(variance[n] - 84.0 / 15) < 1e-6 && mean[n] == request + n + 3.5,
                "a result is wrong");
}

int main(int argc, char **argv) {
    require(argc == 2, "give the model's file");
    static model net;
    load(&net, argv[1]);

    infer(&net, RJ_UNKNOWN);
    const rj_inference *last = &net.layers[net.count - 1].result;
    require(last->deferred && last->shape.at[0] == RJ_UNKNOWN && last->shape.count == 3,
            "the rank should be known, and the batch not");

    infer(&net, BATCH);
    const long before_compiling = allocation_count();
    rj_context *context;
    check(rj_context_create(NULL, &context));
    for (int i = 0; i < net.count; i++)
        compile(&net.layers[i], context);

    const long before_serving = allocation_count();
    for (int request = 0; request < REQUESTS; request++)
        serve(&net, request);
    require(before_serving > before_compiling, "allocations are not being counted");
    require(allocation_count() == before_serving, "serving allocated memory");
    printf("%d requests, no allocation\n", REQUESTS);

    for (layer *at = net.layers; at < net.layers + net.count; at++) {
        rj_kernel_release(at->kernel);
        for (int i = 0; i < at->result.output_count; i++)
            free(at->outputs[i]);
    }
    rj_context_destroy(context);
    return EXIT_SUCCESS;
}
