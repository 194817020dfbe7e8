/* A run is taken in whole vectors, and its rest one element at a time. */
#include "jit/select/stage.h"

#include "jit/ir/record.h"
#include "jit/ir/vector.h"
#include "jit/select/loads.h"

static ir_value staging_begin(rj_select_emitter *e, const char *suffix, rj_staging *staging) {
    ir_value f = rj_select_begin(e, suffix, "*batch first count *keys pitch *censuses");
    *staging = (rj_staging){LLVMGetParam(f, 0), LLVMGetParam(f, 1), LLVMGetParam(f, 2),
                            LLVMGetParam(f, 3), LLVMGetParam(f, 4), LLVMGetParam(f, 5)};
    return f;
}

void rj_stage_keys(const rj_select_emitter *e, ir_value function, rj_staging s) {
    ir_call(e->b, function,
            (ir_value[]){s.batch, s.first, s.count, s.keys, s.pitch, s.censuses, e->call});
}

/* One group's share of the work. */
typedef struct {
    const rj_select_emitter *emitter;
    ir_value first_slice;
    rj_addresses in;
    ir_value lists[RJ_MAX_TILE];
} group;

static group group_of(const rj_select_emitter *e, const rj_staging *s, ir_value index) {
    ir_builder *b = e->b;
    group g = {e,
               ir_mul(b, index, ir_index(b, e->schedule->slices)),
               rj_batch_group(e, s->batch, index),
               {0}};
    for (int i = 0; i < e->schedule->slices; i++)
        g.lists[i] =
            rj_key_at(e, s->keys, ir_mul(b, ir_add(b, g.first_slice, ir_index(b, i)), s->pitch));
    return g;
}

/* `censuses` has variables for each slice, or is NULL. */
static void copy_keys(const group *g, rj_addresses from, ir_value to, int lanes,
                      const rj_census *censuses) {
    const rj_select_emitter *e = g->emitter;
    rj_sample samples[RJ_MAX_TILE];
    rj_load_tile(e, from, (rj_tile){&e->reduced, lanes, &e->kept, e->schedule->slices}, samples);
    for (int i = 0; i < e->schedule->slices; i++)
        ir_store(e->b, rj_keys_of(e, samples[i], censuses ? &censuses[i] : NULL),
                 rj_key_at(e, g->lists[i], to));
}

typedef struct {
    int lanes;
    rj_census of[RJ_MAX_TILE];
} counter;

static counter counter_begin(const rj_select_emitter *e, int lanes) {
    counter c = {.lanes = lanes};
    for (int i = 0; i < e->schedule->slices; i++)
        c.of[i] = rj_census_begin(e, lanes);
    return c;
}

static void counter_end(const group *g, const counter *c, ir_value censuses) {
    const rj_select_emitter *e = g->emitter;
    for (int i = 0; i < e->schedule->slices; i++)
        rj_census_add(e, censuses, ir_add(e->b, g->first_slice, ir_index(e->b, i)),
                      rj_census_get(e, c->of[i]));
}

/* A run's elements from `begin` to below `end`. Each goes to its index plus `shift`. */
static void copy_part(const group *g, rj_addresses run, ir_value begin, ir_value end,
                      ir_value shift, const counter *c) {
    const rj_select_emitter *e = g->emitter;
    ir_builder *b = e->b;
    ir_range step =
        ir_for_begin(b, c->lanes > 1 ? "step" : "rest", begin, end, ir_index(b, c->lanes));
    copy_keys(g, rj_step_along(e, run, &e->reduced, step.index), ir_add(b, step.index, shift),
              c->lanes, c->of);
    ir_for_end(b, &step);
}

