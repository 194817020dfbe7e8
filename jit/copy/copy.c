/* The copy form: tile and broadcast. */
#include "jit/entries/entries.h"
#include "jit/ir/flow.h"
#include "jit/ir/vector.h"
#include "shape/base/arith.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ir_value in;
    ir_value out;
} cursor;

typedef struct {
    ir_builder *b;
    const rj_plan *plan;
    const rj_copy_schedule *schedule;
    const rj_copy_panel *panel;
    bool is_stage;                  /* of a staged panel */
    ir_value lengths[RJ_MAX_LOOPS]; /* of the unit's block of each loop */
    cursor lead; /* bytes from this unit to the next; NULL on a side that is not prefetched */
    ir_value vectors[RJ_MAX_STORES];
    ir_value buffer; /* in place of the vectors, if the panel is staged */
} copier;

static cursor advance(const copier *c, cursor at, int loop, ir_value steps) {
    const int bytes = c->panel->element_bytes;
    return (cursor){ir_offset(c->b, at.in, steps, c->plan->loops[loop].in * bytes),
                    ir_offset(c->b, at.out, steps, c->plan->loops[loop].out * bytes)};
}

static ir_value address_bits(ir_builder *b, ir_value pointer) {
    return LLVMBuildPtrToInt(b->builder, pointer, ir_int_type(b, 64), "address");
}

/* Prefetches */

typedef struct {
    ir_value base; /* NULL if nothing is to be prefetched */
    int count;
    int64_t offsets[RJ_MAX_STORES * RJ_MAX_WIDTH];
} prefetched;

static ir_value lead_by(ir_builder *b, ir_value pointer, ir_value lead) {
    return lead ? ir_offset(b, pointer, lead, 1) : NULL;
}

static void prefetch_once(ir_builder *b, prefetched *lines, int64_t offset) {
    if (!lines->base)
        return;
    for (int i = 0; i < lines->count; i++)
        if (llabs(lines->offsets[i] - offset) < RJ_LINE_BYTES)
            return;
    lines->offsets[lines->count++] = offset;
    ir_prefetch(b, ir_offset_by(b, lines->base, offset), 2);
}

/* A panel */

/* Alternates the lanes of `x` and `y`, from the low or high half of every `side` lanes. */
static ir_value interleave(ir_builder *b, ir_value x, ir_value y, int side, int half) {
    const int width = ir_width(x);
    int picks[RJ_MAX_WIDTH];
    for (int lane = 0; lane < width; lane++)
        picks[lane] = lane % 2 * width + lane / side * side + (half * side + lane % side) / 2;
    return ir_pick(b, (ir_value[]){x, y}, picks, width);
}

/* Each round moves one bit of a lane's number into its vector's number, and one the other way. */
static void transpose(ir_builder *b, ir_value *vectors, int side) {
    for (int round = 0; round < rj_floor_log2(side); round++) {
        ir_value before[RJ_MAX_STORES];
        memcpy(before, vectors, (size_t)side * sizeof(ir_value));
        for (int i = 0; i < side; i++)
            vectors[i] = interleave(b, before[i / 2], before[(i + side) / 2], side, i % 2);
    }
}

static void load_panel(copier *c, ir_value in) {
    const rj_copy_panel *panel = c->panel;
    ir_type lane = ir_int_type(c->b, 8 * panel->element_bytes);
    prefetched lines = {.base = lead_by(c->b, in, c->lead.in)};
    for (int i = 0; i < panel->store_count; i++) {
        const rj_gather gather = rj_copy_panel_gather(panel, c->plan, i);
        for (int j = 0; j < gather.width; j++)
            prefetch_once(c->b, &lines, gather.offsets[j] * panel->element_bytes);
        const int same = panel->stores[i].vector;
        c->vectors[i] =
            same < i ? c->vectors[same] : ir_gather(c->b, lane, in, &gather, !c->is_stage);
    }
    if (panel->transposes)
        transpose(c->b, c->vectors, panel->store_count);
}

