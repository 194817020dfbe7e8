#include "shape/copying.h"

#include "shape/arith.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* Of output: long enough for the hardware to prefetch, and to hide the unit's own cost. */
    UNIT_BYTES = 64 << 10,
    /* Spreads the cost of filling a buffer, and two such units still fit the smallest L2. */
    STAGED_UNIT_BYTES = 2 * UNIT_BYTES,
    /* Of output. While it stays in L3 a prefetch costs a tenth; beyond, it can halve the time. */
    PREFETCHED_BYTES = 16 << 20,
    /* A staged tile's runs are too short for the hardware to follow, so it gains sooner. */
    STAGED_PREFETCHED_BYTES = 4 << 20,
    /* Of a source that is repeated: it stays in L1 while the output of a repeat passes through. */
    STRIP_BYTES = 8 << 10,
    /* A unit reads this much in a row where the source allows, so that it uses up its lines. */
    SOURCE_RUN_BYTES = 4 * RJ_LINE_BYTES,
    /* Skewing adds a tile to a sweep, which so many must make up for. */
    MIN_SKEWED_TILES = 8,
    /* Spreads the cost of a tile's loads, and each repeat is one more stream of stores. */
    SHARED_REPEATS = 4,
    /* An output beyond the last cache is gone before anyone reads it, so fetching its lines only
     * takes bandwidth. */
    STREAMED_BYTES = 32 << 20
};

/* The loop that repeats a tile from its registers, where loading it takes longer than storing it;
 * or else -1. */
static int sharing_loop(const rj_plan *plan, const rj_copy_tile *tile) {
    if (tile->load_cost <= tile->store_cost)
        return -1;
    for (int i = 0; i < plan->loop_count; i++)
        if (plan->loops[i].in == 0 && plan->loops[i].extent > tile->extents[i])
            return i;
    return -1;
}

/* Blocks */

static int64_t unit_elements(const rj_plan *plan, const rj_copying *copying) {
    int64_t elements = 1;
    for (int i = 0; i < plan->loop_count; i++)
        elements *= copying->cuts[i].block;
    return elements;
}

/* Lengthens a loop's blocks to about `wanted` steps, as far as the unit has room. */
static void grow(const rj_plan *plan, rj_copying *copying, int loop, int64_t wanted,
                 int64_t unit_bytes) {
    rj_copy_cut *cut = &copying->cuts[loop];
    const int64_t extent = plan->loops[loop].extent;
    const int64_t tile = copying->tile.extents[loop];
    const int64_t step_bytes =
        unit_elements(plan, copying) / cut->block * copying->tile.element_bytes;
    const int64_t most = rj_min(wanted, unit_bytes / step_bytes);
    if (most <= cut->block)
        return;
    const int64_t even = rj_ceil_div(extent, rj_ceil_div(extent, most));
    cut->block = rj_ceil_div(even, tile) * tile;
}

static bool is_beyond_cache(const rj_plan *plan, const rj_copy_tile *tile) {
    return plan->outputs * tile->element_bytes >= STREAMED_BYTES;
}

/* How much of a loop a unit should take. Strips gain nothing where memory sets the pace, or where
 * the tile must be transposed again. */
static int64_t wanted_block(const rj_plan *plan, const rj_copying *copying, int loop) {
    const rj_copy_tile *tile = &copying->tile;
    bool repeated = false;
    int64_t step_bytes = tile->element_bytes;
    for (int i = 0; i < plan->loop_count; i++) {
        repeated |= i > loop && plan->loops[i].in == 0;
        if (i != loop && plan->loops[i].in != 0)
            step_bytes *= copying->cuts[i].block;
    }
    if (!repeated || plan->loops[loop].in == 0 || tile->transposes || is_beyond_cache(plan, tile))
        return plan->loops[loop].extent;
    return STRIP_BYTES / step_bytes;
}

