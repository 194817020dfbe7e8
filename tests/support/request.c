#include "tests/support/request.h"

#include "tests/support/element.h"
#include "tests/support/view.h"

#include <inttypes.h>

test_request request_of(rj_dtype dtype) {
    return (test_request){RJ_OP(.kind = RJ_REDUCE), RJ_TENSOR(.dtype = dtype),
                          .options = RJ_OPTIONS(.cpu = NULL)};
}

const rj_list *request_call_shape(const test_request *request) {
    return request->op.kind == RJ_BROADCAST ? &request->op.shape : &request->input.shape;
}

static void open_side(const test_request *request, rj_tensor *side) {
    const int lacking = request->input.shape.count - side->shape.count;
    for (int own = 0; own < side->shape.count; own++) {
        const int a = own + lacking;
        if (request->unknown_extents >> a & 1 && side->shape.at[own] == request->input.shape.at[a])
            side->shape.at[own] = RJ_UNKNOWN;
        if (request->unknown_strides >> a & 1 && side->strides.set)
            side->strides.at[own] = RJ_UNKNOWN;
    }
}

test_inputs request_inputs(const test_request *request) {
    test_inputs inputs = {.count = 1 + (size_t)request->side_count};
    for (size_t i = 0; i < inputs.count; i++) {
        rj_tensor *input = &inputs.at[i];
        *input = i == 0 ? request->input : request->sides[i - 1];
        input->strides_in_bytes |= request->storage[i].padding > 0;
        for (int a = 0; input->strides_in_bytes && a < input->strides.count; a++)
            if (input->strides.at[a] != RJ_UNKNOWN)
                input->strides.at[a] *=
                    element_types[input->dtype].bytes + request->storage[i].padding;
    }
    return inputs;
}

rj_list request_call_strides(const test_request *request) {
    const test_inputs inputs = request_inputs(request);
    rj_list strides = inputs.at[0].strides;
    for (size_t i = 1; i < inputs.count; i++)
        for (int a = 0; a < inputs.at[i].strides.count; a++)
            list_append(&strides, inputs.at[i].strides.at[a]);
    return strides;
}

test_request request_to_compile(const test_request *request) {
    test_request open = *request;
    for (int i = 0; i < open.side_count; i++)
        open_side(request, &open.sides[i]);
    rj_list *shape = (rj_list *)request_call_shape(&open);
    const int lacking = shape->count - open.input.shape.count;
    for (int a = 0; a < shape->count; a++) {
        if (!(request->unknown_extents >> a & 1))
            continue;
        if (a >= lacking && open.input.shape.at[a - lacking] == shape->at[a])
            open.input.shape.at[a - lacking] = RJ_UNKNOWN;
        shape->at[a] = RJ_UNKNOWN;
    }
    for (int a = 0; a < open.input.strides.count; a++)
        if (request->unknown_strides >> a & 1)
            open.input.strides.at[a] = RJ_UNKNOWN;
    return open;
}

void list_append(rj_list *list, int64_t value) {
    list->set = true;
    list->at[list->count++] = value;
}

static void print_list(FILE *out, const char *name, const rj_list *list, const char *separator) {
    if (!list->set)
        return;
    fprintf(out, " %s %s", name, list->count ? "" : "''");
    for (int i = 0; i < list->count; i++)
        fprintf(out, "%s%" PRId64, i ? separator : "", list->at[i]);
}

static void print_inputs(const test_request *request, FILE *out) {
    static const char *const roles[] = {"data", "mask", "inverse mask", "weights", "bias"};
    const test_inputs inputs = request_inputs(request);
    for (size_t i = 0; i < inputs.count; i++) {
        const rj_tensor *input = &inputs.at[i];
        if (i == 0 && !input->byte_swapped && !input->strides_in_bytes)
            continue;
        fprintf(out, " # %s %s%s", roles[input->role], rj_dtype_name(input->dtype),
                input->byte_swapped ? " swapped" : "");
        fputs(request->storage[i].is_unaligned ? " unaligned" : "", out);
        print_list(out, "shape", &input->shape, "x");
        print_list(out, input->strides_in_bytes ? "bytes" : "strides", &input->strides, ",");
    }
    const rj_number *initial = &request->op.initial;
    if (initial->dtype)
        fprintf(out, " # initial %.17g %" PRId64, initial->real, initial->whole);
    if (request->op.time_type[0])
        fprintf(out, " # %s", request->op.time_type);
}

static void print_unflagged(const test_request *request, FILE *out) {
    const rj_op *op = &request->op;
    if (request->options.out_strides.set || op->shape.set || op->in_quantization.set)
        fputs(" #", out);
    print_list(out, "out_strides", &request->options.out_strides, ",");
    print_list(out, "to shape", &op->shape, "x");
    if (op->in_quantization.set)
        fprintf(out, " scale %.17g zero point %d to scale %.17g zero point %d",
                op->in_quantization.scale, op->in_quantization.zero_point,
                op->out_quantization.scale, op->out_quantization.zero_point);
}

static void print_op_as_text(const rj_op *op, FILE *out) {
    char text[RJ_OP_TEXT_SIZE];
    fprintf(out, "'%s'", rj_op_format(op, text, sizeof text) == RJ_OK ? text : rj_last_error());
}

static void print_op_as_flags(const rj_op *op, FILE *out) {
    static const char *const kinds[] = {"", "tile", "broadcast", "tile_gradient",
                                        "broadcast_gradient"};
    fputs(kinds[op->kind], out);
    for (int i = 0; i < op->stats.count; i++)
        fprintf(out, "%s%s", i ? "," : "", rj_stat_name(op->stats.at[i]));
    print_list(out, "--axes", &op->axes, ",");
    print_list(out, "--multiples", &op->multiples, ",");
    if (op->keepdims == RJ_YES)
        fputs(" --keepdims", out);
    if (op->correction.set)
        fprintf(out, " --correction %.17g", op->correction.value);
    if (op->out_dtype)
        fprintf(out, " --out-dtype %s", rj_dtype_name(op->out_dtype));
    if (op->skip_nan)
        fputs(" --skip-nan", out);
    if (op->last_index)
        fputs(" --last-index", out);
}

void request_print(const test_request *request, FILE *out) {
    const bool needs_text = is_norm(&request->op) || is_selection(&request->op);
    (needs_text ? print_op_as_text : print_op_as_flags)(&request->op, out);
    print_list(out, "--shape", &request->input.shape, "x");
    fprintf(out, " --dtype %s", rj_dtype_name(request->input.dtype));
    print_list(out, "--strides", &request->input.strides, ",");
    if (request->options.cpu)
        fprintf(out, " --cpu %s", request->options.cpu);
    if (request->options.candidate)
        fprintf(out, " --candidate %d", request->options.candidate);
    print_unflagged(request, out);
    print_inputs(request, out);
    if (request->options.flexible)
        fprintf(out, " # with unknown extents %#" PRIx64 " and strides %#" PRIx64,
                request->unknown_extents, request->unknown_strides);
}
