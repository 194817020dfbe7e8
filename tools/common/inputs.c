/* Makes tensors from the flags that describe them. */
#include "common/inputs.h"

#include "common/element.h"
#include "common/layout.h"

#include <inttypes.h>

enum { MAX_OFFSET = 4095 };

void add_input_flags(command_line *line, input_flags *typed) {
    array_flags *data = &typed->data;
    array_flags *mask = &typed->mask;
    array_flags *weights = &typed->weights;
    array_flags *bias = &typed->bias;
    const flag flags[] = {
        {"shape", FLAG_LIST, &data->shape, "LIST", "the input's extents; ? leaves one to the call",
         .unknown = &data->unknown_extents},
        {"dtype", FLAG_DTYPE, &data->dtype, "TYPE", .help = "the input's type (default: f32)"},
        {"strides", FLAG_LIST, &data->strides, "LIST",
         "the input's strides, in elements; ? likewise", .unknown = &data->unknown_strides},
        {"layout", FLAG_TEXT, &typed->layout, "LAYOUT",
         .help = "or c (the default), f, order:LIST, step:LIST"},
        {"offset", FLAG_INTEGER, &typed->offset, "N",
         "the input starts N elements off alignment; same code", .most = MAX_OFFSET},
        {"byte-swapped", FLAG_SWITCH, &typed->byte_swapped, .help = "the input is big-endian"},
        {"where", FLAG_LIST, &mask->shape, "LIST",
         "the shape of a mask, which broadcasts; ? is the input's extent",
         .unknown = &mask->unknown_extents},
        {"where-strides", FLAG_LIST, &mask->strides, "LIST", "its strides (default: C order)",
         .unknown = &mask->unknown_strides},
        {"weights", FLAG_LIST, &weights->shape, "LIST", "the shape of weights, likewise",
         .unknown = &weights->unknown_extents},
        {"weights-strides", FLAG_LIST, &weights->strides, "LIST",
         "their strides (default: C order)", .unknown = &weights->unknown_strides},
        {"weights-dtype", FLAG_DTYPE, &weights->dtype, "TYPE",
         .help = "their type (default: the input's if it is a float, or f32)"},
        {"bias", FLAG_LIST, &bias->shape, "LIST", "the shape of layer_norm's bias, likewise",
         .unknown = &bias->unknown_extents},
        {"bias-strides", FLAG_LIST, &bias->strides, "LIST", "its strides (default: C order)",
         .unknown = &bias->unknown_strides},
        {"bias-dtype", FLAG_DTYPE, &bias->dtype, "TYPE",
         .help = "its type (default: as for weights)"},
    };
    add_flags(line, flags, COUNT_OF(flags));
}

const char *operand_flag(rj_tensor_role role) {
    return role == RJ_WEIGHTS ? "weights" : role == RJ_BIAS ? "bias" : "where";
}

static bool is_open(const array_flags *typed) {
    return typed->unknown_extents || typed->unknown_strides;
}

bool leaves_unknowns(const input_flags *typed) {
    return is_open(&typed->data) || is_open(&typed->mask) || is_open(&typed->weights) ||
           is_open(&typed->bias);
}

/* The library cannot be left to refuse these, since it takes INT64_MIN for RJ_UNKNOWN. */
static bool check_numbers(const array_flags *typed, problem *why) {
    for (int i = 0; i < typed->shape.count; i++)
        if (typed->shape.at[i] < 0 && !(typed->unknown_extents >> i & 1))
            return fail(why, "shape[%d] is %" PRId64 ", but cannot be negative", i,
                        typed->shape.at[i]);
    for (int i = 0; i < typed->strides.count; i++)
        if (typed->strides.at[i] == RJ_UNKNOWN && !(typed->unknown_strides >> i & 1))
            return fail(why, "strides[%d] is %" PRId64 ", which overflows", i, RJ_UNKNOWN);
    return true;
}

static rj_tensor tensor_of(const array_flags *typed, rj_dtype usual_dtype, rj_tensor_role role) {
    return RJ_TENSOR(.dtype = typed->dtype ? typed->dtype : usual_dtype, .shape = typed->shape,
                     .strides = typed->strides, .role = role);
}

static bool make_data(const input_flags *typed, rj_tensor *data, problem *why) {
    if (!typed->data.shape.set)
        return fail(why, "--shape is missing; give one such as --shape 32x64");
    TRY(check_numbers(&typed->data, why));
    if (typed->layout && typed->data.strides.set)
        return fail(why, "give --strides or --layout, not both");
    *data = tensor_of(&typed->data, RJ_F32, RJ_BY_POSITION);
    data->byte_swapped = typed->byte_swapped;
    return !typed->layout || set_layout(data, typed->layout, why);
}

static bool add_operand(const array_flags *typed, rj_dtype usual_dtype, rj_tensor_role role,
                        rj_tensor *inputs, int *count, problem *why) {
    const char *name = operand_flag(role);
    if (!typed->shape.set)
        return (!typed->dtype && !typed->strides.set) ||
               fail(why, "--%s-%s needs --%s", name, typed->dtype ? "dtype" : "strides", name);
    inputs[(*count)++] = tensor_of(typed, usual_dtype, role);
    return check_numbers(typed, why) || fail_in(why, "--%s", name);
}

bool make_inputs(const input_flags *typed, rj_tensor inputs[MAX_INPUTS], int *count, problem *why) {
    *count = 1;
    TRY(make_data(typed, inputs, why));
    const rj_dtype usual = element_type_of(inputs->dtype).precision ? inputs->dtype : RJ_F32;
    return add_operand(&typed->mask, RJ_BOOL, RJ_MASK, inputs, count, why) &&
           add_operand(&typed->weights, usual, RJ_WEIGHTS, inputs, count, why) &&
           add_operand(&typed->bias, usual, RJ_BIAS, inputs, count, why);
}
