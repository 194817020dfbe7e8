/* A buffer gets a bitonic merge sort, since its loops are the same for any count. Rows of the top
 * key pad it to a power of two. They never move, so steps that have nothing else are left out.
 *
 * A step loads up to 8 rows, and does three levels of a merge on them. To merge two runs of 16:
 *
 *   first pass    4 rows: j, j + 8, 23 - j and 31 - j    two levels, as 32 is 4 times 8
 *   second pass   8 neighbouring rows                    the other three
 *
 * The first level of a merge pairs each row with its mirror image, so that all runs can rise. */
#include "jit/select/sort.h"

#include "jit/select/keys.h"
#include "shape/base/arith.h"
#include "shape/schedule/select/network.h"

enum { STEP_ROWS = 8 };

void rj_sort_values(ir_builder *b, ir_value *rows, int count, uint64_t ranks) {
    rj_network network;
    rj_network_make(count, ranks, &network);
    ir_value wires[RJ_MAX_WIRES];
    for (int i = 0; i < count; i++)
        wires[i] = rows[i];
    for (int i = 0; i < network.count; i++) {
        const rj_comparator c = network.comparators[i];
        if (c.uses_low && c.uses_high)
            rj_exchange(b, &wires[c.low], &wires[c.high]);
        else if (c.uses_low)
            wires[c.low] = ir_min(b, wires[c.low], wires[c.high]);
        else if (c.uses_high)
            wires[c.high] = ir_max(b, wires[c.low], wires[c.high]);
    }
    for (int rank = 0; rank < count; rank++)
        rows[rank] = wires[network.wire_of_rank[rank]];
}

static int row_bytes(const rj_select_emitter *e) {
    return e->schedule->lanes * rj_key_bytes(e);
}

ir_value rj_rows_begin(const rj_select_emitter *e) {
    ir_builder *b = e->b;
    const int64_t most = rj_ceil_pow2(rj_max(e->schedule->most_count, STEP_ROWS));
    ir_value rows = ir_stack_buffer(b, most * row_bytes(e), "rows");
    ir_value last = ir_max(b, ir_sub(b, e->nest.count, ir_index(b, 1)), ir_index(b, STEP_ROWS - 1));
    ir_value padded = LLVMBuildShl(b->builder, ir_index(b, 2), ir_floor_log2(b, last), "padded");
    ir_range pad = ir_for_begin(b, "pad", e->nest.count, padded, ir_index(b, 1));
    ir_store(b, ir_constant_bits(rj_key_type(e, e->schedule->lanes), rj_top_key(e)),
             rj_row_at(e, rows, pad.index));
    ir_for_end(b, &pad);
    return rows;
}

/* Its lengths are in bytes. */
typedef struct {
    const rj_select_emitter *emitter;
    ir_value rows;
    ir_value length; /* of the rows that are no padding */
    rj_lines ahead;
    ir_value fetched; /* a variable: the lines so far */
} sorter;

typedef struct {
    int count;
    ir_value addresses[STEP_ROWS];
    ir_value rows[STEP_ROWS];
} step;

static void prefetch_line(const sorter *s) {
    ir_builder *b = s->emitter->b;
    ir_value line =
        ir_min(b, ir_get(b, s->fetched), ir_sub(b, s->emitter->nest.count, ir_index(b, 1)));
    ir_prefetch(b, ir_offset(b, s->ahead.first, ir_mul(b, line, s->ahead.step), 1), 2);
    ir_set(b, s->fetched, ir_add(b, line, ir_index(b, 1)));
}

static void load_step(const sorter *s, step *of) {
    const rj_select_emitter *e = s->emitter;
    if (s->ahead.first && of->count == STEP_ROWS)
        prefetch_line(s);
    for (int i = 0; i < of->count; i++)
        of->rows[i] = ir_load(e->b, rj_key_type(e, e->schedule->lanes), of->addresses[i]);
}

static void store_step(const sorter *s, const step *of) {
    for (int i = 0; i < of->count; i++)
        ir_store(s->emitter->b, of->rows[i], of->addresses[i]);
}

