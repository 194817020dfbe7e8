/* One loop over an accumulator's outputs, on the arrays of shape/plan/state_layout.h. */
#include "jit/reduce/elementwise.h"

#include "jit/entries/values.h"
#include "jit/finish/finish.h"
#include "jit/ir/flow.h"
#include "jit/reduce/cell_memory.h"
#include "jit/tallies/bundle.h"
#include "shape/base/arith.h"

typedef struct {
    ir_builder *b;
    const rj_plan *plan;
    const rj_reduce_schedule *schedule;
    rj_state_layout layout;
    int width;
    rj_plan_values nest;
    ir_value inputs;
    ir_value outputs;
} emitter;

static ir_value address_in(const emitter *e, ir_value states, const rj_state_array *array,
                           ir_value output) {
    return ir_offset(e->b, rj_state_array_at(e->b, states, array, e->nest.outputs), output,
                     array->bytes);
}

static rj_bundle load_states(const emitter *e, ir_value states, ir_value output) {
    rj_bundle bundle = {0};
    for (int i = 0; i < e->layout.count; i++) {
        const rj_state_array *array = &e->layout.arrays[i];
        ir_value field = ir_load(e->b, rj_state_type(e->b, array, e->width),
                                 address_in(e, states, array, output));
        bundle.of[array->tally].at[array->field] = ir_named(field, rj_tally_name(array->tally));
    }
    return bundle;
}

static ir_value load_number(const emitter *e, int input, const char *name) {
    return ir_named(
        ir_load(e->b, ir_int_type(e->b, 64), ir_load_pointer(e->b, e->inputs, input, "")), name);
}

static ir_loop begin_vectors(const emitter *e) {
    return ir_loop_begin(e->b, "vector", ir_index(e->b, 0),
                         ir_ceil_div(e->b, e->nest.outputs, ir_index(e->b, e->width)));
}

static void emit_merge(const emitter *e) {
    ir_builder *b = e->b;
    ir_value states = ir_load_pointer(b, e->outputs, 0, "states");
    ir_value later = ir_load_pointer(b, e->inputs, RJ_INPUT_STATES, "later");
    ir_value is_first = ir_equal(b, load_number(e, RJ_INPUT_COUNT, "count"), ir_index(b, 0));
    ir_value offset = load_number(e, RJ_INPUT_INDEX_OFFSET, "index_offset");
    ir_loop loop = begin_vectors(e);
    ir_value output = ir_mul(b, loop.index, ir_index(b, e->width));
    rj_bundle x = load_states(e, states, output);
    rj_bundle y = load_states(e, later, output);
    RJ_EACH_TALLY(tally, e->schedule->numerics.tallies) {
        const rj_tally_builder *builder = rj_tally_builders[tally];
        const rj_tally_context context = rj_tally_context_of(b, e->schedule, tally, e->width);
        if (builder->move)
            y.of[tally] = builder->move(&context, y.of[tally], offset);
    }
    rj_bundle used_up = y;
    rj_merge_bundles(rj_tally_context_of(b, e->schedule, RJ_TALLY_NONE, e->width), &x, &used_up);
    for (int i = 0; i < e->layout.count; i++) {
        const rj_state_array *array = &e->layout.arrays[i];
        ir_store(b,
                 ir_select(b, is_first, y.of[array->tally].at[array->field],
                           x.of[array->tally].at[array->field]),
                 address_in(e, states, array, output));
    }
    ir_loop_end(b, &loop);
}

/* Results have no padding, so the last vector overlaps the one before it. */
static void emit_finish(const emitter *e) {
    ir_builder *b = e->b;
    const rj_recipe *recipe = &e->plan->recipe;
    ir_value states = ir_load_pointer(b, e->inputs, RJ_INPUT_STATES, "states");
    rj_plan_values slices = e->nest;
    slices.count = load_number(e, RJ_INPUT_COUNT, "count");
    ir_loop loop = begin_vectors(e);
    ir_value output = ir_min(b, ir_mul(b, loop.index, ir_index(b, e->width)),
                             ir_sub(b, e->nest.outputs, ir_index(b, e->width)));
    const rj_bundle bundle = load_states(e, states, output);
    for (int i = 0; i < recipe->output_count; i++) {
        ir_value results = rj_finish(b, e->schedule, i, &bundle, &slices, e->width);
        ir_store(b, results,
                 ir_offset(b, ir_load_pointer(b, e->outputs, i, "output"), output,
                           rj_dtypes[recipe->out_dtypes[i]].bytes));
    }
    ir_loop_end(b, &loop);
}

/* The work is one unit. */
static void emit_unit(void *opaque, ir_value function, ir_value begin, ir_value end) {
    (void)begin;
    (void)end;
    emitter *e = opaque;
    rj_load_plan(e->b, e->plan, e->schedule->variant ? LLVMGetLastParam(function) : NULL, &e->nest);
    e->inputs = LLVMGetParam(function, 0);
    e->outputs = LLVMGetParam(function, 1);
    if (e->plan->recipe.role == RJ_ROLE_MERGE)
        emit_merge(e);
    else
        emit_finish(e);
}

rj_entries rj_emit_elementwise(ir_builder *b, const rj_schedule *schedule, const char *name) {
    emitter e = {.b = b,
                 .plan = schedule->plan,
                 .schedule = &schedule->reduce,
                 .width = schedule->reduce.cells.width};
    rj_state_layout_of(&schedule->reduce.numerics, RJ_STATE_LANES, &e.layout);
    rj_entries entries = {0};
    rj_emit_unit_entries(b, schedule, name, false, emit_unit, &e, &entries);
    return entries;
}