static void cut_loops(const rj_plan *plan, rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    for (int i = 0; i < plan->loop_count; i++)
        copying->cuts[i].block = tile->extents[i];
    const int sharing = sharing_loop(plan, tile);
    if (sharing >= 0)
        grow(plan, copying, sharing, SHARED_REPEATS, UNIT_BYTES);
    for (int i = 0; tile->is_staged && i < plan->loop_count; i++)
        if (plan->loops[i].in == 0)
            grow(plan, copying, i, plan->loops[i].extent, STAGED_UNIT_BYTES);
    for (int i = 0; i < plan->loop_count; i++)
        if (plan->loops[i].in != 0)
            grow(plan, copying, i,
                 SOURCE_RUN_BYTES / tile->element_bytes / llabs(plan->loops[i].in), UNIT_BYTES);
    for (int i = 0; i < plan->loop_count; i++)
        grow(plan, copying, i, wanted_block(plan, copying, i), UNIT_BYTES);

    copying->units = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        rj_copy_cut *cut = &copying->cuts[i];
        cut->blocks = (plan->loops[i].extent - tile->extents[i]) / cut->block + 1;
        if (cut->blocks == 1)
            cut->block = plan->loops[i].extent;
        copying->units *= cut->blocks;
    }
}

/* Order */

/* Units that read the same source follow one another, while it is in the cache. */
static void order_digits(const rj_plan *plan, rj_copying *copying) {
    for (int moves = 0; moves < 2; moves++)
        for (int i = 0; i < plan->loop_count; i++)
            if (copying->cuts[i].blocks > 1 && (plan->loops[i].in != 0) == moves)
                copying->digits[copying->digit_count++] = i;
}

static void move_innermost(rj_copying *copying, int loop) {
    for (int i = copying->sweep_count - 1; i > 0; i--)
        if (copying->sweeps[i] == loop) {
            copying->sweeps[i] = copying->sweeps[i - 1];
            copying->sweeps[i - 1] = loop;
        }
}

/* Stores go in the order of the output, unless the loads gain by another. A transposing tile reads
 * parts of many lines, which may all fall into one set of the cache, so it finishes them first. */
static void order_sweeps(const rj_plan *plan, rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_copy_cut *cut = &copying->cuts[i];
        if (rj_max(cut->block, rj_copy_last_block(&plan->loops[i], cut)) > tile->extents[i])
            copying->sweeps[copying->sweep_count++] = i;
        if (tile->transposes && tile->extents[i] > 1)
            move_innermost(copying, i);
    }
    for (int i = plan->loop_count - 1; tile->is_staged && i >= 0; i--)
        if (plan->loops[i].in == 0)
            move_innermost(copying, i);
    move_innermost(copying, sharing_loop(plan, tile));
    while (copying->hoisted < copying->sweep_count &&
           plan->loops[copying->sweeps[copying->hoisted]].in == 0)
        copying->hoisted++;
}

/* Alignment */

/* A store that straddles two lines costs as much as two. */
static rj_copy_skew choose_skew(const rj_plan *plan, const rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    int loop = 0;
    while (loop < plan->loop_count && plan->loops[loop].extent == tile->extents[loop])
        loop++;
    if (loop == plan->loop_count || tile->is_staged)
        return (rj_copy_skew){0};
    const int64_t out = plan->loops[loop].out;
    const int64_t even = out & -out;
    const int64_t period = tile->width / even;
    bool pays = period > 1 && tile->extents[loop] % period == 0 &&
                copying->cuts[loop].block >= MIN_SKEWED_TILES * tile->extents[loop];
    for (int i = 0; i < tile->store_count; i++)
        pays &= tile->stores[i].out % tile->width == 0;
    if (!pays)
        return (rj_copy_skew){0};
    int64_t inverse = 1;
    while (out / even % period * inverse % period != 1)
        inverse += 2;
    return (rj_copy_skew){loop, period, even * tile->element_bytes, inverse};
}

