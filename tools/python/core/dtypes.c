/* Converts between NumPy's descriptors and rj_dtype. */
#include "dtypes.h"

#include "errors.h"
#include "foreign.h"

static const int type_numbers[] = {
    [RJ_BOOL] = NPY_BOOL,  [RJ_I8] = NPY_INT8,     [RJ_I16] = NPY_INT16,   [RJ_I32] = NPY_INT32,
    [RJ_I64] = NPY_INT64,  [RJ_U8] = NPY_UINT8,    [RJ_U16] = NPY_UINT16,  [RJ_U32] = NPY_UINT32,
    [RJ_U64] = NPY_UINT64, [RJ_F16] = NPY_FLOAT16, [RJ_BF16] = NPY_NOTYPE, [RJ_F32] = NPY_FLOAT32,
    [RJ_F64] = NPY_FLOAT64};

static rj_dtype by_number[NPY_HALF + 1] = {[NPY_LONGLONG] = RJ_I64, [NPY_ULONGLONG] = RJ_U64};
static PyArray_Descr *bfloat16_bits;

bool dtypes_init(PyObject *module) {
    for (rj_dtype dtype = RJ_BOOL; dtype <= RJ_F64; dtype++)
        if (dtype != RJ_BF16)
            by_number[type_numbers[dtype]] = dtype;
    if (!bfloat16_bits && (bfloat16_bits = PyArray_DescrNewFromType(NPY_VOID)))
        PyDataType_SET_ELSIZE(bfloat16_bits, 2);
    return PyModule_AddObjectRef(module, "BFLOAT16_BITS", (PyObject *)bfloat16_bits) == 0;
}

/* ml_dtypes' type is known by its name, so that it need not be imported. */
static bool is_bfloat16(PyArray_Descr *descr) {
    static _Atomic(PyObject *) known;
    if (!descr->typeobj || PyDataType_ELSIZE(descr) != 2)
        return false;
    if ((PyObject *)descr->typeobj == known)
        return true;
    PyObject *name = PyType_GetName(descr->typeobj);
    const bool is = name && PyUnicode_CompareWithASCIIString(name, "bfloat16") == 0;
    if (is)
        known = Py_NewRef((PyObject *)descr->typeobj);
    Py_XDECREF(name);
    return is;
}

rj_dtype dtype_of(PyArray_Descr *descr) {
    if (descr == bfloat16_bits)
        return RJ_BF16;
    if (descr->type_num >= 0 && descr->type_num < COUNT_OF(by_number))
        return by_number[descr->type_num];
    return is_bfloat16(descr) ? RJ_BF16 : RJ_DTYPE_UNSET;
}

bool dtype_require(PyArray_Descr *descr, const char *name, rj_dtype *dtype) {
    return (*dtype = dtype_of(descr)) ||
           fail(
               unsupported_error,
               "%s is %S, which is not supported: redjit takes bool, integers, and floats of 16 to 64 bits",
               name, descr);
}

bool dtype_read(PyObject *value, const char *name, rj_dtype *dtype) {
    const bool is_numpys =
        PyType_Check(value) || PyArray_DescrCheck(value) || PyUnicode_Check(value);
    PyObject *plain = is_numpys ? Py_NewRef(value) : foreign_call("numpy_dtype", value, NULL);
    PyArray_Descr *descr = NULL;
    const bool ok =
        plain && PyArray_DescrConverter(plain, &descr) && dtype_require(descr, name, dtype);
    Py_XDECREF(plain);
    Py_XDECREF((PyObject *)descr);
    return ok;
}

PyArray_Descr *dtype_descr(rj_dtype dtype, bool for_tensor) {
    static _Atomic(PyArray_Descr *) bfloat16;
    if (dtype != RJ_BF16)
        return PyArray_DescrFromType(type_numbers[dtype]);
    if (!for_tensor && !bfloat16) {
        PyObject *type = import_from("ml_dtypes", "bfloat16");
        if (type)
            bfloat16 = PyArray_DescrFromTypeObject(type);
        Py_XDECREF(type);
    }
    return (PyArray_Descr *)Py_XNewRef((PyObject *)(for_tensor ? bfloat16_bits : bfloat16));
}

bool dtype_is_float(rj_dtype dtype) {
    return dtype >= RJ_F16 && dtype <= RJ_F64;
}
