/* The attributes of an op, as one table. Its checks, text, equality, hash and drawing all walk the
 * table, and so does the key of Python's memo. A new attribute is a field of rj_op and a row here.
 *
 * The table is in a header so that the compiler can fold it into the code of a cache hit. */
#ifndef RJ_SHAPE_OP_ATTRIBUTE_H
#define RJ_SHAPE_OP_ATTRIBUTE_H

#include "redjit_shape.h"

enum { RJ_KIND_END = RJ_QUANTILE + 1 };

/* The type of an attribute's value. */
typedef enum {
    RJ_VALUE_DIALECT,      /* rj_dialect */
    RJ_VALUE_DTYPE,        /* rj_dtype */
    RJ_VALUE_METHOD,       /* rj_method */
    RJ_VALUE_BOOL,         /* bool */
    RJ_VALUE_FLAG,         /* rj_flag */
    RJ_VALUE_REAL,         /* rj_real */
    RJ_VALUE_QUANTILES,    /* rj_quantiles */
    RJ_VALUE_FACTOR,       /* double; 0 is unset */
    RJ_VALUE_LIST,         /* rj_list */
    RJ_VALUE_AXES,         /* rj_list, whose order means nothing */
    RJ_VALUE_QUANTIZATION, /* rj_quantization */
    RJ_VALUE_NUMBER,       /* rj_number */
    RJ_VALUE_TIME_TYPE,    /* char[RJ_TIME_TYPE_SIZE] */
    RJ_VALUE_LABEL         /* char[RJ_LABEL_SIZE] */
} rj_attribute_type;

/* The kinds of op that take an attribute, with a bit for each rj_kind. */
enum {
    RJ_FOR_REDUCTIONS = 1 << RJ_REDUCE,
    RJ_FOR_TILES = 1 << RJ_TILE | 1 << RJ_TILE_GRADIENT,
    RJ_FOR_SHAPED = 1 << RJ_BROADCAST | 1 << RJ_TILE_GRADIENT | 1 << RJ_BROADCAST_GRADIENT,
    RJ_FOR_NORMALIZE = 1 << RJ_NORMALIZE,
    RJ_FOR_NORMS = 1 << RJ_LAYER_NORM | 1 << RJ_RMS_NORM | RJ_FOR_NORMALIZE,
    RJ_FOR_SOFTMAXES = 1 << RJ_SOFTMAX | 1 << RJ_LOG_SOFTMAX,
    RJ_FOR_QUANTILE = 1 << RJ_QUANTILE,
    RJ_FOR_SELECTIONS = 1 << RJ_MEDIAN | RJ_FOR_QUANTILE,
    RJ_FOR_SUMMARIES = RJ_FOR_REDUCTIONS | RJ_FOR_SELECTIONS,
    RJ_FOR_STATISTICS = RJ_FOR_SUMMARIES | RJ_FOR_NORMS,
    RJ_FOR_SLICES = RJ_FOR_STATISTICS | RJ_FOR_SOFTMAXES,
    RJ_FOR_ALL_KINDS = (1 << RJ_KIND_END) - 1
};

/* Every dialect takes an attribute, or only those whose row lists it in `own_attributes`. */
typedef enum { RJ_IN_ANY_DIALECT, RJ_IN_SOME_DIALECT } rj_attribute_dialects;

/* All of rj_op but its size, kind, statistics and reserved bytes, in the order of op text. Saved
 * text holds the fields' names, so none may change. The columns are the rj_attribute, the field,
 * its type, the kinds that take it, and the dialects that do. */
/* clang-format off */
#define RJ_EACH_ATTRIBUTE(X)                                                                       \
    X(DIALECT,              dialect,              RJ_VALUE_DIALECT,      RJ_FOR_ALL_KINDS,  ANY)   \
    X(AXES,                 axes,                 RJ_VALUE_AXES,         RJ_FOR_SLICES,     ANY)   \
    X(KEEPDIMS,             keepdims,             RJ_VALUE_FLAG,         RJ_FOR_STATISTICS, ANY)   \
    X(CORRECTION,           correction,           RJ_VALUE_REAL,         RJ_FOR_REDUCTIONS, ANY)   \
    X(OUT_DTYPE,            out_dtype,            RJ_VALUE_DTYPE,        RJ_FOR_ALL_KINDS,  ANY)   \
    X(INDEX_DTYPE,          index_dtype,          RJ_VALUE_DTYPE,        RJ_FOR_REDUCTIONS, ANY)   \
    X(SKIP_NAN,             skip_nan,             RJ_VALUE_BOOL,         RJ_FOR_STATISTICS, ANY)   \
    X(LAST_INDEX,           last_index,           RJ_VALUE_BOOL,         RJ_FOR_REDUCTIONS, ANY)   \
    X(INITIAL,              initial,              RJ_VALUE_NUMBER,       RJ_FOR_REDUCTIONS, ANY)   \
    X(TIME_TYPE,            time_type,            RJ_VALUE_TIME_TYPE,    RJ_FOR_SUMMARIES,  ANY)   \
    X(IN_QUANTIZATION,      in_quantization,      RJ_VALUE_QUANTIZATION, RJ_FOR_REDUCTIONS, ANY)   \
    X(OUT_QUANTIZATION,     out_quantization,     RJ_VALUE_QUANTIZATION, RJ_FOR_REDUCTIONS, ANY)   \
    X(EPS,                  eps,                  RJ_VALUE_REAL,         RJ_FOR_NORMS,      ANY)   \
    X(SCALE,                scale,                RJ_VALUE_REAL,         RJ_FOR_SOFTMAXES,  ANY)   \
    X(P,                    p,                    RJ_VALUE_REAL,         RJ_FOR_NORMALIZE,  ANY)   \
    X(WITH_STATS,           with_stats,           RJ_VALUE_BOOL,         RJ_FOR_NORMS,      ANY)   \
    X(Q,                    q,                    RJ_VALUE_QUANTILES,    RJ_FOR_QUANTILE,   ANY)   \
    X(METHOD,               method,               RJ_VALUE_METHOD,       RJ_FOR_QUANTILE,   ANY)   \
    X(MULTIPLES,            multiples,            RJ_VALUE_LIST,         RJ_FOR_TILES,      ANY)   \
    X(SHAPE,                shape,                RJ_VALUE_LIST,         RJ_FOR_SHAPED,     ANY)   \
    X(NOOP_WITH_EMPTY_AXES, noop_with_empty_axes, RJ_VALUE_BOOL,         RJ_FOR_REDUCTIONS, SOME)  \
    X(REDUCE_TO_END,        reduce_to_end,        RJ_VALUE_BOOL,         RJ_FOR_SLICES,     SOME)  \
    X(COEFF,                coeff,                RJ_VALUE_FACTOR,       RJ_FOR_REDUCTIONS, SOME)  \
    X(CONTEXT_AXES,         context_axes,         RJ_VALUE_AXES,         RJ_FOR_REDUCTIONS, SOME)  \
    X(LABEL,                label,                RJ_VALUE_LABEL,        RJ_FOR_ALL_KINDS,  ANY)
