/* AVX-512 has an instruction for it, and AVX2 a permute that a table can steer. LLVM's own
 * intrinsic takes a branch for each lane elsewhere, and on Zen 4 becomes a store that is very slow.
 */
#include "jit/ir/compress.h"

#include "jit/ir/vector.h"

enum { WORDS = 8 }; /* of 32 bits, in a register of AVX2 */

/* For each mask, a byte for each word of the result, which says where that comes from. */
static ir_value permutation_table(ir_builder *b, int lanes) {
    const int words_each = WORDS / lanes;
    uint64_t rows[1 << WORDS] = {0};
    for (int mask = 0; mask < 1 << lanes; mask++)
        for (int word = 0, taken = 0; word < WORDS; word++)
            if (mask >> (word / words_each) & 1)
                rows[mask] |= (uint64_t)word << (8 * taken++);
    return ir_table(b, lanes == WORDS ? "compress.words" : "compress.pairs", rows, 1 << lanes);
}

static ir_value permute_by_table(ir_builder *b, ir_value values, ir_value flags) {
    ir_value row = ir_offset(b, permutation_table(b, ir_width(values)), flags, sizeof(uint64_t));
    ir_value picks =
        ir_resize(b, ir_load(b, LLVMVectorType(ir_int_type(b, 8), WORDS), row), 32, false);
    ir_value words = LLVMBuildBitCast(b->builder, values, LLVMTypeOf(picks), "");
    return ir_intrinsic(b, "llvm.x86.avx2.permd", (ir_value[]){words, picks}, 2);
}

/* Every lane is stored, and the next one overwrites it unless it was chosen. */
static ir_value store_one_by_one(ir_builder *b, ir_value values, ir_value flags, ir_value pointer) {
    ir_value count = ir_index(b, 0);
    for (int lane = 0; lane < ir_width(values); lane++) {
        ir_store(b, ir_lane(b, values, lane), ir_offset(b, pointer, count, ir_bits(values) / 8));
        count = ir_add(b, count, ir_and(b, ir_shift_right(b, flags, lane, false), ir_index(b, 1)));
    }
    return count;
}

ir_value ir_store_compressed(ir_builder *b, ir_value values, ir_value mask, ir_value pointer) {
    ir_value flags = ir_resize(
        b, LLVMBuildBitCast(b->builder, mask, ir_int_type(b, ir_width(mask)), "flags"), 64, false);
    if (b->lacks_instructions || b->tuning->vector_bytes < WORDS * 4)
        return store_one_by_one(b, values, flags, pointer);
    ir_store(b,
             b->tuning->has_masks ? ir_intrinsic(b, "llvm.x86.avx512.mask.compress",
                                                 (ir_value[]){values, values, mask}, 3)
                                  : permute_by_table(b, values, flags),
             pointer);
    return ir_intrinsic(b, "llvm.ctpop", &flags, 1);
}
