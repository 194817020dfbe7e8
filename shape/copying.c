#include "shape/copying.h"

#include "shape/arith.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* Of output. Long enough for the hardware to prefetch, and its source stays in L2. */
    UNIT_BYTES = 64 << 10,
    /* A unit reads this much in a row where the source allows, so that it uses up its lines. */
    SOURCE_RUN_BYTES = 4 * RJ_LINE_BYTES,
    /* Skewing adds a tile to a sweep, which so many must make up for. */
    MIN_SKEWED_TILES = 8
};

/* Blocks */

static int64_t unit_elements(const rj_plan *plan, const rj_copying *copying) {
    int64_t elements = 1;
    for (int i = 0; i < plan->loop_count; i++)
        elements *= copying->cuts[i].block;
    return elements;
}

/* Lengthens a loop's blocks to about `wanted` steps, as far as the unit has room. */
static void grow(const rj_plan *plan, rj_copying *copying, int loop, int64_t wanted) {
    rj_copy_cut *cut = &copying->cuts[loop];
    const int64_t extent = plan->loops[loop].extent;
    const int64_t tile = copying->tile.extents[loop];
    const int64_t step_bytes =
        unit_elements(plan, copying) / cut->block * copying->tile.element_bytes;
    const int64_t most = rj_min(wanted, UNIT_BYTES / step_bytes);
    if (most <= cut->block)
        return;
    const int64_t even = rj_ceil_div(extent, rj_ceil_div(extent, most));
    cut->block = rj_ceil_div(even, tile) * tile;
}

static void cut_loops(const rj_plan *plan, rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    for (int i = 0; i < plan->loop_count; i++)
        copying->cuts[i].block = tile->extents[i];
    for (int i = 0; i < plan->loop_count; i++)
        if (plan->loops[i].in != 0)
            grow(plan, copying, i,
                 SOURCE_RUN_BYTES / tile->element_bytes / llabs(plan->loops[i].in));
    for (int i = 0; i < plan->loop_count; i++)
        grow(plan, copying, i, plan->loops[i].extent);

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

/* Within a unit, the stores go in the order of the output. */
static void order_sweeps(const rj_plan *plan, rj_copying *copying) {
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_copy_cut *cut = &copying->cuts[i];
        if (rj_max(cut->block, rj_copy_last_block(&plan->loops[i], cut)) ==
            copying->tile.extents[i])
            continue;
        if (copying->hoisted == copying->sweep_count && plan->loops[i].in == 0)
            copying->hoisted++;
        copying->sweeps[copying->sweep_count++] = i;
    }
}

/* A store that straddles two lines costs as much as two. */
static rj_copy_skew choose_skew(const rj_plan *plan, const rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    if (copying->sweep_count == 0)
        return (rj_copy_skew){0};
    const int loop = copying->sweeps[0];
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
    return (rj_copy_skew){period, even * tile->element_bytes, inverse};
}

static double estimate_cycles(const rj_plan *plan, const rj_tuning *tuning,
                              const rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    const double cost = tile->store_cost + (copying->hoisted ? 0 : tile->load_cost);
    return (double)plan->outputs * fmax(cost / tile->elements / tuning->ops_per_cycle,
                                        (double)tile->element_bytes / RJ_BYTES_PER_CYCLE);
}

void rj_copying_make(const rj_plan *plan, const rj_tuning *tuning, rj_copying *copying) {
    *copying = (rj_copying){.tile = rj_copy_tile_choose(plan, tuning)};
    cut_loops(plan, copying);
    order_digits(plan, copying);
    order_sweeps(plan, copying);
    copying->skew = choose_skew(plan, copying);
    copying->cycles = estimate_cycles(plan, tuning, copying);
}

void rj_copying_print(const rj_copying *copying, FILE *out) {
    const rj_copy_tile *tile = &copying->tile;
    fprintf(out, "%-10selements %d, stores %d, lanes %d%s\n", "tile", tile->elements,
            tile->store_count, tile->width, tile->transposes ? ", transposed" : "");
    for (int i = 0; i < copying->sweep_count; i++) {
        const int loop = copying->sweeps[i];
        fprintf(out, "%-10sloop %d: %" PRId64 " steps, %d at a time%s%s\n", "sweep", loop,
                copying->cuts[loop].block, tile->extents[loop],
                i < copying->hoisted ? ", from registers" : "",
                i == 0 && copying->skew.period ? ", aligned at run time" : "");
    }
    for (int i = 0; i < copying->digit_count; i++)
        fprintf(out, "%-10sloop %d: %" PRId64 "\n", "blocks", copying->digits[i],
                copying->cuts[copying->digits[i]].blocks);
}
