/* A flexible kernel has the entries of all its variants, and two of its own. `.measure` works out
 * a call's numbers, and picks the variant. The kernel's function calls that, and then the variant.
 */
#include "jit/emit.h"

#include "jit/copy/copy.h"
#include "jit/copy/cuts.h"
#include "jit/ir/flow.h"
#include "jit/name.h"
#include "jit/normalize/normalize.h"
#include "jit/reduce/cuts.h"
#include "jit/reduce/elementwise.h"
#include "jit/reduce/reduce.h"
#include "jit/select/select.h"
#include "shape/schedule/reduce/measure.h"
#include "shape/schedule/variants.h"

#include <stdio.h>

static rj_entries emit_work(ir_builder *b, const rj_schedule *schedule, const char *name) {
    if (schedule->plan->recipe.work == RJ_WORK_COPY)
        return rj_emit_copy(b, schedule, name);
    if (rj_is_elementwise(&schedule->plan->recipe))
        return rj_emit_elementwise(b, schedule, name);
    if (schedule->plan->recipe.work == RJ_WORK_NORMALIZE)
        return rj_emit_normalization(b, schedule, name);
    if (rj_selects(&schedule->plan->recipe))
        return rj_emit_selection(b, schedule, name);
    return rj_emit_reduction(b, schedule, name);
}

rj_entries rj_emit_exact(ir_builder *b, const rj_schedule *schedule, const char *name) {
    return schedule->units == 0 ? rj_emit_nothing(b, name) : emit_work(b, schedule, name);
}

static ir_value serves(ir_builder *b, const rj_schedule *schedule, const rj_plan_values *values) {
    const rj_variant *variant = schedule->variant;
    const rj_plan *plan = &variant->typical;
    if (rj_selects(&plan->recipe))
        return rj_selection_serves(b, schedule, values);
    ir_value is_empty = ir_equal(b, values->count, ir_index(b, 0));
    ir_value suits = plan->count == 0 ? is_empty : ir_not(b, is_empty);
    for (int i = 0; i < plan->loop_count; i++)
        if (plan->flexible.loops[i].extent && (plan->count > 0 || !rj_is_reduced(&plan->loops[i])))
            suits =
                ir_and(b, suits,
                       ir_greater(b, values->loops[i].extent, ir_index(b, variant->least[i] - 1)));
    return suits;
}

static void describe_work(ir_builder *b, const rj_schedule *schedule, const rj_entries *entries,
                          const rj_plan_values *values, ir_value measure) {
    const rj_plan *plan = schedule->plan;
    ir_value call = LLVMGetLastParam(measure);
    if (plan->recipe.work == RJ_WORK_COPY) {
        rj_cut_copy(b, schedule, values, call);
    } else if (rj_is_elementwise(&plan->recipe)) {
        RJ_CALL_SET(b, call, pieces.units, ir_index(b, 1));
        RJ_CALL_SET(b, call, pieces.chunks, ir_index(b, 1));
    } else if (rj_selects(&plan->recipe)) {
        rj_cut_selection(b, schedule, values, call);
    } else {
        rj_cut_reduction(b, &schedule->reduce, values, LLVMGetParam(measure, 2), call);
    }
    ir_value elements = LLVMBuildSIToFP(b->builder, ir_mul(b, values->outputs, values->count),
                                        ir_float_type(b, 64), "elements");
    const double each = plan->count > 0 ? schedule->cycles / rj_elements_read(plan) : 0;
    RJ_CALL_SET(b, call, pieces.cycles, ir_mul(b, elements, ir_like(elements, each)));
    rj_call_set_entries(b, call, entries);
}

static ir_value emit_measure(ir_builder *b, const rj_plan *plan, const rj_tuning *tuning,
                             const char *name, rj_schedule *schedule) {
    ir_value measure = ir_function_begin(b, name, ".measure", "*shape *strides pieces *call");
    ir_value call = LLVMGetLastParam(measure);
    rj_plan_values values;
    rj_store_plan(b, plan, LLVMGetParam(measure, 0), LLVMGetParam(measure, 1), call, &values);
    RJ_CALL_SET(b, call, pieces.units, ir_index(b, 0));
    ir_branch done = ir_leavable_begin(b, "measured");
    ir_leave_if(b, done, ir_equal(b, values.outputs, ir_index(b, 0)));

    rj_variants variants;
    rj_variants_begin(plan, tuning, &variants);
    for (int number = 1; plan->outputs > 0 && rj_variants_next(&variants, schedule); number++) {
        char own_name[RJ_NAME_SIZE + 48];
        (void)snprintf(own_name, sizeof own_name, "%s.%d", name, number);
        LLVMBasicBlockRef here = LLVMGetInsertBlock(b->builder);
        const rj_entries entries = emit_work(b, schedule, own_name);
        LLVMPositionBuilderAtEnd(b->builder, here);

        ir_branch branch = ir_if_begin(b, "variant", serves(b, schedule, &values));
        describe_work(b, schedule, &entries, &values, measure);
        ir_leave_if(b, done, ir_constant_bits(ir_int_type(b, 1), true));
        ir_if_end(b, branch);
    }
    ir_if_end(b, done);
    ir_function_end(b);
    return measure;
}

rj_entries rj_emit_flexible(ir_builder *b, const rj_plan *plan, const rj_tuning *tuning,
                            const char *name, rj_schedule *room) {
    ir_value measure = emit_measure(b, plan, tuning, name, room);
    ir_value function = ir_function_begin(b, name, "", "*inputs *outputs *shape *strides");
    ir_value call = ir_stack_buffer(b, sizeof(rj_call), "call");
    rj_call_begin(b, plan, tuning, call);
    ir_call(
        b, measure,
        (ir_value[]){LLVMGetParam(function, 2), LLVMGetParam(function, 3), ir_index(b, 1), call});
    ir_value units = RJ_CALL_GET(b, call, pieces.units);
    ir_branch branch = ir_if_begin(b, "work", ir_greater(b, units, ir_index(b, 0)));
    ir_value run_units =
        ir_load_pointer(b, call, offsetof(rj_call, pieces.run_units) / sizeof(void *), "units");
    ir_call_pointer(b, run_units,
                    (ir_value[]){LLVMGetParam(function, 0), LLVMGetParam(function, 1),
                                 ir_index(b, 0), units, call},
                    5);
    ir_if_end(b, branch);
    ir_function_end(b);
    return (rj_entries){.at = {[RJ_ENTRY_FUNCTION] = function, [RJ_ENTRY_MEASURE] = measure}};
}
