/* A recipe says what a kernel does with each slice: the statistics, their types, and the few
 * attributes that change the arithmetic. It holds no shape, and no trace of the dialect. */
#ifndef RJ_SHAPE_INFER_RECIPE_H
#define RJ_SHAPE_INFER_RECIPE_H

#include "shape/base/dtype.h"
#include "shape/infer/operand.h"
#include "shape/op/norm.h"

typedef enum { RJ_WORK_REDUCE, RJ_WORK_COPY, RJ_WORK_NORMALIZE, RJ_WORK_SELECT } rj_work;

/* A parameter is a reduction's initial value, a normalisation's eps or scale, or a selection's list
 * of quantiles. The kernels that many shapes share take it with each call, and so serve any. */
typedef enum { RJ_NO_PARAMETER, RJ_PARAMETER_IN_RECIPE, RJ_PARAMETER_IN_CALL } rj_parameter_source;

/* One value in two forms. `whole` is 0 unless an integer result takes it. */
typedef struct {
    double real;
    int64_t whole;
} rj_parameter;

/* It has no padding, and what does not apply is 0, so that recipes compare and hash as bytes. */
typedef struct {
    uint8_t work;  /* rj_work */
    uint8_t dtype; /* rj_dtype; for a copy, the unsigned type of the element's size */
    uint8_t output_count;
    uint8_t skip_nan;             /* never set for integers, unless they are times */
    uint8_t last_index;           /* never set without argmin or argmax */
    uint8_t zero_without_freedom; /* var is 0 once the correction reaches the count */
    uint8_t quantized;
    uint8_t role; /* rj_role of shape/plan/plan.h; inference leaves it 0 */
    uint8_t is_masked;
    uint8_t weight_dtype; /* rj_dtype; unset if there are no weights */
    uint8_t is_of_times;
    uint8_t parameter_source;           /* rj_parameter_source */
    rj_storage storage[RJ_OPERAND_END]; /* zeros in a kernel that reads only states */
    uint8_t norm;                       /* rj_norm */
    uint8_t bias_dtype;                 /* rj_dtype; unset if there is no bias */
    uint8_t negates; /* a softmax's scale is negative, and the parameter is its size */
    uint8_t method;  /* rj_method */
    uint8_t unused;
    int32_t in_zero_point;
    int32_t out_zero_point;
    double in_scale;
    double out_scale;
    double correction;
    double coeff; /* 0: none */
    rj_parameter parameter;
    uint8_t stats[RJ_MAX_OUTPUTS];      /* rj_stat; a normalisation's is that of its row */
    uint8_t out_dtypes[RJ_MAX_OUTPUTS]; /* rj_dtype; for a copy, `dtype` */
} rj_recipe;

static inline bool rj_reads(const rj_recipe *recipe, rj_operand operand) {
    return operand == RJ_OPERAND_DATA || recipe->storage[operand].input != 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `operand` is declared here. */
#define RJ_EACH_OPERAND_BELOW(end, operand, recipe)          \
    for (rj_operand operand = 0; operand < (end); operand++) \
        if (rj_reads(recipe, operand))
/* NOLINTEND(bugprone-macro-parentheses) */
#define RJ_EACH_MASK(mask, recipe) RJ_EACH_OPERAND_BELOW(RJ_OPERAND_WEIGHTS, mask, recipe)
#define RJ_EACH_SIDE(side, recipe) RJ_EACH_OPERAND_BELOW(RJ_SIDE_END, side, recipe)
#define RJ_EACH_OPERAND(operand, recipe) RJ_EACH_OPERAND_BELOW(RJ_OPERAND_END, operand, recipe)

static inline int rj_input_count(const rj_recipe *recipe) {
    int count = 1;
    RJ_EACH_SIDE(side, recipe)
        count++;
    return count;
}

static inline rj_dtype rj_operand_dtype(const rj_recipe *recipe, rj_operand operand) {
    return operand == RJ_OPERAND_DATA      ? recipe->dtype
           : operand == RJ_OPERAND_WEIGHTS ? recipe->weight_dtype
           : operand == RJ_OPERAND_BIAS    ? recipe->bias_dtype
                                           : RJ_BOOL;
}

static inline int rj_element_bytes(const rj_recipe *recipe, rj_operand operand) {
    return rj_dtypes[rj_operand_dtype(recipe, operand)].bytes;
}

/* The bytes that a stride of 1 moves on by. */
static inline int rj_stride_bytes(const rj_recipe *recipe, rj_operand operand) {
    return recipe->storage[operand].is_packed ? 1 : rj_element_bytes(recipe, operand);
}

/* Whether a normalisation writes the statistics that it used. */
static inline bool rj_gives_stats(const rj_recipe *recipe) {
    return recipe->norm && recipe->output_count > 1;
}

static inline bool rj_selects(const rj_recipe *recipe) {
    return recipe->work == RJ_WORK_SELECT;
}

/* Whether a slice may have elements that are not used. */
static inline bool rj_leaves_out(const rj_recipe *recipe) {
    return recipe->skip_nan || recipe->is_masked;
}

#endif
