/* The library tiles only what lies natively. Swapped elements are tiled as they are, and swapped in
 * the result. A packed field is tiled as bytes, with one more axis for the bytes of an element. */
#include "tile.h"

#include "shape/base/strides.h"

void tile_describe_as_dense(rj_tensor *input) {
    input->byte_swapped = input->strides_in_bytes = false;
    rj_dense_strides(&input->shape, NULL, input->strides.at);
}

static void append(rj_list *list, int64_t entry) {
    list->set = true;
    list->at[list->count++] = entry;
}

/* The axes along which the result has extent 1 are left out, which makes room for the new one. */
static void state_in_bytes(const rj_tensor *input, const rj_list *result_shape, rj_op *op,
                           rj_tensor *bytes) {
    const int added_axes = result_shape->count - input->shape.count;
    *op = RJ_OP(.kind = RJ_TILE);
    *bytes = RJ_TENSOR(.dtype = RJ_U8);
    for (int a = 0; a < result_shape->count; a++) {
        if (result_shape->at[a] == 1)
            continue;
        const int64_t extent = a < added_axes ? 1 : input->shape.at[a - added_axes];
        const int64_t stride = a < added_axes ? 0 : input->strides.at[a - added_axes];
        append(&bytes->shape, extent);
        append(&bytes->strides, stride);
        append(&op->multiples, result_shape->at[a] / extent);
    }
    append(&bytes->shape, (int64_t)rj_dtype_size(input->dtype));
    append(&bytes->strides, 1);
    append(&op->multiples, 1);
}

static PyObject *tile_bytes(const rj_op *op, operands *inputs, delivery how) {
    const rj_tensor packed = inputs->tensors[0];
    tile_describe_as_dense(&inputs->tensors[0]);
    result_layout layout;
    if (!layout_infer(op, inputs->tensors, inputs->count, &layout))
        return NULL;
    if (layout.elements == 0)
        return run_op(op, inputs, how);

    rj_op byte_op;
    rj_tensor bytes;
    state_in_bytes(&packed, &layout.shape, &byte_op, &bytes);
    prepared *request = memo_prepare(&byte_op, &bytes, 1, BY_POLICY);
    PyObject *answer = request ? run_kernel(request->kernel, &layout, op, inputs, how) : NULL;
    prepared_release(request);
    return answer;
}

PyObject *tile_run(const rj_op *op, operands *inputs, delivery how) {
    rj_tensor *input = &inputs->tensors[0];
    how.swaps_result = input->byte_swapped;
    input->byte_swapped = false;
    return input->strides_in_bytes ? tile_bytes(op, inputs, how) : run_op(op, inputs, how);
}
