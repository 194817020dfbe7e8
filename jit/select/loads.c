/* Each operand is loaded along the loop in which its elements are neighbours, if there is one. */
#include "jit/select/loads.h"

#include "jit/ir/vector.h"
#include "jit/reduce/operands.h"
#include "shape/base/arith.h"

typedef struct {
    const rj_select_emitter *emitter;
    rj_operand operand;
    ir_value along; /* strides */
    ir_value across;
} source;

static ir_value step(const source *from, ir_value address, ir_value stride, int steps) {
    ir_builder *b = from->emitter->b;
    return ir_stride(b, address, ir_index(b, steps), stride,
                     rj_stride_bytes(from->emitter->recipe, from->operand));
}

/* Pieces of `length` neighbours, each `apart` strides along from the one before. */
static ir_value load_pieces(const source *from, ir_value first, int lanes, int length, int apart) {
    const rj_select_emitter *e = from->emitter;
    const bool is_known = LLVMIsConstant(from->along);
    const int64_t distance = is_known ? apart * LLVMConstIntGetSExtValue(from->along) : 0;
    const int64_t last = (lanes / length - 1) * distance;
    rj_gather gather = {.width = lanes,
                        .element_bytes = rj_element_bytes(e->recipe, from->operand),
                        .low = rj_min(last, 0),
                        .high = rj_max(last, 0) + length - 1,
                        .counts_bytes = e->recipe->storage[from->operand].is_packed};
    ir_value rows[RJ_MAX_WIDTH] = {first};
    for (int lane = 0; lane < lanes; lane++) {
        const int piece = lane / length;
        gather.offsets[lane] = piece * distance + lane % length;
        gather.rows[lane] = (uint8_t)(is_known ? 0 : piece);
        if (!is_known && !rows[piece])
            rows[piece] = step(from, rows[piece - 1], from->along, apart);
    }
    const rj_windows windows = rj_choose_windows(&gather, e->b->tuning);
    return rj_load_elements(e->b, e->recipe, from->operand, rows, &windows);
}

/* Transposes each square of `count` neighbouring lanes by `count` vectors. Every round interleaves
 * the first half of the vectors with the second. */
static void transpose_squares(ir_builder *b, ir_value *vectors, int count) {
    const int lanes = ir_width(vectors[0]);
    for (int round = 1; round < count; round *= 2) {
        ir_value mixed[RJ_MAX_TILE];
        for (int v = 0; v < count; v++) {
            int picks[RJ_MAX_WIDTH];
            for (int lane = 0; lane < lanes; lane++)
                picks[lane] =
                    lane % 2 * lanes + lane / count * count + v % 2 * count / 2 + lane % count / 2;
            mixed[v] =
                ir_pick(b, (ir_value[]){vectors[v / 2], vectors[(v + count) / 2]}, picks, lanes);
        }
        for (int v = 0; v < count; v++)
            vectors[v] = mixed[v];
    }
}

static void load_operand(const rj_select_emitter *e, rj_operand operand, ir_value first,
                         rj_tile tile, ir_value *vectors) {
    const source from = {e, operand, rj_stride_value(tile.along, operand),
                         rj_stride_value(tile.across, operand)};
    ir_value one = ir_index(e->b, 1);
    const bool transposes = from.across == one && from.along != one && !LLVMIsNull(from.along) &&
                            tile.vectors <= tile.lanes && !e->recipe->storage[operand].is_packed;
    const int length = transposes ? tile.vectors : 1;
    for (int v = 0; v < tile.vectors; v++) {
        vectors[v] = load_pieces(&from, first, tile.lanes, length, length);
        first = step(&from, first, transposes ? from.along : from.across, 1);
    }
    if (transposes)
        transpose_squares(e->b, vectors, tile.vectors);
}

void rj_load_tile(const rj_select_emitter *e, rj_addresses first, rj_tile tile,
                  rj_sample *samples) {
    ir_builder *b = e->b;
    ir_value loaded[RJ_MAX_TILE];
    load_operand(e, RJ_OPERAND_DATA, first.of[RJ_OPERAND_DATA], tile, loaded);
    for (int v = 0; v < tile.vectors; v++)
        samples[v] = (rj_sample){.elements = ir_named(loaded[v], "x")};
    RJ_EACH_MASK(mask, e->recipe) {
        load_operand(e, mask, first.of[mask], tile, loaded);
        for (int v = 0; v < tile.vectors; v++) {
            ir_value masked = ir_not(b, rj_lets_through(b, mask, loaded[v]));
            samples[v].masked = samples[v].masked ? ir_or(b, samples[v].masked, masked) : masked;
        }
    }
}