static void stage_group(const group *g, const rj_staging *s) {
    const rj_select_emitter *e = g->emitter;
    ir_builder *b = e->b;
    const counter wide = counter_begin(e, e->schedule->lanes);
    const counter single = counter_begin(e, 1);
    ir_value extent = e->reduced.extent;
    ir_value last = ir_add(b, s->first, s->count);
    const bool is_one_run = e->schedule->reduced_loops <= 1;
    ir_loop each =
        ir_loop_begin(b, "run", is_one_run ? ir_index(b, 0) : ir_div(b, s->first, extent),
                      is_one_run ? ir_index(b, 1) : ir_ceil_div(b, last, extent));
    rj_addresses run = rj_locate_run(e, g->in, each.index);
    ir_value before = ir_mul(b, each.index, extent);
    ir_value shift = ir_sub(b, before, s->first);
    ir_value begin = ir_max(b, ir_neg(b, shift), ir_index(b, 0));
    ir_value end = ir_min(b, ir_sub(b, last, before), extent);
    ir_value rest = ir_sub(b, end, ir_rem(b, ir_sub(b, end, begin), ir_index(b, wide.lanes)));
    copy_part(g, run, begin, rest, shift, &wide);
    copy_part(g, run, rest, end, shift, &single);
    ir_loop_end(b, &each);
    counter_end(g, &wide, s->censuses);
    counter_end(g, &single, s->censuses);
}

ir_value rj_emit_stage(rj_select_emitter *e) {
    ir_builder *b = e->b;
    rj_staging s;
    ir_value function = staging_begin(e, ".stage", &s);
    ir_loop each = ir_loop_begin(b, "group", ir_index(b, 0), rj_batch_groups(e, s.batch));
    const group g = group_of(e, &s, each.index);
    stage_group(&g, &s);
    ir_loop_end(b, &each);
    ir_function_end(b);
    return function;
}

/* Probes */

static ir_value scramble(ir_builder *b, ir_value number) {
    ir_value odd = ir_index(b, (int64_t)UINT64_C(0x9e3779b97f4a7c15));
    ir_value product = ir_mul(b, number, odd);
    return ir_mul(b, ir_xor(b, product, ir_shift_right(b, product, 32, false)), odd);
}

/* Takes the draw as a fraction of 1. Times an extent, its whole part is an index, and the rest is
 * the fraction for the next loop. */
static rj_addresses locate_draw(const rj_select_emitter *e, rj_addresses in, ir_value draw) {
    ir_builder *b = e->b;
    for (int i = 0; i < e->plan->loop_count; i++) {
        if (!rj_is_reduced(&e->plan->loops[i]))
            continue;
        const rj_loop_values *loop = &e->nest.loops[i];
        ir_value product =
            ir_mul(b, ir_resize(b, draw, 128, false), ir_resize(b, loop->extent, 128, false));
        ir_value wide_index =
            LLVMBuildLShr(b->builder, product, LLVMConstInt(LLVMTypeOf(product), 64, false), "");
        in = rj_step_along(e, in, loop, ir_resize(b, wide_index, 64, false));
        draw = ir_resize(b, product, 64, false);
    }
    return in;
}

ir_value rj_emit_probe(rj_select_emitter *e) {
    ir_builder *b = e->b;
    rj_staging s;
    ir_value function = staging_begin(e, ".probe", &s);
    ir_loop each = ir_loop_begin(b, "group", ir_index(b, 0), rj_batch_groups(e, s.batch));
    const group g = group_of(e, &s, each.index);
    ir_loop probe = ir_loop_begin(b, "probe", ir_index(b, 0), s.count);
    ir_value draw = scramble(b, ir_add(b, s.first, probe.index));
    copy_keys(&g, locate_draw(e, g.in, draw), probe.index, 1, NULL);
    ir_loop_end(b, &probe);
    ir_loop_end(b, &each);
    ir_function_end(b);
    return function;
}

void rj_prefetch_with(const rj_select_emitter *e, ir_value data, ir_value scans,
                      rj_key_list *list) {
    ir_builder *b = e->b;
    const bool has_columns = e->schedule->batch_groups > 1;
    const int elements = has_columns ? 1 : RJ_LINE_BYTES / rj_key_bytes(e);
    ir_value step = ir_mul(b, e->reduced.in,
                           ir_index(b, elements * rj_stride_bytes(e->recipe, RJ_OPERAND_DATA)));
    list->ahead = ir_variable(b, data, "ahead");
    list->ahead_step = has_columns ? step : ir_ceil_div(b, step, scans);
}
