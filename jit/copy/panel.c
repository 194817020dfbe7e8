/* Loads, transposes and stores the vectors of a panel, and prefetches for the next unit. */
#include "jit/copy/panel.h"

#include "jit/ir/flow.h"
#include "jit/ir/vector.h"
#include "shape/base/arith.h"

#include <stdlib.h>
#include <string.h>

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

void rj_load_panel(rj_copy_emitter *c, ir_value in) {
    const rj_copy_panel *panel = &c->nest->panel;
    ir_type lane = ir_int_type(c->b, 8 * panel->element_bytes);
    const bool reads_input = c->schedule != NULL; /* a stage may read a buffer that changes */
    prefetched lines = {.base = lead_by(c->b, in, c->lead.in)};
    for (int i = 0; i < panel->store_count; i++) {
        const rj_gather gather = rj_copy_panel_gather(panel, c->plan, i);
        for (int j = 0; j < gather.width; j++)
            prefetch_once(c->b, &lines, gather.offsets[j] * panel->element_bytes);
        const int same = panel->stores[i].vector;
        c->vectors[i] = same < i
                            ? c->vectors[same]
                            : ir_load_windows(c->b, lane, &in, &c->nest->loads[i], reads_input);
    }
    if (panel->transposes)
        transpose(c->b, c->vectors, panel->store_count);
}

static void store_vectors(const rj_copy_emitter *c, ir_value out, bool bypasses_cache) {
    const rj_copy_panel *panel = &c->nest->panel;
    prefetched lines = {.base = lead_by(c->b, out, c->lead.out)};
    for (int i = 0; i < panel->store_count; i++) {
        const int64_t offset = panel->stores[i].out * panel->element_bytes;
        prefetch_once(c->b, &lines, offset);
        ir_value store = ir_store(c->b, c->vectors[i], ir_offset_by(c->b, out, offset));
        if (bypasses_cache)
            ir_bypass_cache(c->b, store, c->b->tuning->vector_bytes);
    }
}

/* A panel that was moved back into its block may be unaligned, and so cannot bypass the cache. */
static void store_past_cache(const rj_copy_emitter *c, ir_value out) {
    ir_builder *b = c->b;
    ir_value excess = ir_and(b, ir_address_bits(b, out), ir_index(b, b->tuning->vector_bytes - 1));
    ir_value aligned = ir_equal(b, excess, ir_index(b, 0));
    ir_branch branch = ir_if_begin(b, "aligned", aligned);
    store_vectors(c, out, true);
    ir_if_end(b, branch);
    branch = ir_if_begin(b, "edge", ir_not(b, aligned));
    store_vectors(c, out, false);
    ir_if_end(b, branch);
}

void rj_store_panel(const rj_copy_emitter *c, ir_value out) {
    if (c->nest->bypasses_cache)
        store_past_cache(c, out);
    else
        store_vectors(c, out, false);
}
