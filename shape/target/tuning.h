/* What the schedule knows of a vector unit. Costs count simple vector operations. */
#ifndef RJ_SHAPE_TARGET_TUNING_H
#define RJ_SHAPE_TARGET_TUNING_H

#include <stdbool.h>
#include <stdint.h>

enum { RJ_LINE_BYTES = 64, RJ_MAX_VECTOR_BYTES = 64 };

/* So that the states of two threads never share a cache line. */
enum { RJ_STATE_ALIGNMENT = RJ_LINE_BYTES };

typedef enum { RJ_ARCH_X86, RJ_ARCH_ARM } rj_arch;

typedef struct rj_tuning {
    const char *name;
    rj_arch arch;
    int vector_bytes;
    int registers;
    bool has_fma;
    bool has_masks;         /* comparisons give mask registers, which any operation can take */
    bool converts_half;     /* between f16 and f32 */
    bool converts_long;     /* between 64-bit integers and f64, in vectors */
    double ops_per_cycle;   /* at full width */
    double shuffle_cost[4]; /* of any pick from two vectors, by log2 of the lane's bytes */
    int run_streams;        /* in which one long run of memory is read fastest */
    /* The row for work that widens floats, if narrower vectors do that faster. */
    const struct rj_tuning *for_widening;
} rj_tuning;

extern const rj_tuning rj_tuning_sse2;
extern const rj_tuning rj_tuning_avx2;
extern const rj_tuning rj_tuning_avx512;        /* F, VL, BW and DQ */
extern const rj_tuning rj_tuning_avx512_vbmi;   /* with byte permutes */
extern const rj_tuning rj_tuning_avx512_paired; /* on pairs of 32-byte units */
extern const rj_tuning rj_tuning_neon;

/* These hold for every target: memory systems differ more between models than between units. */
enum {
    /* Data up to this size are taken to lie in L2, where a prefetch only costs a load slot. */
    RJ_CACHED_BYTES = 512 << 10,
    /* Covers the latency of memory at full speed. */
    RJ_PREFETCH_BYTES = 8 << 10,
    /* What is being read and what is being prefetched both fit the smallest L2. */
    RJ_BOX_BYTES = 128 << 10,
    /* Waking a thread takes a few microseconds, so each must get several times that in work. */
    RJ_CYCLES_PER_THREAD = 20000,
    /* Enough pieces to balance a few dozen threads, and few enough that merging them is free. */
    RJ_MAX_CHUNKS = 64,
    /* With this many units, threads need not share the chunks of one. */
    RJ_ENOUGH_UNITS = 16,
    /* For the states of the chunks that they do share. */
    RJ_MAX_SCRATCH_BYTES = 4 << 20,
    /* What the caches beyond L1 deliver to one core. */
    RJ_BYTES_PER_CYCLE = 24
};

#endif
