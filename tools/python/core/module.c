/* redjit._core, and its settings. */
#define IMPORTS_NUMPY
#include "arguments.h"
#include "dtypes.h"
#include "errors.h"
#include "functions.h"
#include "kernel.h"
#include "plain_tensor.h"
#include "request.h"
#include "run.h"
#include "state.h"
#include "view.h"

static PyObject *set_num_threads(PyObject *Py_UNUSED(module), PyObject *value) {
    const Py_ssize_t threads = value == Py_None ? 0 : PyNumber_AsSsize_t(value, NULL);
    if (PyErr_Occurred())
        return NULL;
    if (value != Py_None && (threads < 1 || threads > INT32_MAX))
        return PyErr_Format(PyExc_ValueError, "threads is %R, but must be None, or 1 to %d", value,
                            INT32_MAX);
    thread_limit = (int32_t)threads;
    Py_RETURN_NONE;
}

static PyObject *get_num_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    const int32_t limit = thread_limit;
    return PyLong_FromLong(limit ? limit : rj_default_threads());
}

static PyObject *cache_counters(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    typedef unsigned long long count;
    rj_cache_info info = RJ_CACHE_INFO();
    if (!memo_cache_info(&info))
        return NULL;
    return Py_BuildValue("(KKKKKKK)(KKK)", (count)info.hits, (count)info.misses,
                         (count)info.evictions, (count)info.kernels, (count)info.bytes,
                         (count)info.max_kernels, (count)info.max_bytes, (count)info.compiles,
                         (count)info.folder_loads, (count)info.stock_hits);
}

static PyMethodDef methods[] = {
    {"set_num_threads", set_num_threads, METH_O,
     "set_num_threads(threads, /)\n--\n\n"
     "Sets the most threads that any call uses.\n\n"
     "None restores the default: OMP_NUM_THREADS if it is set, and otherwise the number of cores,\n"
     "capped by a container's CPU quota. "
     "Results have the same bits at every count."},
    {"get_num_threads", get_num_threads, METH_NOARGS,
     "get_num_threads()\n--\n\nThe most threads that a call uses."},
    {"cache_counters", cache_counters, METH_NOARGS,
     "cache_counters()\n--\n\nThe fields of redjit.CacheInfo, and its other attributes."},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "redjit._core", .m_size = -1, .m_methods = methods};

PyMODINIT_FUNC PyInit__core(void) {
    import_array();
    if (!errors_init() || !arguments_init() || !plain_tensors_init() || !memo_init())
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        (!dtypes_init(module) || !functions_add(module) || !view_functions_add(module) ||
         !request_functions_add(module) || !state_type_add(module) || !kernel_type_add(module) ||
         PyModule_AddStringConstant(module, "__version__", rj_version()) < 0))
        Py_CLEAR(module);
#ifdef Py_GIL_DISABLED
    if (module)
        PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
    return module;
}
