/* Ops, tensors and shape inference. Nothing here needs LLVM, keeps state or takes ownership of an
 * argument, so every function may be called from any thread.
 *
 * A struct that starts with `size` may gain fields in a later release. Make it with its macro, as
 * in RJ_OP() or RJ_OP(.kind = RJ_TILE), which leaves all other fields unset. */
#ifndef REDJIT_SHAPE_H
#define REDJIT_SHAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RJ_API __attribute__((visibility("default")))

#define RJ_VERSION "1.1.0"

#define RJ_MAX_RANK 64
#define RJ_MAX_FLEXIBLE_RANK 16 /* of a flexible kernel */
#define RJ_MAX_OUTPUTS 32
#define RJ_LABEL_SIZE 256
#define RJ_TIME_TYPE_SIZE 32
/* Holds the text of any op, with its final 0. */
#define RJ_OP_TEXT_SIZE 8192
/* The most elements that a kernel reads or writes. Inference alone goes up to INT64_MAX bytes. */
#define RJ_MAX_ELEMENTS (INT64_C(1) << 48)

/* The version of the library in use, which may be later than RJ_VERSION. */
RJ_API const char *rj_version(void);

/* Errors */

typedef enum rj_status {
    RJ_OK = 0,
    RJ_ERROR_ARGUMENT = 1,    /* a null pointer, an unknown name, a value that means nothing */
    RJ_ERROR_AXIS = 2,        /* an axis out of range */
    RJ_ERROR_TYPE = 3,        /* an element or result type that does not suit the op */
    RJ_ERROR_LIMIT = 4,       /* a size that overflows, or is beyond a stated limit */
    RJ_ERROR_TARGET = 5,      /* an unknown CPU, or one whose code cannot run here */
    RJ_ERROR_MEMORY = 6,      /* no memory, or no executable memory */
    RJ_ERROR_COMPILER = 7,    /* LLVM refused our code: a fault in redjit */
    RJ_ERROR_NOT_COMPILED = 8 /* the kernel needs a compile, which no_compile forbids */
} rj_status;

/* Why this thread's last failed call failed. Valid until its next failed call. */
RJ_API const char *rj_last_error(void);

/* Element types */

typedef enum rj_dtype {
    RJ_DTYPE_UNSET = 0,
    RJ_BOOL = 1, /* one byte; any value but 0 is true */
    RJ_I8 = 2,
    RJ_I16 = 3,
    RJ_I32 = 4,
    RJ_I64 = 5,
    RJ_U8 = 6,
    RJ_U16 = 7,
    RJ_U32 = 8,
    RJ_U64 = 9,
    RJ_F16 = 10,
    RJ_BF16 = 11,
    RJ_F32 = 12,
    RJ_F64 = 13
} rj_dtype;

/* A static name such as "f32", or NULL for a value that is no type. */
RJ_API const char *rj_dtype_name(rj_dtype dtype);
/* Bytes per element, or 0 for a value that is no type. */
RJ_API size_t rj_dtype_size(rj_dtype dtype);
/* Takes "f32", "float32", "fp32", "single" or "np.float32", in any letter case. */
RJ_API rj_status rj_dtype_parse(const char *name, rj_dtype *dtype);

/* Statistics */

typedef enum rj_stat {
    RJ_SUM = 1,
    RJ_PROD = 2,
    RJ_MEAN = 3,
    RJ_VAR = 4,
    RJ_STD = 5,
    RJ_MIN = 6,
    RJ_MAX = 7,
    RJ_ARGMIN = 8,
    RJ_ARGMAX = 9,
    RJ_ANY = 10,
    RJ_ALL = 11,
    RJ_COUNT = 12, /* of the values used: not those that are masked out, or skipped as NaN */
    RJ_COUNT_NONZERO = 13,
    RJ_L1 = 14,
    RJ_L2 = 15,
    RJ_SUM_SQUARE = 16,
    RJ_ABS_MAX = 17,
    RJ_LOG_SUM = 18,
    RJ_LOGSUMEXP = 19,
    RJ_WEIGHT_SUM = 20 /* of the values used; without weights, each weighs 1 */
} rj_stat;

/* A static name such as "mean", or NULL for a value that is no statistic. */
RJ_API const char *rj_stat_name(rj_stat stat);
/* Takes a statistic's name in any letter case. */
RJ_API rj_status rj_stat_parse(const char *name, rj_stat *stat);

/* Dialects: whose defaults and edge cases an op follows */

typedef enum rj_dialect {
    RJ_NUMPY = 0,
    RJ_TORCH = 1,
    RJ_ONNX = 2,
    RJ_TENSORFLOW = 3,
    RJ_MINDSPORE = 4,
    RJ_ND4J = 5,
    RJ_MIR = 6
} rj_dialect;

