/* The path of every call, after its arguments have been read. */
#include "run.h"

#include "errors.h"
#include "out.h"
#include "results.h"

/* Work on fewer elements keeps the GIL. It takes microseconds, and getting the GIL back from a busy
 * thread would take milliseconds. */
enum { ELEMENTS_WORTH_THE_GIL = 1 << 15 };

int32_t thread_limit;

static bool run_kernel(const prepared *request, const operand *input, PyArrayObject **results) {
    const result_layout *layout = &request->layout;
    const void *data = PyArray_DATA(input->array);
    void *outputs[RJ_MAX_OUTPUTS];
    for (int i = 0; i < layout->count; i++)
        outputs[i] = PyArray_DATA(results[i]);
    const rj_run_options options = RJ_RUN_OPTIONS(.threads = thread_limit);

    const bool is_large = input->elements + layout->elements >= ELEMENTS_WORTH_THE_GIL;
    PyThreadState *thread = is_large ? PyEval_SaveThread() : NULL;
    const rj_status status =
        rj_kernel_run(request->kernel, &data, 1, outputs, (size_t)layout->count, &options);
    if (thread)
        PyEval_RestoreThread(thread);
    return succeeded(status);
}

static bool check_indices(PyArrayObject *result, int64_t count) {
    const int64_t *indices = PyArray_DATA(result);
    int64_t signs = 0;
    for (int64_t i = 0; i < count; i++)
        signs |= indices[i];
    return signs >= 0 || fail(PyExc_ValueError, "All-NaN slice encountered");
}

static PyArrayObject *destination(const result_layout *layout, int index, const operand *input,
                                  delivery how) {
    if (how.out && !how.refuses_all_nan && out_is_direct(how.out, index, layout, input->array))
        return (PyArrayObject *)Py_NewRef(out_item(how.out, index));
    const bool fills_tensor = how.out && !PyArray_Check(out_item(how.out, index));
    return result_allocate(layout, index, input->is_tensor || fills_tensor);
}

static PyObject *hand_over(PyArrayObject *result, int index, const rj_op *op, const operand *input,
                           PyObject *out) {
    if (!out)
        return result_present(result, input->is_tensor, op->kind == RJ_REDUCE);
    PyObject *item = out_item(out, index);
    return item == (PyObject *)result || out_store(item, result) ? Py_NewRef(item) : NULL;
}

static PyObject *hand_over_all(PyArrayObject **results, int count, const rj_op *op,
                               const operand *input, delivery how) {
    if (count == 1 && !how.as_tuple)
        return hand_over(results[0], 0, op, input, how.out);
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *item = hand_over(results[i], i, op, input, how.out);
        if (item)
            PyTuple_SET_ITEM(tuple, i, item);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *run_prepared(const prepared *request, const rj_op *op, const operand *input,
                       delivery how) {
    const result_layout *layout = &request->layout;
    if (how.out && !out_check(how.out, op, layout))
        return NULL;
    PyArrayObject *results[RJ_MAX_OUTPUTS] = {0};
    int ready = 0;
    while (ready < layout->count && (results[ready] = destination(layout, ready, input, how)))
        ready++;

    PyObject *answer = NULL;
    if (ready == layout->count && run_kernel(request, input, results) &&
        (!how.refuses_all_nan || check_indices(results[0], layout->elements)))
        answer = hand_over_all(results, ready, op, input, how);
    while (ready > 0)
        Py_DECREF(results[--ready]);
    return answer;
}

PyObject *run_op(const rj_op *op, const operand *input, delivery how) {
    prepared *request = memo_prepare(op, &input->tensor, BY_POLICY);
    PyObject *answer = request ? run_prepared(request, op, input, how) : NULL;
    prepared_release(request);
    return answer;
}
