/* Walks a box in the order of the input, a panel at a time. */
#include "jit/normalize/write.h"

#include "jit/ir/convert.h"
#include "jit/ir/flow.h"
#include "jit/ir/half.h"
#include "jit/ir/vector.h"
#include "jit/normalize/formulas.h"
#include "jit/normalize/stores.h"
#include "jit/reduce/operands.h"
#include "shape/schedule/normalize/arrays.h"

typedef struct {
    const rj_normalize_emitter *n;
    const rj_write_box *box;
    rj_packing vectors;
    rj_tally_context context;
    ir_value bypasses_cache; /* as in rj_store_result_panel */
} walk;

/* As far as it is loaded. */
typedef struct {
    uint32_t arrays; /* a bit for each that is */
    rj_write_vector at[RJ_MAX_WRITE_VECTORS];
} panel;

/* Loads */

static ir_value load_held(const walk *w, ir_value buffer, ir_value slot,
                          const rj_windows *windows) {
    ir_builder *b = w->n->b;
    const int bits = w->n->schedule->real_bits;
    ir_value start = ir_offset(b, buffer, slot, bits / 8);
    return ir_load_windows(b, ir_float_type(b, bits), &start, windows, false);
}

static void load_operand(const walk *w, rj_operand operand, ir_value start,
                         const rj_windows *windows, rj_write_vector *v) {
    ir_builder *b = w->n->b;
    const rj_recipe *recipe = &w->n->schedule->plan->recipe;
    rj_dtype dtype = rj_operand_dtype(recipe, operand);
    ir_value loaded = rj_load_elements(b, recipe, operand, &start, windows);
    if (w->n->schedule->pairs_lanes && dtype == RJ_BF16) {
        loaded = ir_from_bf16_pairs(b, loaded);
        dtype = RJ_F32;
    }
    if (operand == RJ_OPERAND_DATA) {
        v->sample.elements = ir_named(loaded, "x");
    } else if (operand == RJ_OPERAND_WEIGHTS || operand == RJ_OPERAND_BIAS) {
        *(operand == RJ_OPERAND_BIAS ? &v->bias : &v->weights) = ir_to_float(
            b, ir_decode(b, loaded, dtype), rj_dtypes[dtype].is_signed, w->n->schedule->real_bits);
    } else {
        ir_value masked = ir_not(b, rj_lets_through(b, operand, loaded));
        v->sample.masked = v->sample.masked ? ir_or(b, v->sample.masked, masked) : masked;
    }
}

static void load_vector(const walk *w, int array, rj_array_offsets at, int vector,
                        rj_write_vector *v) {
    const rj_normalize_emitter *n = w->n;
    const rj_windows windows =
        rj_write_windows(n->schedule, &n->schedule->panel, array, vector, n->b->tuning);
    if (array < RJ_OPERAND_END)
        load_operand(w, array, rj_array_address(n, array, at), &windows, v);
    if (array == RJ_ARRAY_TERMS)
        v->terms = load_held(w, n->arrays[array], at.of[array], &windows);
    for (int i = 0; array == RJ_ARRAY_FACTORS && i < RJ_MAX_FACTORS; i++)
        if (n->factors[i])
            v->factors.at[i] = load_held(w, n->factors[i], at.of[array], &windows);
}

/* Loads each array that stays the same along the loops from `loop` inward. */
static void load_settled(const walk *w, int loop, rj_array_offsets at, panel *p) {
    for (int array = 0; array < RJ_ARRAY_END; array++) {
        bool is_due = rj_write_loads(w->n->schedule, array) && !(p->arrays >> array & 1);
        for (int i = 0; i <= loop; i++)
            is_due &= !rj_box_steps_along(w->n, w->box, i) ||
                      LLVMIsNull(rj_array_stride_value(w->n, array, i));
        for (int vector = 0; is_due && vector < w->vectors.vectors; vector++)
            load_vector(w, array, at, vector, &p->at[vector]);
        p->arrays |= (uint32_t)is_due << array;
    }
}

/* Steps */

static rj_results compute(const walk *w, rj_array_offsets at, panel p) {
    ir_builder *b = w->n->b;
    const rj_normalize_schedule *s = w->n->schedule;
    load_settled(w, -1, at, &p);
    rj_results results;
    for (int vector = 0; vector < w->vectors.vectors; vector++) {
        ir_value y = ir_named(rj_normalized(&w->context, &p.at[vector], s->real_bits), "y");
        results.at[vector] = s->pairs_lanes ? ir_to_bf16_pairs(b, y)
                             : s->is_all_bf16
                                 ? ir_to_bf16_roughly(b, y)
                                 : ir_encode(b, y, true, s->plan->recipe.out_dtypes[0]);
    }
    return results;
}

static void store(const walk *w, rj_array_offsets at, rj_results results) {
    rj_store_result_panel(w->n, w->box, w->bypasses_cache, at, &results);
}

/* The last step moves back over the one before it, so it must load before that one stores. */
static void emit_steps_with_tail(const walk *w, int loop, rj_array_offsets at, const panel *p) {
    ir_builder *b = w->n->b;
    ir_value zero = ir_index(b, 0);
    ir_value lanes = ir_index(b, w->n->schedule->panel.lanes[loop]);
    ir_value before_last = ir_sub(b, w->box->extents[loop], lanes);
    const rj_array_offsets last = rj_move_arrays(w->n, at, loop, before_last);
    const rj_results tail = compute(w, last, *p);

    ir_branch some = ir_if_begin(b, "steps", ir_greater(b, before_last, zero));
    ir_loop step = ir_loop_begin(b, "write", zero, ir_ceil_div(b, before_last, lanes));
    at = rj_move_arrays(w->n, at, loop, ir_mul(b, step.index, lanes));
    store(w, at, compute(w, at, *p));
    ir_loop_end(b, &step);
    ir_if_end(b, some);
    store(w, last, tail);
}

/* Emits the loops from `loop` inward. Only the innermost that steps has several lanes. */
static void emit_loops(const walk *w, int loop, rj_array_offsets at, panel p) {
    ir_builder *b = w->n->b;
    while (loop >= 0 && !rj_box_steps_along(w->n, w->box, loop))
        loop--;
    if (loop < 0) {
        store(w, at, compute(w, at, p));
        return;
    }
    load_settled(w, loop, at, &p);
    const int lanes = w->n->schedule->panel.lanes[loop];
    if (lanes > 1 && w->box->has_tail[loop]) {
        emit_steps_with_tail(w, loop, at, &p);
        return;
    }
    ir_value steps = ir_div(b, w->box->extents[loop], ir_index(b, lanes));
    ir_loop step = ir_loop_begin(b, "write", ir_index(b, 0), steps);
    at = rj_move_arrays(w->n, at, loop, ir_mul(b, step.index, ir_index(b, lanes)));
    emit_loops(w, loop - 1, at, p);
    ir_loop_end(b, &step);
}

void rj_write_result(const rj_normalize_emitter *n, const rj_write_box *box) {
    const rj_packing vectors = n->schedule->panel.vectors;
    const rj_tally tally = rj_tally_of(&n->reduce->schedule->numerics, 0);
    walk w = {n, box, vectors, rj_context_at(n->reduce, tally, vectors.width),
              rj_box_bypasses_cache(n, box)};
    if (n->schedule->pairs_lanes) /* the loads have widened them */
        w.context.dtype = RJ_F32;
    emit_loops(&w, n->schedule->plan->loop_count - 1, box->start, (panel){0});
}