/* A static name such as "onnx", or NULL for a value that is no dialect. */
RJ_API const char *rj_dialect_name(rj_dialect dialect);
/* Takes a dialect's name in any letter case. */
RJ_API rj_status rj_dialect_parse(const char *name, rj_dialect *dialect);

/* How a quantile is found where it falls between two elements. These are NumPy's methods. */

typedef enum rj_method {
    RJ_METHOD_LINEAR = 0,
    RJ_METHOD_LOWER = 1,
    RJ_METHOD_HIGHER = 2,
    RJ_METHOD_MIDPOINT = 3,
    RJ_METHOD_NEAREST = 4,
    RJ_METHOD_INVERTED_CDF = 5,
    RJ_METHOD_AVERAGED_INVERTED_CDF = 6,
    RJ_METHOD_CLOSEST_OBSERVATION = 7,
    RJ_METHOD_INTERPOLATED_INVERTED_CDF = 8,
    RJ_METHOD_HAZEN = 9,
    RJ_METHOD_WEIBULL = 10,
    RJ_METHOD_MEDIAN_UNBIASED = 11,
    RJ_METHOD_NORMAL_UNBIASED = 12
} rj_method;

/* A static name such as "linear", or NULL for a value that is no method. */
RJ_API const char *rj_method_name(rj_method method);
/* Takes a method's name in any letter case. */
RJ_API rj_status rj_method_parse(const char *name, rj_method *method);

/* Attribute values. All zeros is "unset", which differs from 0, false and the empty list. */

typedef struct rj_list {
    bool set;
    int32_t count;
    int64_t at[RJ_MAX_RANK];
} rj_list;

typedef struct rj_stats {
    int32_t count;
    rj_stat at[RJ_MAX_OUTPUTS];
} rj_stats;

typedef struct rj_real {
    bool set;
    double value;
} rj_real;

typedef struct rj_quantiles {
    int32_t count;
    double at[RJ_MAX_OUTPUTS];
} rj_quantiles;

/* Any float or integer, exactly. */
typedef struct rj_number {
    rj_dtype dtype; /* RJ_F64, RJ_I64 or RJ_U64 */
    double real;    /* for RJ_F64; it may be inf or NaN */
    int64_t whole;  /* for RJ_I64, or the bits of an RJ_U64 */
} rj_number;

typedef enum rj_flag { RJ_UNSET = 0, RJ_YES = 1, RJ_NO = 2 } rj_flag;

/* A stored integer q stands for (q - zero_point) * scale. */
typedef struct rj_quantization {
    bool set;
    int32_t zero_point;
    double scale;
} rj_quantization;

/* Initialisers for the values above. In C, an assignment needs a cast: (rj_list)RJ_AXES(1). */
/* clang-format off */
#define RJ_DIMS(...) RJ_LIST(__VA_ARGS__)
#define RJ_AXES(...) RJ_LIST(__VA_ARGS__)
#define RJ_EMPTY {true, 0, {0}}
#define RJ_STATS(...) {RJ_ARITY(__VA_ARGS__), {__VA_ARGS__}}
#define RJ_REAL(value) {true, (double)(value)}
#define RJ_QUANTILES(...) RJ_REAL_LIST(__VA_ARGS__)
#define RJ_FLOAT(value) {RJ_F64, (double)(value), 0}
#define RJ_SIGNED(value) {RJ_I64, 0, (int64_t)(value)}
#define RJ_UNSIGNED(value) {RJ_U64, 0, (int64_t)(value)}
#define RJ_QUANTIZED(scale, zero_point) {true, (int32_t)(zero_point), (double)(scale)}
/* clang-format on */

/* A list whose length is known only at run time. If `count` is over RJ_MAX_RANK, or is not 0 while
 * `values` is NULL, the call that takes the list refuses it. */
RJ_API rj_list rj_list_of(const int64_t *values, size_t count);

/* Tensors */

/* An extent that is not known yet. Inference takes it, and so does the compile of a flexible
 * kernel, where a stride may be unknown too. */
#define RJ_UNKNOWN INT64_MIN

/* A tag that inference carries from the input to the outputs. It moves no data. */
typedef enum rj_format { RJ_FORMAT_UNSET = 0, RJ_NCHW = 1, RJ_NHWC = 2 } rj_format;

/* What an input is for. An op may have one input of each role that it takes, in any order after its
 * data. Those broadcast to the data's shape. */
typedef enum rj_tensor_role {
    RJ_BY_POSITION = 0,  /* the first input is the data, and the second a constant: see `values` */
    RJ_MASK = 1,         /* bools: an element is used only where this is true */
    RJ_INVERSE_MASK = 2, /* bools: it is used only where this is false, as in a masked array */
    /* Of any type. They weigh the elements of sum, mean, var, std, l1, l2 and sum_square, and
     * multiply the result of layer_norm and rms_norm. */
    RJ_WEIGHTS = 3,
    RJ_BIAS = 4 /* of any type; layer_norm adds it last */
} rj_tensor_role;