static void bypass_cache(ir_builder *b, ir_value store) {
    static const char kind[] = "nontemporal";
    ir_value one = ir_constant_bits(ir_int_type(b, 32), 1);
    LLVMMetadataRef node =
        LLVMMDNodeInContext2(b->context, (LLVMMetadataRef[]){LLVMValueAsMetadata(one)}, 1);
    LLVMSetMetadata(store, LLVMGetMDKindIDInContext(b->context, kind, sizeof kind - 1),
                    LLVMMetadataAsValue(b->context, node));
    LLVMSetAlignment(store, (unsigned)b->tuning->vector_bytes);
}

static void store_panel(const copier *c, ir_value out, bool bypasses_cache) {
    const rj_copy_panel *panel = c->panel;
    prefetched lines = {.base = lead_by(c->b, out, c->lead.out)};
    for (int i = 0; i < panel->store_count; i++) {
        const int64_t offset = panel->stores[i].out * panel->element_bytes;
        prefetch_once(c->b, &lines, offset);
        ir_value store = ir_store(c->b, c->vectors[i], ir_offset_by(c->b, out, offset));
        if (bypasses_cache)
            bypass_cache(c->b, store);
    }
}

/* A panel that was moved back into its block may be unaligned, and so cannot stream. */
static void store_past_cache(const copier *c, ir_value out) {
    ir_builder *b = c->b;
    ir_value excess = ir_and(b, address_bits(b, out), ir_index(b, b->tuning->vector_bytes - 1));
    ir_value aligned = ir_equal(b, excess, ir_index(b, 0));
    ir_branch branch = ir_if_begin(b, "aligned", aligned);
    store_panel(c, out, true);
    ir_if_end(b, branch);
    branch = ir_if_begin(b, "edge", ir_not(b, aligned));
    store_panel(c, out, false);
    ir_if_end(b, branch);
}

/* A staged panel */

static void panel_loop(copier *c, cursor at, int depth);

static void run_stage(const copier *c, rj_copy_stage stage, cursor at, cursor lead) {
    const rj_plan plan = rj_copy_stage_plan(c->plan, c->panel, stage);
    rj_copy_schedule schedule;
    rj_schedule_stage(&plan, c->b->tuning, &schedule);
    copier inner = {c->b, &plan, &schedule, &schedule.panel, .is_stage = true, .lead = lead};
    for (int i = 0; i < plan.loop_count; i++)
        inner.lengths[i] = ir_index(c->b, plan.loops[i].extent);
    panel_loop(&inner, at, schedule.panel_loop_count);
}

static void fill_buffer(copier *c, ir_value in) {
    cursor lead = {.in = c->lead.in};
    if (c->panel->staging.fetches) {
        ir_value fetched = ir_stack_buffer(c->b, c->panel->staging.buffer_bytes, "fetched");
        run_stage(c, RJ_COPY_FETCH, (cursor){in, fetched}, lead);
        in = fetched;
        lead.in = NULL;
    }
    c->buffer = ir_stack_buffer(c->b, c->panel->staging.buffer_bytes, "reordered");
    run_stage(c, RJ_COPY_REORDER, (cursor){in, c->buffer}, lead);
}

/* A unit */

static ir_value skew_at(const copier *c, ir_value out) {
    ir_builder *b = c->b;
    const rj_copy_skew *skew = &c->schedule->skew;
    ir_value grains = ir_shift_right(b, address_bits(b, out), rj_floor_log2(skew->grain), false);
    ir_value steps = ir_mul(b, grains, ir_index(b, skew->factor));
    return ir_named(ir_and(b, steps, ir_index(b, skew->period - 1)), "skew");
}

/* Emits the innermost `depth` panel_loops. A panel that would stick out of its block moves back in.
 */
static void panel_loop(copier *c, cursor at, int depth) {
    ir_builder *b = c->b;
    if (depth == c->schedule->hoisted)
        (c->panel->is_staged ? fill_buffer : load_panel)(c, at.in);
    if (depth == 0) {
        if (c->panel->is_staged)
            run_stage(c, RJ_COPY_WRITE, (cursor){c->buffer, at.out}, (cursor){.out = c->lead.out});
        else if (c->schedule->bypasses_cache)
            store_past_cache(c, at.out);
        else
            store_panel(c, at.out, false);
        return;
    }
    const int loop = c->schedule->panel_loops[depth - 1];
    const int extent = c->panel->extents[loop];
    const bool skewed = c->schedule->skew.period && loop == c->schedule->skew.loop;
    ir_value zero = ir_index(b, 0);
    ir_value skew = skewed ? skew_at(c, at.out) : zero;
    ir_value last = ir_sub(b, c->lengths[loop], ir_index(b, extent));
    ir_value reach = ir_add(b, ir_add(b, c->lengths[loop], ir_index(b, extent - 1)), skew);

    ir_loop panels = ir_loop_begin(b, "panel", zero, ir_div(b, reach, ir_index(b, extent)));
    ir_value step = ir_mul(b, panels.index, ir_index(b, extent));
    if (skewed)
        step = ir_max(b, ir_sub(b, step, skew), zero);
    if (skewed || c->plan->loops[loop].extent % extent != 0)
        step = ir_min(b, step, last);
    panel_loop(c, advance(c, at, loop, step), depth - 1);
    ir_loop_end(b, &panels);
}

