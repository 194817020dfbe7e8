/* The table of element types, and the public functions that read it. */
#include "shape/base/dtype.h"

const int64_t rj_largest_whole[RJ_DTYPE_END] = {
    [RJ_BOOL] = 1,
    [RJ_I8] = INT8_MAX,
    [RJ_I16] = INT16_MAX,
    [RJ_I32] = INT32_MAX,
    [RJ_I64] = INT64_MAX,
    [RJ_U8] = UINT8_MAX,
    [RJ_U16] = UINT16_MAX,
    [RJ_U32] = UINT32_MAX,
    [RJ_U64] = INT64_MAX,
    [RJ_F16] = 1 << 11,
    [RJ_BF16] = 1 << 8,
    [RJ_F32] = 1 << 24,
    [RJ_F64] = INT64_C(1) << 53,
};

const rj_dtype_row rj_dtypes[RJ_DTYPE_END] = {
    [RJ_BOOL] = {"bool", "boolean", 1, false, false}, [RJ_I8] = {"i8", "int8", 1, false, true},
    [RJ_I16] = {"i16", "int16", 2, false, true},      [RJ_I32] = {"i32", "int32", 4, false, true},
    [RJ_I64] = {"i64", "int64", 8, false, true},      [RJ_U8] = {"u8", "uint8", 1, false, false},
    [RJ_U16] = {"u16", "uint16", 2, false, false},    [RJ_U32] = {"u32", "uint32", 4, false, false},
    [RJ_U64] = {"u64", "uint64", 8, false, false},    [RJ_F16] = {"f16", "float16", 2, true, true},
    [RJ_BF16] = {"bf16", "bfloat16", 2, true, true},  [RJ_F32] = {"f32", "float32", 4, true, true},
    [RJ_F64] = {"f64", "float64", 8, true, true},
};

rj_dtype rj_integer_dtype(int bytes, bool is_signed) {
    return (rj_dtype)((is_signed ? RJ_I8 : RJ_U8) + __builtin_ctz((unsigned)bytes));
}

static bool holds(rj_dtype wide, rj_dtype narrow) {
    const rj_dtype_row *to = &rj_dtypes[wide];
    const rj_dtype_row *from = &rj_dtypes[narrow];
    if (wide == narrow || narrow == RJ_BOOL)
        return true;
    return to->bytes > from->bytes && to->is_float >= from->is_float &&
           to->is_signed >= from->is_signed;
}

rj_dtype rj_promote(rj_dtype a, rj_dtype b) {
    static const rj_dtype rising[] = {RJ_BOOL, RJ_U8,  RJ_I8,  RJ_U16,  RJ_I16, RJ_U32,
                                      RJ_I32,  RJ_U64, RJ_I64, RJ_BF16, RJ_F16, RJ_F32};
    for (size_t i = 0; i < sizeof rising / sizeof *rising; i++)
        if (holds(rising[i], a) && holds(rising[i], b))
            return rising[i];
    return RJ_F64;
}

static bool is_dtype(rj_dtype dtype) {
    return dtype > RJ_DTYPE_UNSET && (unsigned)dtype < RJ_DTYPE_END;
}

const char *rj_dtype_name(rj_dtype dtype) {
    return is_dtype(dtype) ? rj_dtypes[dtype].name : NULL;
}

size_t rj_dtype_size(rj_dtype dtype) {
    return is_dtype(dtype) ? (size_t)rj_dtypes[dtype].bytes : 0;
}
