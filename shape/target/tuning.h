/* What the schedule knows of a CPU. Costs count simple vector operations. */
#ifndef RJ_SHAPE_TARGET_TUNING_H
#define RJ_SHAPE_TARGET_TUNING_H

#include <stdbool.h>
#include <stdint.h>

enum { RJ_LINE_BYTES = 64, RJ_MAX_VECTOR_BYTES = 64, RJ_MAX_STREAMS = 4 };

/* So that the states of two threads never share a cache line. */
enum { RJ_STATE_ALIGNMENT = RJ_LINE_BYTES };

typedef enum { RJ_ARCH_X86, RJ_ARCH_ARM } rj_arch;

typedef struct rj_tuning {
    const char *name;
    rj_arch arch;
    int vector_bytes;
    int registers;
    bool has_fma;
    bool has_masks;     /* comparisons give mask registers, which any operation can take */
    bool converts_half; /* between f16 and f32 */
    bool converts_long; /* between 64-bit integers and f64, in vectors */

    double ops_per_cycle;     /* at full width */
    double loop_cycles;       /* of counting a step and branching back */
    int float_latency;        /* cycles of an addition, a multiply-add or a comparison */
    int long_product_latency; /* and of a product of 64-bit integers */
    bool adds_by_fma; /* conversions crowd the ports that add, but not those that multiply */

    int cached_bytes; /* data up to this size lie in L2, where a prefetch only costs a load slot */
    int box_bytes;    /* what is being read, and as much that is being prefetched, fit L2 */
    int bypass_bytes; /* a normalisation's result of this size is better stored past the caches */
    int prefetch_bytes;   /* cover the latency of memory at full speed */
    int bytes_per_cycle;  /* that the caches beyond L1 deliver to one core */
    int run_streams;      /* in which one long run of memory is read fastest */
    double lone_run_loss; /* the share by which it is slower in one */
    /* The hardware's prefetcher follows a long run while the arithmetic takes less than this many
     * times memory's time. 0 if it falls behind even with none. */
    double light_work;

    double shuffle_cost[4]; /* of any pick from two vectors, by log2 of the lane's bytes */
    /* The row for work that widens floats, if narrower vectors do that faster. */
    const struct rj_tuning *for_widening;
} rj_tuning;

static inline bool rj_prefetches_runs(const rj_tuning *tuning) {
    return tuning->light_work == 0;
}

extern const rj_tuning rj_tuning_sse2;
extern const rj_tuning rj_tuning_avx2;
extern const rj_tuning rj_tuning_avx512;  /* F, VL, BW and DQ, on any maker's core */
extern const rj_tuning rj_tuning_skylake; /* Intel's cores with those, */
extern const rj_tuning rj_tuning_icelake; /* and with byte permutes too */
extern const rj_tuning rj_tuning_zen4;
extern const rj_tuning rj_tuning_zen5;
extern const rj_tuning rj_tuning_neon;

/* How work is shared among threads, on every target. */
enum {
    /* Waking a thread takes a few microseconds, so each must get several times that in work. */
    RJ_CYCLES_PER_THREAD = 20000,
    /* Enough pieces to balance a few dozen threads, and few enough that merging them is free. */
    RJ_MAX_CHUNKS = 64,
    /* With this many units, threads need not share the chunks of one. */
    RJ_ENOUGH_UNITS = 16,
    /* For the states of the chunks that they do share. */
    RJ_MAX_SCRATCH_BYTES = 4 << 20
};

#endif
