/* The type redjit.Kernel: its call, which checks the array, and its properties. */
#include "kernel.h"

#include "arguments.h"
#include "errors.h"
#include "run.h"

typedef struct {
    PyObject ob_base;
    vectorcallfunc call;
    prepared *request;
    rj_op op;
    rj_tensor input;
} kernel_object;

static bool check_list(const char *name, const rj_list *given, const rj_list *needed,
                       int64_t scale) {
    if (given->count == needed->count &&
        memcmp(given->at, needed->at, (size_t)given->count * sizeof given->at[0]) == 0)
        return true;
    PyObject *has = list_as_tuple(given, scale), *needs = list_as_tuple(needed, scale);
    if (has && needs)
        fail(PyExc_ValueError, "x has %s %R, but the kernel was compiled for %R", name, has, needs);
    Py_XDECREF(has);
    Py_XDECREF(needs);
    return false;
}

static bool check_input(const rj_tensor *given, const rj_tensor *needed) {
    if (given->dtype != needed->dtype)
        return fail(PyExc_ValueError, "x has dtype %s, but the kernel was compiled for %s",
                    rj_dtype_name(given->dtype), rj_dtype_name(needed->dtype));
    return check_list("shape", &given->shape, &needed->shape, 1) &&
           check_list("strides", &given->strides, &needed->strides,
                      (int64_t)rj_dtype_size(given->dtype));
}

static PyObject *call(PyObject *object, PyObject *const *values, size_t count, PyObject *keywords) {
    static const signature takes = {1, 2, {ARG_X, ARG_OUT}};
    const kernel_object *self = (kernel_object *)object;
    arguments bound;
    operand input;
    if (!arguments_bind("Kernel", &takes, values, PyVectorcall_NARGS(count), keywords, &bound) ||
        !operand_open(bound.at[ARG_X], &input))
        return NULL;
    const delivery how = {.out = argument(&bound, ARG_OUT), .as_tuple = self->op.kind == RJ_REDUCE};
    PyObject *answer = check_input(&input.tensor, &self->input)
                           ? run_prepared(self->request, &self->op, &input, how)
                           : NULL;
    operand_close(&input);
    return answer;
}

PyObject *kernel_new(const rj_op *op, const operand *example) {
    prepared *request = memo_prepare(op, &example->tensor, EXACT_KERNEL);
    kernel_object *self = request ? PyObject_New(kernel_object, &kernel_type) : NULL;
    if (!self) {
        prepared_release(request);
        return NULL;
    }
    self->call = call;
    self->request = request;
    self->op = *op;
    self->input = example->tensor;
    return (PyObject *)self;
}

static const prepared *request_of(PyObject *self) {
    return ((kernel_object *)self)->request;
}

static void destroy(PyObject *self) {
    prepared_release(((kernel_object *)self)->request);
    PyObject_Free(self);
}

static PyObject *show(PyObject *self) {
    return PyUnicode_FromFormat("<redjit.Kernel %s>", rj_kernel_name(request_of(self)->kernel));
}

static PyObject *get_address(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromSize_t((uintptr_t)rj_kernel_function(request_of(self)->kernel));
}

static PyObject *get_name(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(rj_kernel_name(request_of(self)->kernel));
}

static PyObject *get_form(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(rj_kernel_form(request_of(self)->kernel));
}

static PyObject *get_stage(PyObject *object, void *stage) {
    const kernel_object *self = (kernel_object *)object;
    const rj_options options = layout_options(&self->request->layout);
    char *data;
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status =
        rj_dump(&self->op, &self->input, 1, &options, (rj_stage)(intptr_t)stage, &data, NULL);
    PyEval_RestoreThread(thread);
    if (!succeeded(status))
        return NULL;
    PyObject *text = PyUnicode_FromString(data);
    rj_free(data);
    return text;
}

static PyGetSetDef properties[] = {
    {"address", get_address, NULL,
     "The address of void f(const void **inputs, void **outputs), valid while the kernel lives.",
     NULL},
    {"name", get_name, NULL, "The function's symbol.", NULL},
    {"form", get_form, NULL, "The kernel form, such as 'row'.", NULL},
    {"plan", get_stage, NULL, "The plan and its schedule.", (void *)RJ_STAGE_PLAN},
    {"ir", get_stage, NULL, "The LLVM IR as emitted.", (void *)RJ_STAGE_IR},
    {"optimized_ir", get_stage, NULL, "The LLVM IR after passes.", (void *)RJ_STAGE_OPTIMIZED_IR},
    {"assembly", get_stage, NULL, "The assembly for this CPU.", (void *)RJ_STAGE_ASSEMBLY},
    {0},
};

PyTypeObject kernel_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "redjit.Kernel",
    .tp_doc = "A request that redjit.compile made for one dtype, shape and strides.\n\n"
              "kernel(x, out=None) gives what reduce or tile would.",
    .tp_basicsize = sizeof(kernel_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(kernel_object, call),
    .tp_call = PyVectorcall_Call,
    .tp_dealloc = destroy,
    .tp_repr = show,
    .tp_getset = properties,
};
