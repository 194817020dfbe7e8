/* Refuses the attributes that an op's kind or dialect does not take, and values out of range. */
#include "shape/infer/attribute_check.h"

#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/kind.h"
#include "shape/op/names.h"
#include "shape/op/text.h"

#include <math.h>

static rj_status check_has_stats(const rj_op *op) {
    const char *kind = rj_kind_rows[op->kind].name;
    if (op->kind == RJ_REDUCE && op->stats.count == 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s needs stats, but the op has none", kind);
    if (op->kind != RJ_REDUCE && op->stats.count > 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s takes no stats, but the op sets that to %s", kind,
                       rj_stat_name(op->stats.at[0]));
    return RJ_OK;
}

__attribute__((cold)) static rj_status refuse_for_kind(rj_attribute attribute, const rj_op *op) {
    return rj_fail(RJ_ERROR_ARGUMENT, "%s takes no %s, but the op sets that to %s",
                   rj_kind_rows[op->kind].name, rj_attribute_rows[attribute].name,
                   rj_attribute_show(attribute, op).text);
}

__attribute__((cold)) static rj_status refuse_for_dialect(rj_attribute attribute, const rj_op *op) {
    rj_name_list owners = {""};
    for (int d = 0; d < RJ_DIALECT_END; d++)
        if (rj_dialect_rows[d].own_attributes >> attribute & 1)
            rj_name_list_add(&owners, rj_dialect_rows[d].name);
    return rj_fail(RJ_ERROR_ARGUMENT, "%s is %s, but that attribute is only for %s",
                   rj_attribute_rows[attribute].name, rj_attribute_show(attribute, op).text,
                   owners.text);
}

RJ_FOLDED rj_status check_is_taken(rj_attribute attribute, const rj_op *op) {
    const rj_attribute_row *row = &rj_attribute_rows[attribute];
    if (!rj_attribute_is_set(attribute, op))
        return RJ_OK;
    if (row->kinds != RJ_FOR_ALL_KINDS && !(row->kinds >> op->kind & 1))
        return refuse_for_kind(attribute, op);
    if (row->dialects == RJ_IN_SOME_DIALECT &&
        !(rj_dialect_rows[op->dialect].own_attributes >> attribute & 1))
        return refuse_for_dialect(attribute, op);
    return RJ_OK;
}

static rj_status check_quantized_side(const char *name, const rj_quantization *side) {
    if (!side->set)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is unset, but a quantised mean needs both sides",
                       name);
    if (side->scale <= 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s has a scale of %g, which must be positive", name,
                       side->scale);
    return RJ_OK;
}

/* The scale's range keeps its products with f32 data, and its inverse, far from overflow. */
static rj_status check_norm(const rj_op *op) {
    const double size = fabs(op->scale.value);
    if (op->eps.value < 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "eps is %g, but cannot be negative", op->eps.value);
    if (op->p.set && op->p.value != 1 && op->p.value != 2)
        return rj_fail(RJ_ERROR_ARGUMENT, "p is %g, but must be 1 or 2", op->p.value);
    if (size != 0 && (size < 1e-20 || size > 1e20))
        return rj_fail(RJ_ERROR_LIMIT, "scale is %g, but its size must be 0, or from 1e-20 to 1e20",
                       op->scale.value);
    return RJ_OK;
}

static rj_status check_quantiles(const rj_quantiles *q) {
    if (q->count == 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "quantile needs q, but the op has none");
    for (int i = 0; i < q->count; i++)
        if (q->at[i] < 0 || q->at[i] > 1)
            return rj_fail(RJ_ERROR_ARGUMENT, "q is %s, but must lie from 0 to 1",
                           rj_real_show(q->at[i]).text);
    return RJ_OK;
}

/* The rules that single attributes have beyond those of their type. */
static rj_status check_ranges(const rj_op *op) {
    if (op->multiples.set)
        RJ_TRY(rj_list_check_extents("multiples", &op->multiples));
    if (op->shape.set && op->kind != RJ_BROADCAST) /* there, a dialect may give -1 a meaning */
        RJ_TRY(rj_list_check_extents("op.shape", &op->shape));
    if (op->in_quantization.set || op->out_quantization.set) {
        RJ_TRY(check_quantized_side("in_quantization", &op->in_quantization));
        RJ_TRY(check_quantized_side("out_quantization", &op->out_quantization));
    }
    if (op->index_dtype && !rj_is_integer(op->index_dtype))
        return rj_fail(RJ_ERROR_TYPE, "index_dtype is %s, but must be an integer type",
                       rj_dtype_name(op->index_dtype));
    if (op->kind == RJ_QUANTILE)
        return check_quantiles(&op->q);
    return rj_kind_rows[op->kind].work == RJ_WORK_NORMALIZE ? check_norm(op) : RJ_OK;
}

rj_status rj_check_attributes(const rj_op *op) {
    RJ_TRY(check_has_stats(op));
#define CHECK(id, ...) RJ_TRY(check_is_taken(RJ_ATTRIBUTE_##id, op));
    RJ_EACH_ATTRIBUTE(CHECK)
    return check_ranges(op);
}
