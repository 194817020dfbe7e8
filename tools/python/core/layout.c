/* Orders the results' axes in memory as NumPy would. */
#include "layout.h"

#include "errors.h"
#include "shape/base/strides.h"
#include "shape/op/attribute.h"

/* For each axis of a reduction's results, the size of the input's stride along it. A reduced axis
 * that the results keep, with extent 1, is left at 0. */
static void find_input_strides(const rj_tensor *input, const rj_inference *result,
                               int64_t *strides) {
    const rj_list *reduced = &result->reduced_axes;
    const bool keeps_dims = result->shape.count == input->shape.count;
    for (int a = 0, passed = 0; a < input->shape.count; a++)
        if (passed < reduced->count && reduced->at[passed] == a)
            passed++;
        else
            strides[keeps_dims ? a : a - passed] = llabs(input->strides.at[a]);
}

/* Lists the axes innermost first. A stride of 0 says nothing of the order, and moves no axis. */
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
    int innermost_first[RJ_MAX_RANK];
    sort_axes(rank, input_strides, innermost_first);

    *layout = (result_layout){.count = result->output_count,
                              .elements = 1,
                              .shape = result->shape,
                              .strides = {true, rank, {0}},
                              .stats_shape = result->stats_shape};
    memcpy(layout->dtypes, result->dtypes, sizeof layout->dtypes);
    int64_t order[RJ_MAX_RANK];
    for (int i = 0; i < rank; i++) {
        order[i] = innermost_first[rank - 1 - i];
        layout->elements *= result->shape.at[i];
    }
    rj_dense_strides(&result->shape, order, layout->strides.at);
    if (layout->elements == 0)
        memset(layout->strides.at, 0, sizeof layout->strides.at);
}

bool layout_infer(const rj_op *op, const rj_tensor *inputs, int count, result_layout *layout) {
    rj_inference result = RJ_INFERENCE();
    if (!succeeded(rj_infer(op, inputs, (size_t)count, &result)))
        return false;
    int64_t input_strides[RJ_MAX_RANK] = {0};
    if (rj_summarizes(op))
        find_input_strides(&inputs[0], &result, input_strides);
    else if (rj_has_slices(op))
        for (int a = 0; a < result.shape.count; a++)
            input_strides[a] = llabs(inputs[0].strides.at[a]);
    arrange(&result, input_strides, layout);
    return true;
}

void layout_in_c_order(const rj_inference *result, result_layout *layout) {
    arrange(result, (int64_t[RJ_MAX_RANK]){0}, layout);
}

void layout_of_stats(const result_layout *layout, result_layout *stats) {
    rj_inference result = {.output_count = layout->count, .shape = layout->stats_shape};
    memcpy(result.dtypes, layout->dtypes, sizeof result.dtypes);
    layout_in_c_order(&result, stats);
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
