/* What an op means, as 64-bit words with no padding, no unused list entry and no label. Equality,
 * the hash and the key of Python's memo all compare these words, so none can miss an attribute. */
#ifndef RJ_SHAPE_OP_IDENTITY_H
#define RJ_SHAPE_OP_IDENTITY_H

#include "shape/op/attribute.h"

#include <math.h>
#include <string.h>

/* The most words of one part of an op, which is its type or an attribute, and of all parts. */
enum {
    RJ_MAX_PART_WORDS = 1 + RJ_MAX_RANK,
    RJ_MAX_OP_WORDS = sizeof(rj_op) / sizeof(int64_t) + RJ_MAX_OUTPUTS + RJ_ATTRIBUTE_END
};

/* Each function writes from `at` on, and returns the end. They take any op, even one that inference
 * would refuse. */

/* A word that says which part follows, and holds a small value of it. */
static inline int64_t *rj_put_tag(int64_t *at, int part, uint32_t value) {
    *at = (int64_t)((uint64_t)value << 32 | (uint32_t)part);
    return at + 1;
}

/* -0.0 and 0.0 give the same word. */
static inline int64_t *rj_put_real(int64_t *at, double value) {
    const double one_zero = value == 0 ? 0 : value;
    memcpy(at, &one_zero, sizeof one_zero);
    return at + 1;
}

static inline int64_t *rj_put_list(int64_t *at, int part, const rj_list *list) {
    const uint32_t count = (uint32_t)list->count;
    at = rj_put_tag(at, part, count);
    for (uint32_t i = 0; i < count && i < RJ_MAX_RANK; i++)
        *at++ = list->at[i];
    return at;
}

static inline int64_t *rj_put_quantiles(int64_t *at, int part, const rj_quantiles *q) {
    const uint32_t count = (uint32_t)q->count;
    at = rj_put_tag(at, part, count);
    for (uint32_t i = 0; i < count && i < RJ_MAX_OUTPUTS; i++)
        at = rj_put_real(at, q->at[i]);
    return at;
}

/* All NaNs give the same words, and so does an integer whether or not its type is signed. */
static inline int64_t *rj_put_number(int64_t *at, int part, const rj_number *number) {
    const bool is_whole = number->dtype != RJ_F64;
    const double real = isnan(number->real) ? NAN : number->real;
    at = rj_put_tag(at, part, is_whole && number->whole >= 0 ? RJ_I64 : number->dtype);
    memcpy(at, is_whole ? (const void *)&number->whole : &real, sizeof *at);
    return at + 1;
}

static inline int64_t *rj_put_time_type(int64_t *at, int part, const char *name) {
    at = rj_put_tag(at, part, 0);
    memset(at, 0, RJ_TIME_TYPE_SIZE);
    memcpy(at, name, strnlen(name, RJ_TIME_TYPE_SIZE));
    return at + RJ_TIME_TYPE_SIZE / sizeof *at;
}

/* The op's kind and statistics. */
static inline int64_t *rj_put_op_type(int64_t *at, const rj_op *op) {
    const uint32_t count = (uint32_t)op->stats.count;
    at = rj_put_tag(at, (int)op->kind, count);
    for (uint32_t i = 0; i < count && i < RJ_MAX_OUTPUTS; i++)
        *at++ = op->stats.at[i];
    return at;
}

/* An attribute that is unset has no words. Axes stay in the order in which they were given. */
RJ_FOLDED int64_t *rj_put_attribute(int64_t *at, rj_attribute attribute, const rj_op *op) {
    if (!rj_attribute_is_set(attribute, op))
        return at;
    const void *value = rj_attribute_in(attribute, op);
    const rj_quantization *side = value;
    switch (rj_attribute_rows[attribute].type) {
    case RJ_VALUE_DIALECT:
        return rj_put_tag(at, attribute, *(const rj_dialect *)value);
    case RJ_VALUE_DTYPE:
        return rj_put_tag(at, attribute, *(const rj_dtype *)value);
    case RJ_VALUE_METHOD:
        return rj_put_tag(at, attribute, *(const rj_method *)value);
    case RJ_VALUE_BOOL:
        return rj_put_tag(at, attribute, true);
    case RJ_VALUE_FLAG:
        return rj_put_tag(at, attribute, *(const rj_flag *)value);
    case RJ_VALUE_REAL:
        return rj_put_real(rj_put_tag(at, attribute, 0), ((const rj_real *)value)->value);
    case RJ_VALUE_QUANTILES:
        return rj_put_quantiles(at, attribute, value);
    case RJ_VALUE_FACTOR:
        return rj_put_real(rj_put_tag(at, attribute, 0), *(const double *)value);
    case RJ_VALUE_LIST:
    case RJ_VALUE_AXES:
        return rj_put_list(at, attribute, value);
    case RJ_VALUE_QUANTIZATION:
        return rj_put_real(rj_put_tag(at, attribute, (uint32_t)side->zero_point), side->scale);
    case RJ_VALUE_NUMBER:
        return rj_put_number(at, attribute, value);
    case RJ_VALUE_TIME_TYPE:
        return rj_put_time_type(at, attribute, value);
    case RJ_VALUE_LABEL:
        break;
    }
    return at;
}

static inline int64_t *rj_put_op(int64_t *at, const rj_op *op) {
    at = rj_put_op_type(at, op);
#define RJ_PUT(id, ...) at = rj_put_attribute(at, RJ_ATTRIBUTE_##id, op);
    RJ_EACH_ATTRIBUTE(RJ_PUT)
#undef RJ_PUT
    return at;
}

#endif