/* Describes an array; the data come with each call. */
typedef struct rj_tensor {
    size_t size; /* sizeof(rj_tensor), so that the struct can grow; RJ_TENSOR sets it */
    rj_dtype dtype;
    rj_list shape;   /* unset or empty: a scalar */
    rj_list strides; /* in elements, of any sign; unset: dense in C order */
    rj_format format;
    /* The elements of a constant second input, which holds axes, multiples or a shape. It is read
     * while inferring or compiling, and is no input of the kernel. */
    const void *values;
    rj_tensor_role role;
    /* How the inputs of a kernel may lie. Results always have the host's byte order. */
    bool byte_swapped;     /* each element is big-endian */
    bool strides_in_bytes; /* and not in elements, as for a field of a packed record */
    uint16_t reserved;     /* must be 0 */
} rj_tensor;

#define RJ_TENSOR(...) RJ_SIZED(rj_tensor, __VA_ARGS__)

/* Ops */

typedef enum rj_kind {
    RJ_REDUCE = 0,
    RJ_TILE = 1,
    RJ_BROADCAST = 2,
    RJ_TILE_GRADIENT = 3,      /* sums the repeats of a tile by `multiples` */
    RJ_BROADCAST_GRADIENT = 4, /* sums to `shape` */
    /* The normalisations rescale each slice along `axes`, into a result of the input's shape. */
    RJ_LAYER_NORM = 5, /* (x - mean) / sqrt(var + eps) */
    RJ_RMS_NORM = 6,   /* x / sqrt(mean of x^2 + eps) */
    RJ_NORMALIZE = 7,  /* x / max(length, eps) */
    RJ_SOFTMAX = 8,    /* exp(scale x) / the sum of those */
    RJ_LOG_SOFTMAX = 9,
    /* The selections find what would stand at some place in each slice, if that were sorted. */
    RJ_MEDIAN = 10,
    RJ_QUANTILE = 11 /* one output for each entry of `q` */
} rj_kind;

/* What to compute, apart from any operand. Holds no pointer, so assignment copies it. An attribute
 * that means nothing for the op's kind or dialect is an error. */
typedef struct rj_op {
    size_t size; /* sizeof(rj_op); RJ_OP sets it */
    rj_kind kind;
    rj_stats stats; /* one output each, in this order */
    /* Unset: all, but 0 for argmin and argmax in onnx and tensorflow, and the last for a
     * normalisation. */
    rj_list axes;
    rj_flag keepdims;
    rj_real correction; /* var and std divide by count - correction */
    /* For every output, but any and all keep their type beside other statistics. Indices and counts
     * ignore it if index_dtype is set, or if it is no integer type and the op gives values too. */
    rj_dtype out_dtype;
    bool skip_nan;
    bool last_index;                 /* argmin and argmax: the last index wins a tie */
    rj_quantization in_quantization; /* both or neither: the quantised mean of i8 or u8 */
    rj_quantization out_quantization;
    rj_list multiples; /* tile and its gradient */
    rj_list shape;     /* the result's, for broadcast and the gradients */
    rj_dialect dialect;
    bool noop_with_empty_axes; /* onnx: unset or empty axes mean none */
    bool reduce_to_end;        /* mindspore, onnx: the one axis given, and all after it */
    double coeff;              /* mindspore: scales reduce_to_end's float result; 0: unset */
    rj_list context_axes;      /* nd4j: used with no second input and no entry in `axes` */
    char label[RJ_LABEL_SIZE]; /* any text; it changes no result, and no hash */
    rj_dtype index_dtype;      /* an integer type for a reduction's indices and counts */
    uint32_t reserved;         /* must be 0 */
    rj_number initial;         /* one more element of each slice, for sum, prod, min and max */
    /* Says that the i64 input holds times, as in "datetime64[ns]" or "timedelta64[10s]". Its lowest
     * value, NaT, then acts as NaN, and the results that are no indices or counts are times too. */
    char time_type[RJ_TIME_TYPE_SIZE];
    rj_real eps;   /* unset: 1e-5 for layer_norm, 1e-6 for rms_norm, 1e-12 for normalize */
    rj_real scale; /* of the input of softmax and log_softmax; unset: 1 */
    rj_real p;     /* normalize measures length by the l1 or the l2 norm; unset: 2 */
    /* More outputs follow the result, with one value for each slice: layer_norm's mean and
     * 1 / sqrt(var + eps), rms_norm's 1 / sqrt(mean of x^2 + eps), or normalize's length. They keep
     * their axes unless `keepdims` is RJ_NO. */
    bool with_stats;
    uint8_t spare[3]; /* must be 0 */
    rj_method method; /* of a quantile */
    rj_quantiles q;   /* each from 0 to 1, in any order */
} rj_op;