/* clang-format on */

/* Whether the op works on the slices along its `axes`. */
static inline bool rj_has_slices(const rj_op *op) {
    return RJ_FOR_SLICES >> op->kind & 1;
}

static inline bool rj_is_selection(const rj_op *op) {
    return RJ_FOR_SELECTIONS >> op->kind & 1;
}

/* Whether each of the op's outputs has one value for each slice. */
static inline bool rj_summarizes(const rj_op *op) {
    return RJ_FOR_SUMMARIES >> op->kind & 1;
}

/* The bytes that no attribute has yet, ORed together. */
static inline uint32_t rj_reserved_bits(const rj_op *op) {
    uint32_t bits = op->reserved;
    for (size_t i = 0; i < sizeof op->spare; i++)
        bits |= op->spare[i];
    return bits;
}

#define RJ_ATTRIBUTE_ID(id, ...) RJ_ATTRIBUTE_##id,
typedef enum { RJ_EACH_ATTRIBUTE(RJ_ATTRIBUTE_ID) RJ_ATTRIBUTE_END } rj_attribute;

/* A set of attributes has a bit for each. */
#define RJ_ATTRIBUTE_BIT(id) (1U << RJ_ATTRIBUTE_##id)
_Static_assert(RJ_ATTRIBUTE_END <= 32, "a set of attributes is an unsigned int");

typedef struct {
    const char *name;
    size_t offset; /* in rj_op */
    size_t size;
    rj_attribute_type type;
    unsigned kinds;
    rj_attribute_dialects dialects;
} rj_attribute_row;

/* clang-format off */
#define RJ_ATTRIBUTE_ROW(id, field, type, kinds, dialects)                   \
    {#field, offsetof(rj_op, field), sizeof((rj_op *)0)->field, type, kinds, \
     RJ_IN_##dialects##_DIALECT},
/* clang-format on */
static const rj_attribute_row rj_attribute_rows[] = {RJ_EACH_ATTRIBUTE(RJ_ATTRIBUTE_ROW)};

/* For a function of one attribute. Called on each in turn through RJ_EACH_ATTRIBUTE, it shrinks to
 * the few instructions for that attribute's type. */
#define RJ_FOLDED __attribute__((always_inline)) static inline

RJ_FOLDED const void *rj_attribute_in(rj_attribute attribute, const rj_op *op) {
    return (const char *)op + rj_attribute_rows[attribute].offset;
}

RJ_FOLDED bool rj_attribute_is_set(rj_attribute attribute, const rj_op *op) {
    const void *value = rj_attribute_in(attribute, op);
    switch (rj_attribute_rows[attribute].type) {
    case RJ_VALUE_DIALECT:
        return *(const rj_dialect *)value != RJ_NUMPY;
    case RJ_VALUE_DTYPE:
        return *(const rj_dtype *)value != RJ_DTYPE_UNSET;
    case RJ_VALUE_METHOD:
        return *(const rj_method *)value != RJ_METHOD_LINEAR;
    case RJ_VALUE_BOOL:
        return *(const bool *)value;
    case RJ_VALUE_FLAG:
        return *(const rj_flag *)value != RJ_UNSET;
    case RJ_VALUE_REAL:
        return ((const rj_real *)value)->set;
    case RJ_VALUE_QUANTILES:
        return ((const rj_quantiles *)value)->count != 0;
    case RJ_VALUE_FACTOR:
        return *(const double *)value != 0;
    case RJ_VALUE_LIST:
    case RJ_VALUE_AXES:
        return ((const rj_list *)value)->set;
    case RJ_VALUE_QUANTIZATION:
        return ((const rj_quantization *)value)->set;
    case RJ_VALUE_NUMBER:
        return ((const rj_number *)value)->dtype != RJ_DTYPE_UNSET;
    case RJ_VALUE_TIME_TYPE:
    case RJ_VALUE_LABEL:
        return *(const char *)value != '\0';
    }
    return false;
}

#endif
