#include "shape/op/attribute_check.h"

#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/kind.h"
#include "shape/op/names.h"

#include <stdio.h>

static const char *const names[RJ_ATTRIBUTE_END] = {
    [RJ_ATTRIBUTE_STATS] = "stats",
    [RJ_ATTRIBUTE_AXES] = "axes",
    [RJ_ATTRIBUTE_KEEPDIMS] = "keepdims",
    [RJ_ATTRIBUTE_CORRECTION] = "correction",
    [RJ_ATTRIBUTE_SKIP_NAN] = "skip_nan",
    [RJ_ATTRIBUTE_LAST_INDEX] = "last_index",
    [RJ_ATTRIBUTE_QUANTIZATION] = "quantization",
    [RJ_ATTRIBUTE_MULTIPLES] = "multiples",
    [RJ_ATTRIBUTE_SHAPE] = "shape",
    [RJ_ATTRIBUTE_NOOP_WITH_EMPTY_AXES] = "noop_with_empty_axes",
    [RJ_ATTRIBUTE_REDUCE_TO_END] = "reduce_to_end",
    [RJ_ATTRIBUTE_COEFF] = "coeff",
    [RJ_ATTRIBUTE_CONTEXT_AXES] = "context_axes",
};

static unsigned attributes_of(const rj_op *op) {
    return (unsigned)(op->stats.count > 0) << RJ_ATTRIBUTE_STATS |
           (unsigned)op->axes.set << RJ_ATTRIBUTE_AXES |
           (unsigned)(op->keepdims != RJ_UNSET) << RJ_ATTRIBUTE_KEEPDIMS |
           (unsigned)op->correction.set << RJ_ATTRIBUTE_CORRECTION |
           (unsigned)op->skip_nan << RJ_ATTRIBUTE_SKIP_NAN |
           (unsigned)op->last_index << RJ_ATTRIBUTE_LAST_INDEX |
           (unsigned)op->in_quantization.set << RJ_ATTRIBUTE_QUANTIZATION |
           (unsigned)op->multiples.set << RJ_ATTRIBUTE_MULTIPLES |
           (unsigned)op->shape.set << RJ_ATTRIBUTE_SHAPE |
           (unsigned)op->noop_with_empty_axes << RJ_ATTRIBUTE_NOOP_WITH_EMPTY_AXES |
           (unsigned)op->reduce_to_end << RJ_ATTRIBUTE_REDUCE_TO_END |
           (unsigned)(op->coeff != 0) << RJ_ATTRIBUTE_COEFF |
           (unsigned)op->context_axes.set << RJ_ATTRIBUTE_CONTEXT_AXES;
}

static rj_list_text show_word(const char *word) {
    rj_list_text shown;
    (void)snprintf(shown.text, sizeof shown.text, "%s", word);
    return shown;
}

static rj_list_text show_real(const char *prefix, double value) {
    rj_list_text shown;
    (void)snprintf(shown.text, sizeof shown.text, "%s%g", prefix, value);
    return shown;
}

static rj_list_text show_value(const rj_op *op, int attribute) {
    switch (attribute) {
    case RJ_ATTRIBUTE_STATS:
        return show_word(rj_stat_name(op->stats.at[0]));
    case RJ_ATTRIBUTE_AXES:
        return rj_list_show(&op->axes);
    case RJ_ATTRIBUTE_KEEPDIMS:
        return show_word(op->keepdims == RJ_YES ? "true" : "false");
    case RJ_ATTRIBUTE_CORRECTION:
        return show_real("", op->correction.value);
    case RJ_ATTRIBUTE_QUANTIZATION:
        return show_real("a scale of ", op->in_quantization.scale);
    case RJ_ATTRIBUTE_MULTIPLES:
        return rj_list_show(&op->multiples);
    case RJ_ATTRIBUTE_SHAPE:
        return rj_list_show(&op->shape);
    case RJ_ATTRIBUTE_COEFF:
        return show_real("", op->coeff);
    case RJ_ATTRIBUTE_CONTEXT_AXES:
        return rj_list_show(&op->context_axes);
    default:
        return show_word("true");
    }
}

__attribute__((cold)) static rj_status refuse_stray(const rj_op *op, int attribute) {
    return rj_fail(RJ_ERROR_ARGUMENT, "%s takes no %s, but the op sets that to %s",
                   rj_kind_rows[op->kind].name, names[attribute], show_value(op, attribute).text);
}

__attribute__((cold)) static rj_status refuse_foreign(const rj_op *op, int attribute) {
    rj_name_list owners = {""};
    for (int d = 0; d < RJ_DIALECT_END; d++)
        if (rj_dialect_rows[d].own_attributes >> attribute & 1)
            rj_name_list_add(&owners, rj_dialect_rows[d].name);
    return rj_fail(RJ_ERROR_ARGUMENT, "%s is %s, but that attribute is only for %s",
                   names[attribute], show_value(op, attribute).text, owners.text);
}

rj_status rj_check_attributes(const rj_op *op) {
    const rj_kind_row *kind = &rj_kind_rows[op->kind];
    const unsigned given = attributes_of(op);
    const unsigned stray = given & ~(kind->required | kind->optional);
    const unsigned foreign =
        given & RJ_DIALECT_ATTRIBUTES & ~rj_dialect_rows[op->dialect].own_attributes;
    const unsigned missing = kind->required & ~given;
    if (stray)
        return refuse_stray(op, __builtin_ctz(stray));
    if (foreign)
        return refuse_foreign(op, __builtin_ctz(foreign));
    if (missing)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s needs %s, but the op has none", kind->name,
                       names[__builtin_ctz(missing)]);
    return RJ_OK;
}
