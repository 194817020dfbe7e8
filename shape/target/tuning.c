/* The table of vector units. */
#include "shape/target/tuning.h"

/* Without pshufb, bytes and words move by long runs of unpacks and masks. */
const rj_tuning rj_tuning_sse2 = {
    .name = "sse2",
    .arch = RJ_ARCH_X86,
    .vector_bytes = 16,
    .registers = 16,
    .ops_per_cycle = 3,
    .run_streams = 4,
    .shuffle_cost = {12, 6, 2, 1},
};

/* A pick from two vectors is two permutes and a blend; twice that for bytes and words, whose
 * permutes stay within 16 bytes. */
const rj_tuning rj_tuning_avx2 = {
    .name = "avx2",
    .arch = RJ_ARCH_X86,
    .vector_bytes = 32,
    .registers = 16,
    .has_fma = true,
    .converts_half = true,
    .ops_per_cycle = 3,
    .run_streams = 4,
    .shuffle_cost = {6, 6, 3, 2},
};

/* Two full-width operations a cycle, of which one may be a permute. */
#define AVX512                                                                                    \
    .arch = RJ_ARCH_X86, .vector_bytes = 64, .registers = 32, .has_fma = true, .has_masks = true, \
    .converts_half = true, .converts_long = true, .ops_per_cycle = 2, .run_streams = 4

const rj_tuning rj_tuning_avx512 = {.name = "avx512", AVX512, .shuffle_cost = {12, 4, 1.5, 1.5}};
const rj_tuning rj_tuning_avx512_vbmi = {
    .name = "avx512-vbmi", AVX512, .shuffle_cost = {2, 2, 1.5, 1.5}};

/* Zen 4 converts floats in 64-byte vectors at two thirds of the speed that it has in 32-byte ones,
 * and does all else equally fast in both. */
static const rj_tuning avx512_halved = {
    .name = "avx512-halved",
    .arch = RJ_ARCH_X86,
    .vector_bytes = 32,
    .registers = 32,
    .has_fma = true,
    .has_masks = true,
    .converts_half = true,
    .converts_long = true,
    .ops_per_cycle = 4,
    .run_streams = 4,
    .shuffle_cost = {2, 2, 2, 2},
};
const rj_tuning rj_tuning_avx512_paired = {
    .name = "avx512-paired", AVX512, .shuffle_cost = {2, 2, 2, 2}, .for_widening = &avx512_halved};

/* tbl picks any bytes from two vectors. Taken from the manuals; not measured. */
const rj_tuning rj_tuning_neon = {
    .name = "neon",
    .arch = RJ_ARCH_ARM,
    .vector_bytes = 16,
    .registers = 32,
    .has_fma = true,
    .converts_half = true,
    .converts_long = true,
    .ops_per_cycle = 2,
    .run_streams = 1,
    .shuffle_cost = {2, 2, 1.5, 1},
};
