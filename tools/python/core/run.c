/* The path of every call, after its arguments have been read. */
#include "run.h"

#include "errors.h"
#include "out.h"
#include "results.h"
#include "shape/op/attribute.h"
#include "swap.h"
#include "times.h"

/* Work on fewer elements keeps the GIL. It takes microseconds, and getting the GIL back from a busy
 * thread would take milliseconds. */
enum { ELEMENTS_WORTH_THE_GIL = 1 << 15 };

_Atomic int32_t thread_limit;

bool run_into(const rj_kernel *kernel, const result_layout *layout, const operands *inputs,
              PyArrayObject **results, bool swaps_result) {
    void *outputs[RJ_MAX_OUTPUTS];
    for (int i = 0; i < layout->count; i++)
        outputs[i] = PyArray_DATA(results[i]);
    const rj_run_options options = RJ_RUN_OPTIONS(.threads = thread_limit);

    const bool is_large = inputs->elements + layout->elements >= ELEMENTS_WORTH_THE_GIL;
    PyThreadState *thread = is_large ? PyEval_SaveThread() : NULL;
    const rj_status status = rj_kernel_run(kernel, inputs->data, (size_t)inputs->count, outputs,
                                           (size_t)layout->count, &options);
    if (swaps_result && status == RJ_OK)
        swap_bytes(outputs[0], layout->elements, rj_dtype_size(layout->dtypes[0]));
    if (thread)
        PyEval_RestoreThread(thread);
    return succeeded(status);
}

static bool check_indices(PyArrayObject *result, int64_t count, const char *message) {
    const int64_t *indices = PyArray_DATA(result);
    int64_t signs = 0;
    for (int64_t i = 0; i < count; i++)
        signs |= indices[i];
    return signs >= 0 || fail(PyExc_ValueError, "%s", message);
}

static PyArrayObject *destination(const result_layout *layout, int index, const rj_op *op,
                                  const operands *inputs, delivery how) {
    PyArray_Descr *time = inputs->time && times_in_result(op, index) ? inputs->time : NULL;
    if (how.out && !how.no_index && out_is_direct(how.out, index, layout, time, inputs))
        return (PyArrayObject *)Py_NewRef(out_item(how.out, index));
    const bool fills_tensor = how.out && !PyArray_Check(out_item(how.out, index));
    return result_allocate(layout, index, time, inputs->is_tensor || fills_tensor);
}

static PyObject *hand_over(PyArrayObject *result, int index, const rj_op *op,
                           const operands *inputs, PyObject *out) {
    if (!out)
        return result_present(result, inputs->is_tensor, rj_summarizes(op));
    PyObject *item = out_item(out, index);
    return item == (PyObject *)result || out_store(item, result) ? Py_NewRef(item) : NULL;
}

static PyObject *hand_over_all(PyArrayObject **results, int count, const rj_op *op,
                               const operands *inputs, delivery how) {
    if (count == 1 && !how.as_tuple)
        return hand_over(results[0], 0, op, inputs, how.out);
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *item = hand_over(results[i], i, op, inputs, how.out);
        if (item)
            PyTuple_SetItem(tuple, i, item);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *run_kernel(const rj_kernel *kernel, const result_layout *layout, const rj_op *op,
                     const operands *inputs, delivery how) {
    if (how.out && !out_check(how.out, op, layout, inputs->time != NULL))
        return NULL;
    PyArrayObject *results[RJ_MAX_OUTPUTS] = {0};
    int ready = 0;
    while (ready < layout->count && (results[ready] = destination(layout, ready, op, inputs, how)))
        ready++;

    PyObject *answer = NULL;
    if (ready == layout->count && run_into(kernel, layout, inputs, results, how.swaps_result) &&
        (!how.no_index || check_indices(results[0], layout->elements, how.no_index)))
        answer = hand_over_all(results, ready, op, inputs, how);
    while (ready > 0)
        Py_DECREF((PyObject *)results[--ready]);
    return answer;
}

PyObject *run_op(const rj_op *op, const operands *inputs, delivery how) {
    prepared *request = memo_prepare(op, inputs->tensors, inputs->count, BY_POLICY);
    PyObject *answer =
        request ? run_kernel(request->kernel, &request->layout, op, inputs, how) : NULL;
    prepared_release(request);
    return answer;
}
