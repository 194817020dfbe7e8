/* The table of all that differs between CPUs. A tuning is a vector unit, a core and a memory
 * system. docs/performance.md says which figures were measured, and on what. */
#include "shape/target/tuning.h"

/* Vector units */

#define SSE2 .arch = RJ_ARCH_X86, .vector_bytes = 16, .registers = 16
#define AVX2 \
    .arch = RJ_ARCH_X86, .vector_bytes = 32, .registers = 16, .has_fma = true, .converts_half = true
#define AVX512(bytes)                                                               \
    .arch = RJ_ARCH_X86, .vector_bytes = (bytes), .registers = 32, .has_fma = true, \
    .has_masks = true, .converts_half = true, .converts_long = true
#define NEON                                                                   \
    .arch = RJ_ARCH_ARM, .vector_bytes = 16, .registers = 32, .has_fma = true, \
    .converts_half = true, .converts_long = true

#define CORE(ops, loop, float_cycles, long_product_cycles, fma_adds)                \
    .ops_per_cycle = (ops), .loop_cycles = (loop), .float_latency = (float_cycles), \
    .long_product_latency = (long_product_cycles), .adds_by_fma = (fma_adds)
#define MEMORY(cached_kib, box_kib, bypass_mib, ahead_kib, per_cycle, streams, loss, light) \
    .cached_bytes = (cached_kib) << 10, .box_bytes = (box_kib) << 10,                       \
    .bypass_bytes = (bypass_mib) << 20, .prefetch_bytes = (ahead_kib) << 10,                \
    .bytes_per_cycle = (per_cycle), .run_streams = (streams), .lone_run_loss = (loss),      \
    .light_work = (light)
#define SHUFFLES(...) .shuffle_cost = {__VA_ARGS__}

/* Without pshufb, SSE2 moves bytes and words by long runs of unpacks and masks. With AVX2 a pick
 * from two vectors is two permutes and a blend; twice that for bytes and words, whose permutes stay
 * within 16 bytes. Zen 4 converts floats in 64-byte vectors at two thirds of the speed that it has
 * in 32-byte ones, and does all else equally fast in both. */
/* clang-format off */
static const rj_tuning zen4_halved;

/* The columns are the macros' parameters, and then the cost of a shuffle for each size of lane. */
const rj_tuning
    rj_tuning_sse2    = {"sse2",    SSE2,       CORE(3, 0.75, 4, 12, false), MEMORY( 512, 128, 32, 8, 24, 4, 0,    1.3), SHUFFLES(12, 6, 2,   1)},
    rj_tuning_avx2    = {"avx2",    AVX2,       CORE(3, 0.75, 4, 12, true),  MEMORY( 512, 128, 32, 8, 24, 4, 0.4,  1.3), SHUFFLES( 6, 6, 3,   2)},
    rj_tuning_avx512  = {"avx512",  AVX512(64), CORE(2, 0.75, 4, 12, true),  MEMORY( 512, 128, 32, 8, 24, 4, 0,    0),   SHUFFLES(12, 4, 1.5, 1.5)},
    rj_tuning_skylake = {"skylake", AVX512(64), CORE(2, 1.5,  4, 15, false), MEMORY(1024, 128, 32, 8, 24, 4, 0.05, 1.3), SHUFFLES(12, 4, 1.5, 1.5)},
    rj_tuning_icelake = {"icelake", AVX512(64), CORE(2, 1.5,  4, 15, false), MEMORY(1024, 128,  8, 8, 24, 4, 0.05, 1.3), SHUFFLES( 2, 2, 1.5, 1.5)},
    rj_tuning_zen4    = {"zen4",    AVX512(64), CORE(2, 0.75, 4, 12, true),  MEMORY( 512, 128, 32, 8, 24, 2, 0.15, 2.5), SHUFFLES( 2, 2, 2,   2), .for_widening = &zen4_halved},
    rj_tuning_zen5    = {"zen5",    AVX512(64), CORE(2, 0.75, 4, 12, true),  MEMORY( 512, 128, 32, 8, 24, 1, 0,    0),   SHUFFLES( 2, 2, 1.5, 1.5)},
    rj_tuning_neon    = {"neon",    NEON,       CORE(2, 0.75, 4, 12, false), MEMORY( 512, 128, 32, 8, 24, 1, 0,    1.3), SHUFFLES( 2, 2, 1.5, 1)};
static const rj_tuning
    zen4_halved = {"zen4-halved",   AVX512(32), CORE(4, 0.75, 4, 12, true),  MEMORY( 512, 128, 32, 8, 24, 2, 0.15, 2.5), SHUFFLES( 2, 2, 2,   2)};
/* clang-format on */
