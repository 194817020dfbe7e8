/* Spells each constant pattern of lanes as shuffles that LLVM turns into good code. */
#include "jit/ir/vector.h"

#include "shape/base/arith.h"

#include <stdio.h>

enum { ANY_LANE = -1 };

static ir_value plain_shuffle(ir_builder *b, ir_value x, ir_value y, const int *picks, int width) {
    ir_type i32 = ir_int_type(b, 32);
    ir_value mask[RJ_MAX_WIDTH];
    bool in_place = width == ir_width(x);
    for (int i = 0; i < width; i++) {
        mask[i] = picks[i] == ANY_LANE ? LLVMGetPoison(i32) : ir_constant_bits(i32, picks[i]);
        in_place &= picks[i] == i || picks[i] == ANY_LANE;
    }
    if (in_place)
        return x;
    return LLVMBuildShuffleVector(b->builder, x, y ? y : LLVMGetPoison(LLVMTypeOf(x)),
                                  LLVMConstVector(mask, (unsigned)width), "");
}

/* Lengthens or cuts a vector. */
static ir_value with_width(ir_builder *b, ir_value x, int width) {
    int picks[RJ_MAX_WIDTH];
    for (int i = 0; i < width; i++)
        picks[i] = i < ir_width(x) ? i : ANY_LANE;
    return plain_shuffle(b, x, NULL, picks, width);
}

/* LLVM takes a shuffle that also shortens apart into scalars, unless it is a plain extract. */
static ir_value shuffle(ir_builder *b, ir_value x, ir_value y, const int *picks, int width) {
    bool extracts = picks[0] % width == 0;
    for (int i = 1; i < width; i++)
        extracts &= picks[i] == picks[0] + i;
    if (width >= ir_width(x) || extracts)
        return plain_shuffle(b, x, y, picks, width);
    int padded[RJ_MAX_WIDTH];
    for (int i = 0; i < ir_width(x); i++)
        padded[i] = i < width ? picks[i] : ANY_LANE;
    return with_width(b, plain_shuffle(b, x, y, padded, ir_width(x)), width);
}

ir_value ir_splat(ir_builder *b, ir_value scalar, int width) {
    static const int zeros[RJ_MAX_WIDTH];
    ir_value empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), (unsigned)width));
    ir_value first = LLVMBuildInsertElement(b->builder, empty, scalar, ir_index(b, 0), "");
    return shuffle(b, first, NULL, zeros, width);
}

ir_value ir_spread(ir_builder *b, ir_value value, ir_value model) {
    return ir_is_vector(model) && !ir_is_vector(value) ? ir_splat(b, value, ir_width(model))
                                                       : value;
}

ir_value ir_lane(ir_builder *b, ir_value vector, int lane) {
    return LLVMBuildExtractElement(b->builder, vector, ir_index(b, lane), "");
}

ir_value ir_with_lane(ir_builder *b, ir_value vector, int lane, ir_value scalar) {
    return LLVMBuildInsertElement(b->builder, vector, scalar, ir_index(b, lane), "");
}

ir_value ir_constant_lanes(ir_builder *b, int bits, const int64_t *values, int width) {
    ir_value lanes[RJ_MAX_WIDTH];
    for (int i = 0; i < width; i++)
        lanes[i] = ir_constant_bits(ir_int_type(b, bits), values[i]);
    return LLVMConstVector(lanes, (unsigned)width);
}

ir_value ir_any(ir_builder *b, ir_value mask) {
    ir_value bits = LLVMBuildBitCast(b->builder, mask, ir_int_type(b, ir_width(mask)), "");
    return LLVMBuildIsNotNull(b->builder, bits, "");
}

