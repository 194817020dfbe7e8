/* The type redjit.Kernel: its call, which checks the arrays, and its properties. */
#include "kernel.h"

#include "arguments.h"
#include "errors.h"
#include "initial.h"
#include "masked.h"
#include "shape/base/list.h"
#include "tile.h"
#include "times.h"
#include "types.h"

#include <structmember.h>

static PyTypeObject *kernel_type;

typedef struct {
    PyObject ob_base;
    vectorcall call;
    prepared *request;
    rj_op op;
    bool was_native; /* the examples all lay natively */
    int count;
    rj_tensor inputs[MAX_OPERANDS];
} kernel_object;

static bool check_list(const char *name, const char *what, const rj_list *given,
                       const rj_list *needed, int64_t scale) {
    if (rj_lists_equal(given, needed))
        return true;
    PyObject *has = list_as_tuple(given, scale), *needs = list_as_tuple(needed, scale);
    if (has && needs)
        fail(PyExc_ValueError, "%s has %s %R, but the kernel was compiled for %R", name, what, has,
             needs);
    Py_XDECREF(has);
    Py_XDECREF(needs);
    return false;
}

static bool refuse_dtype(const char *name, const char *given, const char *needed) {
    return fail(PyExc_ValueError, "%s has dtype %s, but the kernel was compiled for %s", name,
                given, needed);
}

static bool check_times(const kernel_object *self, const operands *inputs) {
    const char *needed = self->op.time_type;
    if (self->op.kind == RJ_TILE || (!inputs->time && !*needed))
        return true;
    char given[RJ_TIME_TYPE_SIZE];
    return times_name(inputs->time, given) &&
           (strcmp(given, needed) == 0 ||
            refuse_dtype("x", *given ? given : rj_dtype_name(inputs->tensors[0].dtype),
                         *needed ? needed : rj_dtype_name(self->inputs[0].dtype)));
}

/* Strides are compared only between arrays that lie natively. */
static bool check_tensor(const kernel_object *self, const rj_tensor *given,
                         const rj_tensor *needed) {
    const char *name = role_name(given->role);
    if (given->dtype != needed->dtype)
        return refuse_dtype(name, rj_dtype_name(given->dtype), rj_dtype_name(needed->dtype));
    return check_list(name, "shape", &given->shape, &needed->shape, 1) &&
           (!self->was_native || !lies_natively(given) ||
            check_list(name, "strides", &given->strides, &needed->strides,
                       (int64_t)rj_dtype_size(given->dtype)));
}

static bool check_operand(const kernel_object *self, const operands *inputs, rj_tensor_role role) {
    const int given = operands_find(inputs, role),
              needed = role_index(self->inputs, self->count, role);
    if (given && needed)
        return check_tensor(self, &inputs->tensors[given], &self->inputs[needed]);
    return (!given && !needed) ||
           fail(PyExc_ValueError, "the kernel was compiled %s %s=, but this call has %s",
                needed ? "with" : "without", role_name(role), needed ? "none" : "it");
}

static bool check_operands(const kernel_object *self, const operands *inputs) {
    return check_tensor(self, &inputs->tensors[0], &self->inputs[0]) &&
           check_operand(self, inputs, RJ_MASK) && check_operand(self, inputs, RJ_WEIGHTS);
}

static bool is_as_compiled(const kernel_object *self, const operands *inputs) {
    bool is_same = inputs->count == self->count;
    for (int i = 0; is_same && i < self->count; i++) {
        const rj_tensor *given = &inputs->tensors[i], *needed = &self->inputs[i];
        is_same = given->dtype == needed->dtype && given->role == needed->role &&
                  given->byte_swapped == needed->byte_swapped &&
                  given->strides_in_bytes == needed->strides_in_bytes &&
                  rj_lists_equal(&given->shape, &needed->shape) &&
                  rj_lists_equal(&given->strides, &needed->strides);
    }
    return is_same;
}

/* For a call that the kernel takes, but that its code was not made for. */
static PyObject *run_as_function(const kernel_object *self, operands *inputs, PyObject *initial,
                                 delivery how) {
    rj_op op = self->op;
    if (!check_operands(self, inputs) ||
        (initial && !initial_read(initial, inputs->tensors, inputs->count, &op)))
        return NULL;
    return op.kind == RJ_TILE ? tile_run(&op, inputs, how) : run_op(&op, inputs, how);
}