#define RJ_OP(...) RJ_SIZED(rj_op, __VA_ARGS__)

/* Makes an op from op text (see docs/ops.md) or from a word: "tile", "broadcast", "tile_gradient",
 * "broadcast_gradient", a normalisation such as "layer_norm", "median", "quantile", a statistic, a
 * comma list of them, "var_mean", "std_mean", "min_max", or a nan form such as "nanmean".
 * Overwrites all of `*op`, whose size must be set; a failed call leaves it unchanged. */
RJ_API rj_status rj_op_parse(const char *text, rj_op *op);

/* Writes the text that rj_op_parse reads back as an equal op with the same label. If `size` is
 * too small, gives RJ_ERROR_LIMIT and leaves `text` untouched. */
RJ_API rj_status rj_op_format(const rj_op *op, char *text, size_t size);
/* Makes the op that a framework calls `name`, such as "ReduceMean" or "aten::var_mean".
 * Overwrites all of `*op`, whose size must be set. */
RJ_API rj_status rj_op_lookup(rj_dialect dialect, const char *name, rj_op *op);
/* Copies `label` into the op, or refuses one that is too long. */
RJ_API rj_status rj_op_set_label(rj_op *op, const char *label);
/* Equal ops have equal hashes. Both leave out the label, and the order of the axes. For NULL, or
 * an op whose `size` or `reserved` is wrong, they give false and 0. The hash may change between
 * releases. */
RJ_API bool rj_op_equal(const rj_op *a, const rj_op *b);
RJ_API uint64_t rj_op_hash(const rj_op *op);

/* Inference */

typedef struct rj_inference {
    size_t size; /* sizeof(rj_inference); RJ_INFERENCE sets it */
    int32_t output_count;
    rj_dtype dtypes[RJ_MAX_OUTPUTS];
    rj_list shape;    /* of every output, but a normalisation's statistics */
    bool identity;    /* a tile or broadcast changes nothing, so a caller may skip it */
    bool deferred;    /* some extent of the input, or of `shape`, is RJ_UNKNOWN */
    rj_format format; /* the input's */
    /* The axes of the input that the slices span, rising, those of extent 1 included. Unset for
     * tile, broadcast and their gradients. */
    rj_list reduced_axes;
    rj_list stats_shape; /* of the outputs after the first, if the op is `with_stats`; or unset */
} rj_inference;

#define RJ_INFERENCE() RJ_SIZED(rj_inference, )

/* Checks a request and gives the types and the shape of its outputs. A second input may hold a
 * reduction's axes, a tile's multiples or a broadcast's shape: see rj_tensor.values. Any other has
 * a role. */
RJ_API rj_status rj_infer(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                          rj_inference *inference);

/* How the initialisers work. Programs do not use these names. */

/* clang-format off */
#ifndef __cplusplus
#define RJ_ARITY(...) ((int32_t)(sizeof((int64_t[]){0, __VA_ARGS__}) / sizeof(int64_t)) - 1)
#define RJ_LIST(...) {true, RJ_ARITY(__VA_ARGS__), {__VA_ARGS__}}
#define RJ_REAL_LIST(...) {(int32_t)(sizeof((double[]){__VA_ARGS__}) / sizeof(double)), {__VA_ARGS__}}
#define RJ_SIZED(type, ...) ((type){.size = sizeof(type), __VA_ARGS__})
#else
} /* extern "C" */

extern "C++" {
template <typename... T> char (&rj_arity(T...))[sizeof...(T) + 1];
/* Braces alone would refuse to narrow a size_t. */
template <typename... T> constexpr rj_list rj_braced(T... values) {
    return {true, sizeof...(T), {static_cast<int64_t>(values)...}};
}
template <typename... T> constexpr rj_quantiles rj_braced_quantiles(T... values) {
    return {sizeof...(T), {static_cast<double>(values)...}};
}
}
#define RJ_ARITY(...) (static_cast<int32_t>(sizeof(rj_arity(__VA_ARGS__))) - 1)
#define RJ_LIST(...) rj_braced(__VA_ARGS__)
#define RJ_REAL_LIST(...) rj_braced_quantiles(__VA_ARGS__)

/* A field that is left out is meant to be unset, so the warning about it is turned off. */
#ifdef __clang__
#define RJ_SIZED(type, ...)                                              \
    _Pragma("clang diagnostic push")                                     \
    _Pragma("clang diagnostic ignored \"-Wmissing-field-initializers\"") \
    (__extension__ type{.size = sizeof(type), __VA_ARGS__})              \
    _Pragma("clang diagnostic pop")
#else
#pragma GCC system_header
#define RJ_SIZED(type, ...) (__extension__ type{.size = sizeof(type), __VA_ARGS__})
#endif
#endif
/* clang-format on */

#endif