/* LLVM would find the instruction by itself, but is slow to compile long chains of xors. */
ir_value ir_xor_of_three(ir_builder *b, ir_value x, ir_value y, ir_value z) {
    enum { ODD_PARITY = 0x96 };
    const int bits = ir_width(x) * ir_bits(x);
    if (!b->tuning->has_masks || b->lacks_instructions || bits < 128)
        return ir_xor(b, ir_xor(b, x, y), z);
    ir_type words = LLVMVectorType(ir_int_type(b, 32), (unsigned)bits / 32);
    ir_value arguments[] = {x, y, z, ir_constant_bits(ir_int_type(b, 32), ODD_PARITY)};
    for (int i = 0; i < 3; i++)
        arguments[i] = LLVMBuildBitCast(b->builder, arguments[i], words, "");
    char name[48];
    (void)snprintf(name, sizeof name, "llvm.x86.avx512.pternlog.d.%d", bits);
    return LLVMBuildBitCast(b->builder, ir_intrinsic(b, name, arguments, 4), LLVMTypeOf(x), "");
}

/* A mask register steers the addition. Any other mask is -1 where it is set. */
ir_value ir_count_lanes(ir_builder *b, ir_value counts, ir_value mask) {
    if (b->tuning->has_masks)
        return ir_select(b, mask, ir_add(b, counts, ir_opaque(b, ir_like(counts, 1))), counts);
    return ir_sub(b, counts, ir_resize(b, mask, ir_bits(counts), true));
}

ir_value ir_fold_lanes(ir_builder *b, const char *how, ir_value vector) {
    char name[32];
    (void)snprintf(name, sizeof name, "llvm.vector.reduce.%s", how);
    return ir_intrinsic(b, name, &vector, 1);
}

/* Picks from the sources listed in `used`. Those on each side of the middle are gathered apart, in
 * their final lanes, so that joining them is a blend. */
static ir_value pick_among(ir_builder *b, const ir_value *sources, const int *used, int count,
                           const int *picks, int width) {
    const int length = ir_width(sources[used[0]]);
    int mask[RJ_MAX_WIDTH];
    if (count <= 2) {
        for (int i = 0; i < width; i++) {
            const int source = picks[i] / length;
            mask[i] = source == used[0]           ? picks[i] % length
                      : source == used[count - 1] ? length + picks[i] % length
                                                  : ANY_LANE;
        }
        return shuffle(b, sources[used[0]], count == 2 ? sources[used[1]] : NULL, mask, width);
    }
    const int left = (int)rj_floor_pow2(count - 1);
    ir_value low = pick_among(b, sources, used, left, picks, width);
    ir_value high = pick_among(b, sources, used + left, count - left, picks, width);
    for (int i = 0; i < width; i++) {
        const int source = picks[i] / length;
        mask[i] = source < used[0] || source > used[count - 1] ? ANY_LANE
                  : source < used[left]                        ? i
                                                               : width + i;
    }
    return shuffle(b, low, high, mask, width);
}

ir_value ir_pick(ir_builder *b, const ir_value *sources, const int *picks, int width) {
    const int length = ir_width(sources[0]);
    int used[RJ_MAX_WIDTH] = {0};
    int count = 0;
    for (int above = -1;; above = used[count++]) {
        int next = INT32_MAX;
        for (int i = 0; i < width; i++)
            if (picks[i] / length > above && picks[i] / length < next)
                next = picks[i] / length;
        if (next == INT32_MAX)
            return pick_among(b, sources, used, count, picks, width);
        used[count] = next;
    }
}

ir_value ir_multiply_pairs(ir_builder *b, ir_value x, bool is_signed) {
    const int bits = ir_bits(x);
    ir_type wide = LLVMVectorType(ir_int_type(b, 2 * bits), (unsigned)ir_width(x) / 2);
    ir_value pairs = LLVMBuildBitCast(b->builder, x, wide, "pairs");
    ir_value low = ir_shift_right(b, ir_shift_left(b, pairs, bits), bits, is_signed);
    return ir_mul(b, low, ir_shift_right(b, pairs, bits, is_signed));
}

/* LLVM knows this very pattern as x86's pmaddwd. */
ir_value ir_dot_pairs(ir_builder *b, ir_value x, ir_value y) {
    ir_value products = ir_mul(b, ir_resize(b, x, 32, true), ir_resize(b, y, 32, true));
    ir_value sides[2];
    for (int side = 0; side < 2; side++) {
        int picks[RJ_MAX_WIDTH];
        for (int i = 0; i < ir_width(x) / 2; i++)
            picks[i] = 2 * i + side;
        sides[side] = plain_shuffle(b, products, NULL, picks, ir_width(x) / 2);
    }
    return ir_add(b, sides[0], sides[1]);
}

