#include "layout.h"

#include "errors.h"

/* Which axes are kept is the dialect's business, so ask: give one axis of a probe the extent 2,
 * and see where that turns up. */
bool layout_trace_axes(const rj_op *op, const rj_tensor *input, int *result_axes) {
    rj_tensor probe = RJ_TENSOR(.dtype = input->dtype, .shape = {true, input->shape.count, {0}});
    for (int a = 0; a < probe.shape.count; a++) {
        for (int b = 0; b < probe.shape.count; b++)
            probe.shape.at[b] = a == b ? 2 : 1;
        rj_inference result = RJ_INFERENCE();
        if (!succeeded(rj_infer(op, &probe, 1, &result)))
            return false;
        result_axes[a] = AXIS_REDUCED;
        for (int b = 0; b < result.shape.count; b++)
            if (result.shape.at[b] == 2)
                result_axes[a] = b;
    }
    return true;
}

/* A result's axis that comes from no axis of the input keeps stride 0. */
static bool find_input_strides(const rj_op *op, const rj_tensor *input, int64_t *strides) {
    int result_axes[RJ_MAX_RANK];
    if (!layout_trace_axes(op, input, result_axes))
        return false;
    for (int a = 0; a < input->shape.count; a++)
        if (result_axes[a] != AXIS_REDUCED)
            strides[result_axes[a]] = llabs(input->strides.at[a]);
    return true;
}

/* Innermost first. A stride of 0 says nothing about the order, so it moves no axis. */
static void sort_axes(int rank, const int64_t *strides, int *order) {
    for (int i = 0; i < rank; i++) {
        const int axis = rank - 1 - i;
        int place = i;
        for (int j = i - 1; j >= 0 && strides[axis]; j--) {
            if (strides[order[j]] > strides[axis])
                place = j;
            else if (strides[order[j]])
                break;
        }
        memmove(&order[place + 1], &order[place], (size_t)(i - place) * sizeof *order);
        order[place] = axis;
    }
}

static void arrange(const rj_inference *result, const int64_t *input_strides,
                    result_layout *layout) {
    const int rank = result->shape.count;
    int order[RJ_MAX_RANK];
    sort_axes(rank, input_strides, order);

    *layout = (result_layout){
        .count = result->output_count, .shape = result->shape, .strides = {true, rank, {0}}};
    memcpy(layout->dtypes, result->dtypes, sizeof layout->dtypes);
    uint64_t stride = 1; /* unsigned: the other extents of an empty result may overflow */
    for (int i = 0; i < rank; i++) {
        layout->strides.at[order[i]] = (int64_t)stride;
        stride *= (uint64_t)result->shape.at[order[i]];
    }
    layout->elements = (int64_t)stride;
    if (layout->elements == 0)
        memset(layout->strides.at, 0, sizeof layout->strides.at);
}

bool layout_infer(const rj_op *op, const rj_tensor *input, result_layout *layout) {
    rj_inference result = RJ_INFERENCE();
    if (!succeeded(rj_infer(op, input, 1, &result)))
        return false;
    int64_t input_strides[RJ_MAX_RANK] = {0};
    if (op->kind == RJ_REDUCE && result.shape.count > 1 &&
        !find_input_strides(op, input, input_strides))
        return false;
    arrange(&result, input_strides, layout);
    return true;
}

void layout_in_c_order(const rj_inference *result, result_layout *layout) {
    arrange(result, (int64_t[RJ_MAX_RANK]){0}, layout);
}

rj_options layout_options(const result_layout *layout) {
    return layout->elements ? RJ_OPTIONS(.out_strides = layout->strides) : RJ_OPTIONS(.cpu = NULL);
}

PyObject *list_as_tuple(const rj_list *list, int64_t scale) {
    npy_intp entries[RJ_MAX_RANK];
    for (int i = 0; i < list->count; i++)
        entries[i] = list->at[i] * scale;
    return PyArray_IntTupleFromIntp(list->count, entries);
}
