/* Stores the factors of each cell, and later passes the statistics on. */
#include "jit/normalize/held.h"

#include "jit/ir/convert.h"
#include "jit/ir/flow.h"
#include "jit/normalize/formulas.h"
#include "shape/base/arith.h"

/* Makes the array at its first use. */
static void hold(const rj_normalize_emitter *n, ir_value *array, ir_value slot, ir_value values,
                 const char *name) {
    const int bytes = ir_bits(values) / 8;
    if (!*array)
        *array = ir_stack_buffer(n->b, n->schedule->strip_slots * bytes, name);
    ir_store(n->b, values, ir_offset(n->b, *array, slot, bytes));
}

void rj_hold_factors(rj_normalize_emitter *n, const rj_bundle *states, const rj_strip *strip,
                     rj_group group, ir_value cell) {
    ir_builder *b = n->b;
    const rj_reduce_emitter *e = n->reduce;
    const rj_packing cells = e->schedule->cells;
    ir_value lane = ir_min(b, ir_mul(b, cell, ir_index(b, cells.width)),
                           ir_index(b, rj_max(cells.lanes - cells.width, 0)));
    ir_value first = rj_locate_group(e, strip, ir_index(b, 0)).out;
    ir_value slot = ir_add(b, ir_sub(b, group.out, first), lane);

    rj_finisher f = rj_finisher_of(b, e->schedule, 0, states, &e->nest, cells.width);
    f.context.rate = &e->rate;
    const rj_factors factors = rj_factors_of(&f, n->schedule->real_bits);
    for (int i = 0; i < RJ_MAX_FACTORS; i++)
        if (factors.at[i])
            hold(n, &n->factors[i], slot, factors.at[i], "factors");
    for (int i = 0; i + 1 < f.recipe->output_count; i++)
        hold(n, &n->held_stats[i], slot,
             ir_encode(b, factors.stats[i], true, f.recipe->out_dtypes[i + 1]), "stats");
}

static void copy_stats(const rj_normalize_emitter *n, rj_array_offsets at) {
    ir_builder *b = n->b;
    const rj_recipe *recipe = &n->schedule->plan->recipe;
    for (int i = 0; i + 1 < recipe->output_count; i++) {
        const int bytes = rj_dtypes[recipe->out_dtypes[i + 1]].bytes;
        ir_value held = ir_offset(b, n->held_stats[i], at.of[RJ_ARRAY_FACTORS], bytes);
        ir_store(b, ir_load(b, ir_float_type(b, 8 * bytes), held),
                 ir_offset(b, n->stats[i], at.of[RJ_ARRAY_STATS], bytes));
    }
}

static void walk_slices(const rj_normalize_emitter *n, const rj_write_box *box, int loop,
                        rj_array_offsets at) {
    while (loop >= 0 && rj_is_reduced(&n->schedule->plan->loops[loop]))
        loop--;
    if (loop < 0) {
        copy_stats(n, at);
        return;
    }
    ir_loop slice = ir_loop_begin(n->b, "slice", ir_index(n->b, 0), box->extents[loop]);
    walk_slices(n, box, loop - 1, rj_move_arrays(n, at, loop, slice.index));
    ir_loop_end(n->b, &slice);
}

void rj_write_stats(const rj_normalize_emitter *n, const rj_write_box *box) {
    walk_slices(n, box, n->schedule->plan->loop_count - 1, box->start);
}