/* Lays `count` vectors end to end, in a vector of a power of two of them. */
static ir_value join(ir_builder *b, const ir_value *parts, int count) {
    if (count == 1)
        return parts[0];
    const int left = (int)rj_floor_pow2(count - 1);
    ir_value low = join(b, parts, left);
    ir_value high = with_width(b, join(b, parts + left, count - left), ir_width(low));
    int picks[RJ_MAX_WIDTH];
    for (int i = 0; i < 2 * ir_width(low); i++)
        picks[i] = i;
    return shuffle(b, low, high, picks, 2 * ir_width(low));
}

static void mark_invariant(ir_builder *b, ir_value load) {
    static const char kind[] = "invariant.load";
    LLVMSetMetadata(load, LLVMGetMDKindIDInContext(b->context, kind, sizeof kind - 1),
                    LLVMMetadataAsValue(b->context, LLVMMDNodeInContext2(b->context, NULL, 0)));
}

/* Loads `count` windows, from `first` on, into one vector. A small window loads as one scalar,
 * straight into its place. */
static ir_value load_register(ir_builder *b, ir_type lane, const ir_value *rows,
                              const rj_windows *windows, int first, int count, bool is_input) {
    const int bytes = ir_bits(LLVMGetPoison(lane)) / 8;
    const int length = windows->length;
    const bool small = length * bytes <= 8 && count > 1;
    ir_type window = !small        ? LLVMVectorType(lane, (unsigned)length)
                     : length == 1 ? lane
                                   : ir_int_type(b, 8 * length * bytes);
    ir_value parts[RJ_MAX_WIDTH];
    for (int i = 0; i < count; i++) {
        const int64_t start = windows->starts[first + i] * (windows->counts_bytes ? 1 : bytes);
        parts[i] = ir_load(b, window, ir_offset_by(b, rows[windows->rows[first + i]], start));
        LLVMSetAlignment(parts[i], 1);
        if (is_input)
            mark_invariant(b, parts[i]);
    }
    if (!small)
        return join(b, parts, count);
    const unsigned room = (unsigned)rj_ceil_pow2(count);
    ir_value joined = LLVMGetPoison(LLVMVectorType(window, room));
    for (int i = 0; i < count; i++)
        joined = LLVMBuildInsertElement(b->builder, joined, parts[i], ir_index(b, i), "");
    return LLVMBuildBitCast(b->builder, joined, LLVMVectorType(lane, room * (unsigned)length), "");
}

ir_value ir_load_windows(ir_builder *b, ir_type lane, const ir_value *rows,
                         const rj_windows *windows, bool is_input) {
    const int bytes = ir_bits(LLVMGetPoison(lane)) / 8;
    const int per_register = b->tuning->vector_bytes / (windows->length * bytes);
    ir_value registers[RJ_MAX_WIDTH] = {0};
    for (int first = 0, i = 0; first < windows->count; first += per_register, i++) {
        ir_value loaded =
            load_register(b, lane, rows, windows, first,
                          (int)rj_min(per_register, windows->count - first), is_input);
        registers[i] = i == 0 ? loaded : with_width(b, loaded, ir_width(registers[0]));
    }
    return ir_pick(b, registers, windows->picks, windows->width);
}

void ir_scatter(ir_builder *b, const ir_value *sources, const int *picks, const int64_t *offsets,
                int count, ir_value base) {
    const int bytes = ir_bits(sources[0]) / 8;
    const int widest = (int)rj_min(b->tuning->vector_bytes / bytes, ir_width(sources[0]));
    for (int first = 0, run; first < count; first += run) {
        for (run = 1; first + run < count && offsets[first + run] == offsets[first] + run;)
            run++;
        /* The last store of a run overlaps the one before it. */
        const int width = (int)rj_min(widest, rj_floor_pow2(run));
        for (int done = 0; done < run; done += width) {
            const int at = first + (int)rj_min(done, run - width);
            ir_store(b, ir_pick(b, sources, picks + at, width),
                     ir_offset_by(b, base, offsets[at] * bytes));
        }
    }
}
