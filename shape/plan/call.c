/* Holds a call against what was declared, and then works out each loop with care for overflow. */
#include "shape/plan/call.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/select_recipe.h"
#include "shape/op/stat.h"

#include <inttypes.h>

static rj_status check_matches(const char *name, const rj_list *given, const int64_t *declared,
                               int count) {
    RJ_TRY(rj_list_check(name, given));
    bool matches = given->count == count;
    for (int a = 0; matches && a < count; a++)
        matches = declared[a] == RJ_UNKNOWN || declared[a] == given->at[a];
    if (matches)
        return RJ_OK;
    const rj_list list = rj_list_of(declared, (size_t)count);
    return rj_fail(RJ_ERROR_ARGUMENT, "%s is %s, but the kernel was compiled for %s", name,
                   given->set ? rj_list_show(given).text : "unset", rj_list_show(&list).text);
}

/* They may be left out if none is unknown. */
static rj_status check_strides_match(const rj_flexible *flexible, const rj_list *strides) {
    bool are_needed = strides->set || strides->count;
    if (are_needed && flexible->stride_count == 0 && strides->count != 0)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "options.strides is set, but the kernel was compiled for a dense input");
    for (int a = 0; a < flexible->stride_count; a++)
        are_needed |= flexible->strides[a] == RJ_UNKNOWN;
    return are_needed ? check_matches("options.strides", strides, flexible->strides,
                                      flexible->stride_count)
                      : RJ_OK;
}

typedef struct {
    const rj_list *shape;
    const rj_list *strides;
    bool overflows;
} evaluation;

static int64_t times(evaluation *e, int64_t x, int64_t y) {
    e->overflows |= __builtin_mul_overflow(x, y, &x);
    return x;
}

static int64_t value_of(evaluation *e, int64_t known, rj_unknowns unknowns) {
    for (; unknowns; unknowns &= unknowns - 1) {
        const int bit = __builtin_ctzll(unknowns);
        known = times(e, known,
                      bit < RJ_MAX_FLEXIBLE_RANK ? e->shape->at[bit]
                                                 : e->strides->at[bit - RJ_MAX_FLEXIBLE_RANK]);
    }
    return known;
}

static rj_status measure(const rj_plan *plan, evaluation *e, rj_call_size *size) {
    *size = (rj_call_size){plan->outputs > 0, plan->count > 0};
    for (int i = 0; i < plan->loop_count; i++) {
        int64_t *product = rj_is_reduced(&plan->loops[i]) ? &size->count : &size->outputs;
        const int64_t extent = value_of(e, plan->loops[i].extent, plan->flexible.loops[i].extent);
        *product = times(e, *product, extent);
    }
    if (times(e, size->outputs, rj_max(size->count, 1)) > RJ_MAX_ELEMENTS || e->overflows)
        return rj_fail(RJ_ERROR_LIMIT,
                       "options.shape %s makes more elements than a kernel's limit of %" PRId64,
                       rj_list_show(e->shape).text, RJ_MAX_ELEMENTS);
    return RJ_OK;
}

static rj_status check_span(const rj_plan *plan, rj_operand operand, evaluation *e) {
    int64_t span = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        const int64_t steps = value_of(e, loop->extent, plan->flexible.loops[i].extent) - 1;
        const int64_t in =
            value_of(e, rj_stride_of(loop, operand), rj_unknowns_in_stride(plan, i, operand));
        e->overflows |= __builtin_add_overflow(span, times(e, in, in < 0 ? -steps : steps), &span);
    }
    times(e, span, rj_stride_bytes(&plan->recipe, operand));
    if (!e->overflows)
        return RJ_OK;
    return rj_fail(RJ_ERROR_LIMIT,
                   "the strides of the %s are too large for options.shape %s: the span in bytes "
                   "overflows",
                   rj_operand_name(operand), rj_list_show(e->shape).text);
}

static rj_status check_results_exist(const rj_plan *plan, int64_t count) {
    const rj_recipe *recipe = &plan->recipe;
    if (rj_selects(recipe) && count == 0)
        return rj_check_empty_selection(recipe);
    for (int i = 0; recipe->work == RJ_WORK_REDUCE && i < recipe->output_count; i++) {
        const rj_stat_row *stat = &rj_stat_rows[recipe->stats[i]];
        const bool is_index = stat->result == RJ_RESULT_INDEX;
        if (count == 0 && stat->needs_element && plan->flexible.refuses_empty &&
            !(stat->takes_initial && recipe->parameter_source))
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "%s of an empty slice has no value: a reduced axis has extent 0",
                           stat->name);
        if ((is_index || stat->result == RJ_RESULT_COUNT) &&
            count - is_index > rj_largest_whole[recipe->out_dtypes[i]])
            return rj_fail(RJ_ERROR_TYPE, "%s cannot hold the %s of %s, which may reach %" PRId64,
                           rj_dtypes[recipe->out_dtypes[i]].name, is_index ? "index" : "result",
                           stat->name, count - is_index);
    }
    return RJ_OK;
}

rj_status rj_check_call(const rj_plan *plan, const rj_list *shape, const rj_list *strides,
                        rj_call_size *size) {
    const rj_flexible *flexible = &plan->flexible;
    evaluation e = {shape, strides, false};
    int64_t elements;
    RJ_TRY(rj_list_check_extents("options.shape", shape));
    RJ_TRY(check_matches("options.shape", shape, flexible->shape, flexible->rank));
    RJ_TRY(
        rj_count_elements("options.shape", shape, rj_dtypes[plan->recipe.dtype].bytes, &elements));
    RJ_TRY(check_strides_match(flexible, strides));
    RJ_TRY(measure(plan, &e, size));
    if (size->outputs == 0)
        return RJ_OK;
    if (size->count > 0)
        RJ_EACH_OPERAND(operand, &plan->recipe)
            RJ_TRY(check_span(plan, operand, &e));
    return check_results_exist(plan, size->count);
}
