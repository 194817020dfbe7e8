/* Orders the loops so that a source is used up while it is in registers or in the cache. */
#include "shape/schedule/copy/order.h"

#include "shape/base/arith.h"
#include "shape/schedule/copy/units.h"

/* Units that read the same source follow one another, while it is in the cache. */
static void order_digits(const rj_plan *plan, rj_copy_nest *nest) {
    for (int moves = 0; moves < 2; moves++)
        for (int i = 0; i < plan->loop_count; i++)
            if (nest->cuts[i].blocks > 1 && (plan->loops[i].in != 0) == moves)
                nest->digits[nest->digit_count++] = i;
}

static void move_innermost(rj_copy_nest *nest, int loop) {
    for (int i = nest->panel_loop_count - 1; i > 0; i--)
        if (nest->panel_loops[i] == loop) {
            nest->panel_loops[i] = nest->panel_loops[i - 1];
            nest->panel_loops[i - 1] = loop;
        }
}

/* Stores go in the order of the output, unless the loads gain by another. A transposing panel reads
 * parts of many lines, which may all fall into one set of the cache, so it finishes them first. */
static void order_panel_loops(const rj_plan *plan, rj_copy_nest *nest) {
    const rj_copy_panel *panel = &nest->panel;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_copy_cut *cut = &nest->cuts[i];
        if (rj_max(cut->block, rj_copy_last_block(&plan->loops[i], cut)) > panel->extents[i])
            nest->panel_loops[nest->panel_loop_count++] = i;
        if (panel->transposes && panel->extents[i] > 1)
            move_innermost(nest, i);
    }
    for (int i = plan->loop_count - 1; panel->is_staged && i >= 0; i--)
        if (plan->loops[i].in == 0)
            move_innermost(nest, i);
    move_innermost(nest, rj_repeating_loop(plan, panel));
    while (nest->hoisted < nest->panel_loop_count &&
           plan->loops[nest->panel_loops[nest->hoisted]].in == 0)
        nest->hoisted++;
}

void rj_order_loops(const rj_plan *plan, rj_copy_nest *nest) {
    order_digits(plan, nest);
    order_panel_loops(plan, nest);
}