/* Streaming stores must be aligned, and fill their lines one after another. */
static bool should_stream(const rj_plan *plan, const rj_tuning *tuning, const rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    const int loop = copying->skew.loop;
    return tuning->arch == RJ_ARCH_X86 && is_beyond_cache(plan, tile) &&
           copying->skew.period * tile->element_bytes == tuning->vector_bytes &&
           copying->sweeps[0] == loop &&
           plan->loops[loop].out * tile->extents[loop] == tile->elements &&
           copying->cuts[loop].block * plan->loops[loop].out * tile->element_bytes >=
               UNIT_BYTES / 4;
}

static void choose_prefetches(const rj_plan *plan, rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    int64_t source_bytes = tile->element_bytes;
    for (int i = 0; i < plan->loop_count; i++)
        source_bytes *= plan->loops[i].in ? plan->loops[i].extent : 1;
    const bool pays = plan->outputs * tile->element_bytes >=
                      (tile->is_staged ? STAGED_PREFETCHED_BYTES : PREFETCHED_BYTES);
    copying->prefetches_output = pays && !copying->streams;
    copying->prefetches_source = copying->prefetches_output && source_bytes > RJ_CACHED_BYTES;
}

static double estimate_cycles(const rj_plan *plan, const rj_tuning *tuning,
                              const rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    const double cost = tile->store_cost + (copying->hoisted ? 0 : tile->load_cost);
    return (double)plan->outputs * fmax(cost / tile->elements / tuning->ops_per_cycle,
                                        (double)tile->element_bytes / RJ_BYTES_PER_CYCLE);
}

void rj_copying_make_stage(const rj_plan *plan, const rj_tuning *tuning, rj_copying *copying) {
    *copying = (rj_copying){.tile = rj_copy_tile_choose(plan, tuning), .units = 1};
    for (int i = 0; i < plan->loop_count; i++)
        copying->cuts[i] = (rj_copy_cut){plan->loops[i].extent, 1};
    order_sweeps(plan, copying);
    copying->skew = choose_skew(plan, copying);
    copying->cycles = estimate_cycles(plan, tuning, copying);
}

void rj_copying_make(const rj_plan *plan, const rj_tuning *tuning, rj_copying *copying) {
    const rj_copy_tile direct = rj_copy_tile_choose(plan, tuning);
    *copying = (rj_copying){.tile = rj_copy_stage_tile(plan, tuning, &direct)};
    cut_loops(plan, copying);
    order_digits(plan, copying);
    order_sweeps(plan, copying);
    copying->skew = choose_skew(plan, copying);
    copying->streams = should_stream(plan, tuning, copying);
    choose_prefetches(plan, copying);
    copying->cycles = estimate_cycles(plan, tuning, copying);
}

void rj_copying_print(const rj_copying *copying, FILE *out) {
    const rj_copy_tile *tile = &copying->tile;
    if (tile->is_staged)
        fprintf(out, "%-10selements %d, staged in %d bytes%s\n", "tile", tile->elements,
                tile->staging.buffer_bytes, tile->staging.fetches ? ", fetched first" : "");
    else
        fprintf(out, "%-10selements %d, stores %d, lanes %d%s%s\n", "tile", tile->elements,
                tile->store_count, tile->width, tile->transposes ? ", transposed" : "",
                copying->streams ? ", streamed" : "");
    if (copying->prefetches_output)
        fprintf(out, "%-10sthe next unit's %s\n", "prefetch",
                copying->prefetches_source ? "source and output" : "output");
    const char *held = tile->is_staged ? ", from the buffer" : ", from registers";
    for (int i = 0; i < copying->sweep_count; i++) {
        const int loop = copying->sweeps[i];
        fprintf(out, "%-10sloop %d: %" PRId64 " steps, %d at a time%s%s\n", "sweep", loop,
                copying->cuts[loop].block, tile->extents[loop], i < copying->hoisted ? held : "",
                copying->skew.period && loop == copying->skew.loop ? ", aligned at run time" : "");
    }
    for (int i = 0; i < copying->digit_count; i++)
        fprintf(out, "%-10sloop %d: %" PRId64 "\n", "blocks", copying->digits[i],
                copying->cuts[copying->digits[i]].blocks);
}