/* Gives the start of a unit, and sets the lengths to those of its blocks. */
static cursor locate_unit(copier *c, cursor at, ir_value unit) {
    ir_builder *b = c->b;
    for (int i = 0; i < c->plan->loop_count; i++)
        c->lengths[i] = ir_index(b, c->schedule->cuts[i].block);
    for (int i = 0; i < c->schedule->digit_count; i++) {
        const int loop = c->schedule->digits[i];
        const rj_copy_cut *cut = &c->schedule->cuts[loop];
        const int64_t rest = rj_copy_last_block(&c->plan->loops[loop], cut);
        ir_value block = ir_named(ir_take_digit(b, &unit, cut->blocks), "block");
        at = advance(c, at, loop, ir_mul(b, block, c->lengths[loop]));
        if (rest != cut->block)
            c->lengths[loop] = ir_select(b, ir_equal(b, block, ir_index(b, cut->blocks - 1)),
                                         ir_index(b, rest), c->lengths[loop]);
    }
    return at;
}

static void copy_unit(copier *c, cursor start, ir_value unit) {
    ir_builder *b = c->b;
    const cursor next = locate_unit(c, start, ir_add(b, unit, ir_index(b, 1)));
    const cursor at = locate_unit(c, start, unit);
    if (c->schedule->prefetches_source)
        c->lead.in = ir_sub(b, address_bits(b, next.in), address_bits(b, at.in));
    if (c->schedule->prefetches_output)
        c->lead.out = ir_sub(b, address_bits(b, next.out), address_bits(b, at.out));
    panel_loop(c, at, c->schedule->panel_loop_count);
}

/* Entry points */

static void copy_units(copier *c, ir_value function, ir_value begin, ir_value end) {
    ir_builder *b = c->b;
    const int bytes = c->panel->element_bytes;
    ir_value in = ir_load_pointer(b, LLVMGetParam(function, 0), 0, "in");
    ir_value out = ir_load_pointer(b, LLVMGetParam(function, 1), 0, "out");
    const cursor start = {ir_offset_by(b, in, c->plan->in_start * bytes),
                          ir_offset_by(b, out, c->plan->out_start * bytes)};
    ir_loop units = ir_loop_begin(b, "unit", begin, end);
    copy_unit(c, start, units.index);
    ir_loop_end(b, &units);
    if (c->schedule->bypasses_cache) /* nothing weaker orders such stores */
        LLVMBuildFence(b->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
}

rj_entries rj_emit_copy(ir_builder *b, const rj_schedule *schedule, const char *name) {
    copier c = {.b = b,
                .plan = schedule->plan,
                .schedule = &schedule->copy,
                .panel = &schedule->copy.panel};
    rj_entries entries = {0};
    if (schedule->max_threads > 1) {
        ir_value run = ir_function_begin(b, name, "_units", "*inputs *outputs begin end");
        copy_units(&c, run, LLVMGetParam(run, 2), LLVMGetParam(run, 3));
        ir_function_end(b);
        entries.run_units = run;
    }
    ir_value whole = ir_function_begin(b, name, "", "*inputs *outputs");
    ir_value begin = ir_index(b, 0);
    ir_value end = ir_index(b, schedule->units);
    if (entries.run_units)
        ir_call(b, entries.run_units,
                (ir_value[]){LLVMGetParam(whole, 0), LLVMGetParam(whole, 1), begin, end});
    else
        copy_units(&c, whole, begin, end);
    ir_function_end(b);
    entries.function = whole;
    return entries;
}