static PyObject *run(const kernel_object *self, operands *inputs, const arguments *bound) {
    const delivery how = {.out = argument(bound, ARG_OUT), .as_tuple = self->op.kind == RJ_REDUCE};
    PyObject *initial = argument(bound, ARG_INITIAL);
    if (initial || !is_as_compiled(self, inputs))
        return run_as_function(self, inputs, initial, how);
    return run_kernel(self->request->kernel, &self->request->layout, &self->op, inputs, how);
}

static PyObject *run_on_masked(const kernel_object *self, operands *inputs,
                               const arguments *bound) {
    if (!check_operands(self, inputs))
        return NULL;
    const bool has_initial = self->op.initial.dtype || argument(bound, ARG_INITIAL);
    PyObject *survey =
        masked_survey(&self->op, inputs, has_initial, argument(bound, ARG_OUT) != NULL);
    return survey ? masked_answer(survey, run(self, inputs, bound)) : NULL;
}

static PyObject *call_bound(PyObject *object, arguments *bound) {
    const kernel_object *self = (kernel_object *)object;
    operands inputs;
    if (!operands_open(bound->at[ARG_X], bound->at[ARG_WHERE], bound->at[ARG_WEIGHTS], &inputs))
        return NULL;
    PyObject *answer = NULL;
    if (check_times(self, &inputs))
        answer = inputs.masked ? run_on_masked(self, &inputs, bound) : run(self, &inputs, bound);
    operands_close(&inputs);
    return answer;
}

static const signature takes = {1, 2, {ARG_X, ARG_OUT, ARG_INITIAL, ARG_WHERE, ARG_WEIGHTS}};

static PyObject *call(PyObject *self, PyObject *const *values, size_t count, PyObject *keywords) {
    arguments bound;
    return arguments_bind("Kernel", &takes, values, vectorcall_count(count), keywords, &bound)
               ? call_bound(self, &bound)
               : NULL;
}

/* Python comes here only where __call__ is named. */
static PyObject *call_packed(PyObject *self, PyObject *values, PyObject *keywords) {
    arguments bound;
    return arguments_bind_packed("Kernel", &takes, values, keywords, &bound)
               ? call_bound(self, &bound)
               : NULL;
}

PyObject *kernel_new(const rj_op *op, operands *examples) {
    bool was_native = true;
    for (int i = 0; i < examples->count; i++)
        was_native &= lies_natively(&examples->tensors[i]);
    if (op->kind == RJ_TILE && !was_native)
        tile_describe_as_dense(&examples->tensors[0]);
    prepared *request = memo_prepare(op, examples->tensors, examples->count, EXACT_KERNEL);
    kernel_object *self = request ? PyObject_New(kernel_object, kernel_type) : NULL;
    if (!self) {
        prepared_release(request);
        return NULL;
    }
    self->call = call;
    self->request = request;
    self->op = *op;
    self->was_native = was_native;
    self->count = examples->count;
    memcpy(self->inputs, examples->tensors, (size_t)self->count * sizeof self->inputs[0]);
    return (PyObject *)self;
}

static const prepared *request_of(PyObject *self) {
    return ((kernel_object *)self)->request;
}

static void destroy(PyObject *self) {
    prepared_release(((kernel_object *)self)->request);
    instance_free(self);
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
    const rj_status status = rj_dump(&self->op, self->inputs, (size_t)self->count, &options,
                                     (rj_stage)(intptr_t)stage, &data, NULL);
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

static PyMemberDef members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(kernel_object, call), READONLY, NULL},
    {0},
};

bool kernel_type_add(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_doc,
         "A request that redjit.compile made for one dtype, shape and strides.\n\n"
         "kernel(x, out=None, *, initial=None, where=True, weights=None) gives what\n"
         "reduce or tile would. It needs `where` and `weights` if it was compiled with them."},
        {Py_tp_call, call_packed},
        {Py_tp_members, members},
        {Py_tp_dealloc, destroy},
        {Py_tp_repr, show},
        {Py_tp_getset, properties},
        {0},
    };
    kernel_type = type_add(module, "redjit.Kernel", sizeof(kernel_object), HAS_VECTORCALL, slots);
    return kernel_type;
}