static void sort_runs(const sorter *s) {
    ir_builder *b = s->emitter->b;
    const int bytes = row_bytes(s->emitter);
    ir_range run =
        ir_for_begin(b, "run", ir_index(b, 0), s->length, ir_index(b, STEP_ROWS * bytes));
    ir_value first = ir_offset(b, s->rows, run.index, 1);
    step rows = {.count = STEP_ROWS};
    for (int i = 0; i < STEP_ROWS; i++)
        rows.addresses[i] = ir_offset_by(b, first, i * bytes);
    load_step(s, &rows);
    rj_sort_values(b, rows.rows, STEP_ROWS, UINT64_MAX);
    store_step(s, &rows);
    ir_for_end(b, &run);
}

/* Steps of `count` rows that lie `distance` apart, whose first rows lie below `end`. */
static void merge_pass(const sorter *s, int count, bool mirrors, ir_value distance, ir_value end) {
    ir_builder *b = s->emitter->b;
    ir_value one_row = ir_index(b, row_bytes(s->emitter));
    ir_value others = ir_mul(b, distance, ir_index(b, count - 1)); /* the bits that a step varies */
    ir_value first = ir_variable(b, ir_index(b, 0), "first");
    ir_repeat pass = ir_repeat_begin(b, "merge");
    ir_value offset = ir_get(b, first);
    ir_value low = ir_offset(b, s->rows, offset, 1);
    ir_value high =
        mirrors ? ir_offset(b, s->rows, ir_xor(b, offset, ir_sub(b, distance, one_row)), 1) : low;
    step rows = {.count = count};
    for (int i = 0; i < count; i++)
        rows.addresses[i] = ir_offset(b, i < count / 2 ? low : high, distance, i);
    load_step(s, &rows);
    for (int span = count / 2; span > 0; span /= 2)
        for (int i = 0; i < count; i++)
            if (!(i & span))
                rj_exchange(b, &rows.rows[i],
                            &rows.rows[mirrors && span == count / 2 ? count - 1 - i : i + span]);
    store_step(s, &rows);
    ir_value next = ir_and(b, ir_add(b, offset, ir_add(b, others, one_row)), ir_not(b, others));
    ir_set(b, first, next);
    ir_repeat_end(b, pass, ir_less(b, next, end));
}

/* Merges the runs of length `half` in pairs. `distance` is a power of 8 rows, at most `half`. */
static void merge_runs(const sorter *s, ir_value half, ir_value distance) {
    ir_builder *b = s->emitter->b;
    ir_value size = ir_add(b, half, half);
    ir_value one = ir_index(b, 1);
    /* A last run with no partner is left as it is. */
    ir_value end = ir_and(b, ir_add(b, s->length, ir_sub(b, half, one)), ir_neg(b, size));
    for (int count = 2; count <= STEP_ROWS; count *= 2) {
        ir_branch fits =
            ir_if_begin(b, "mirror", ir_equal(b, size, ir_mul(b, distance, ir_index(b, count))));
        merge_pass(s, count, true, distance, end);
        ir_if_end(b, fits);
    }
    ir_value wider = ir_variable(b, distance, "distance");
    ir_repeat levels = ir_repeat_begin(b, "levels");
    ir_value closer = ir_div(b, ir_get(b, wider), ir_index(b, STEP_ROWS));
    merge_pass(s, STEP_ROWS, false, closer, ir_min(b, end, s->length));
    ir_set(b, wider, closer);
    ir_repeat_end(b, levels, ir_greater(b, closer, ir_index(b, row_bytes(s->emitter))));
}

void rj_sort_rows(const rj_select_emitter *e, ir_value rows, rj_lines ahead) {
    ir_builder *b = e->b;
    const sorter s = {e, rows, ir_mul(b, e->nest.count, ir_index(b, row_bytes(e))), ahead,
                      ir_variable(b, ir_index(b, 0), "fetched")};
    sort_runs(&s);
    ir_value run = ir_index(b, STEP_ROWS * row_bytes(e));
    ir_value half = ir_variable(b, run, "half");
    ir_value distance = ir_variable(b, run, "distance");
    ir_branch several = ir_if_begin(b, "runs", ir_less(b, run, s.length));
    ir_repeat merges = ir_repeat_begin(b, "merges");
    merge_runs(&s, ir_get(b, half), ir_get(b, distance));
    ir_value size = ir_add(b, ir_get(b, half), ir_get(b, half));
    ir_value wider = ir_mul(b, ir_get(b, distance), ir_index(b, STEP_ROWS));
    ir_set(b, half, size);
    ir_set(b, distance, ir_select(b, ir_equal(b, size, wider), wider, ir_get(b, distance)));
    ir_repeat_end(b, merges, ir_less(b, size, s.length));
    ir_if_end(b, several);
}
