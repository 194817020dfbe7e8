/* Moves bytes as fast as the host can, in a version for each width of vector. */
#include "roof.h"

#include <stdbool.h>
#include <string.h>

/* A step moves four vectors. With one stream they are neighbours. With four streams they lie a
 * quarter of the buffer apart. */
enum { STEP_VECTORS = 4, CACHE_LINE = 64, PAGE = 4096 };

/* Stores beyond the cache go faster if their lines are fetched ahead. One stream tries that. */
static inline void fetch_for_stores(const char *at, size_t step_bytes) {
    enum { AHEAD = 32 << 10 };
    for (size_t line = 0; line < step_bytes; line += CACHE_LINE)
        __builtin_prefetch(at + AHEAD + line, 0, 2);
}

typedef struct {
    size_t first; /* the first step's offset, which is aligned */
    size_t steps;
    size_t advance; /* from one step to the next */
    size_t gap;     /* between the vectors of a step */
    size_t rest;    /* the offset of what the steps leave */
} walk;

typedef uint64_t mover(const char *input, size_t input_bytes, char *output, size_t output_bytes,
                       bool far_apart);

typedef void copier(const char *input, char *output, size_t bytes, bool far_apart);

/* `bytes` is at least `width`. */
static inline walk plan_walk(const char *start, size_t bytes, size_t width, bool far_apart) {
    const size_t first = -(uintptr_t)start % width;
    size_t steps = (bytes - first) / (STEP_VECTORS * width);
    /* Streams a whole number of pages apart would fight for the same cache sets. */
    if (far_apart && steps > 0 && steps * width % PAGE == 0)
        steps -= PAGE / STEP_VECTORS / width;
    return (walk){first, steps, far_apart ? width : STEP_VECTORS * width,
                  far_apart ? steps * width : width, first + steps * STEP_VECTORS * width};
}

/* One function for each width, since GCC keeps a vector that is wider than the CPU's on the stack.
 * The ragged ends take one unaligned vector each, which overlaps its neighbour. */
#define DEFINE_MOVER(name, width)                                                                  \
    static uint64_t name(const char *input, size_t input_bytes, char *output, size_t output_bytes, \
                         bool far_apart) {                                                         \
        typedef uint64_t vector __attribute__((vector_size(width), aligned(1), may_alias));        \
        vector a = {0}, b = {0}, c = {0}, d = {0};                                                 \
        if (input_bytes) {                                                                         \
            const walk w = plan_walk(input, input_bytes, width, far_apart);                        \
            const char *at = input + w.first;                                                      \
            for (size_t step = 0; step < w.steps; step++, at += w.advance) {                       \
                a |= *(const vector *)at;                                                          \
                b |= *(const vector *)(at + w.gap);                                                \
                c |= *(const vector *)(at + 2 * w.gap);                                            \
                d |= *(const vector *)(at + 3 * w.gap);                                            \
            }                                                                                      \
            for (size_t i = w.rest; i + (width) <= input_bytes; i += (width))                      \
                a |= *(const vector *)(input + i);                                                 \
            b |= *(const vector *)input | *(const vector *)(input + input_bytes - (width));        \
        }                                                                                          \
        a |= b | c | d;                                                                            \
        if (output_bytes) {                                                                        \
            const walk w = plan_walk(output, output_bytes, width, far_apart);                      \
            char *at = output + w.first;                                                           \
            for (size_t step = 0; step < w.steps; step++, at += w.advance) {                       \
                if (!far_apart && output_bytes >= 8 << 20)                                         \
                    fetch_for_stores(at, w.advance);                                               \
                *(vector *)at = a;                                                                 \
                *(vector *)(at + w.gap) = a;                                                       \
                *(vector *)(at + 2 * w.gap) = a;                                                   \
                *(vector *)(at + 3 * w.gap) = a;                                                   \
            }                                                                                      \
            for (size_t i = w.rest; i + (width) <= output_bytes; i += (width))                     \
                *(vector *)(output + i) = a;                                                       \
            *(vector *)output = *(vector *)(output + output_bytes - (width)) = a;                  \
        }                                                                                          \
        uint64_t seen = 0;                                                                         \
        for (size_t lane = 0; lane < (width) / sizeof seen; lane++)                                \
            seen |= a[lane];                                                                       \
        return seen;                                                                               \
    }

#define DEFINE_COPIER(name, width)                                                          \
    static void name(const char *input, char *output, size_t bytes, bool far_apart) {       \
        typedef uint64_t vector __attribute__((vector_size(width), aligned(1), may_alias)); \
        const walk w = plan_walk(output, bytes, width, far_apart);                          \
        for (size_t step = 0, at = w.first; step < w.steps; step++, at += w.advance) {      \
            const vector a = *(const vector *)(input + at);                                 \
            const vector b = *(const vector *)(input + at + w.gap);                         \
            const vector c = *(const vector *)(input + at + 2 * w.gap);                     \
            const vector d = *(const vector *)(input + at + 3 * w.gap);                     \
            *(vector *)(output + at) = a;                                                   \
            *(vector *)(output + at + w.gap) = b;                                           \
            *(vector *)(output + at + 2 * w.gap) = c;                                       \
            *(vector *)(output + at + 3 * w.gap) = d;                                       \
        }                                                                                   \
        for (size_t i = w.rest; i + (width) <= bytes; i += (width))                         \
            *(vector *)(output + i) = *(const vector *)(input + i);                         \
        *(vector *)output = *(const vector *)input;                                         \
        *(vector *)(output + bytes - (width)) = *(const vector *)(input + bytes - (width)); \
    }

DEFINE_MOVER(move_16, 16)
DEFINE_COPIER(copy_16, 16)

#ifdef __x86_64__
static mover move_32 __attribute__((target("avx2")));
static mover move_64 __attribute__((target("avx512f")));
static copier copy_32 __attribute__((target("avx2")));
static copier copy_64 __attribute__((target("avx512f")));
DEFINE_MOVER(move_32, 32)
DEFINE_MOVER(move_64, 64)
DEFINE_COPIER(copy_32, 32)
DEFINE_COPIER(copy_64, 64)
#endif

typedef struct {
    mover *move;
    copier *copy;
} loops;

static loops widest_loops(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return (loops){move_64, copy_64};
    if (__builtin_cpu_supports("avx2"))
        return (loops){move_32, copy_32};
#endif
    return (loops){move_16, copy_16};
}

/* A mover takes no bytes or at least a vector of them, so what is shorter is moved here. */
static uint64_t move(const char *input, size_t input_bytes, char *output, size_t output_bytes,
                     bool far_apart) {
    uint64_t seen = 0;
    while (input_bytes > 0 && input_bytes < CACHE_LINE)
        seen |= (uint8_t)input[--input_bytes];
    if (output_bytes > 0 && output_bytes < CACHE_LINE) {
        memset(output, 0, output_bytes);
        output_bytes = 0;
    }
    return seen | widest_loops().move(input, input_bytes, output, output_bytes, far_apart);
}

static size_t share_start(size_t bytes, int share, int shares) {
    return share == shares ? bytes : bytes / CACHE_LINE * share / shares * CACHE_LINE;
}

static uint64_t move_in_shares(const char *input, size_t input_bytes, char *output,
                               size_t output_bytes, bool far_apart, int shares) {
    uint64_t seen = 0;
#ifdef _OPENMP
#pragma omp parallel for num_threads(shares) schedule(static) reduction(| : seen)
#endif
    for (int share = 0; share < shares; share++) {
        const size_t in = share_start(input_bytes, share, shares);
        const size_t out = share_start(output_bytes, share, shares);
        seen |= move(input + in, share_start(input_bytes, share + 1, shares) - in, output + out,
                     share_start(output_bytes, share + 1, shares) - out, far_apart);
    }
    return seen;
}

__attribute__((visibility("default"))) uint8_t roof_pass(const void *input, size_t input_bytes,
                                                         void *output, size_t output_bytes,
                                                         int streams, int threads) {
    const bool far_apart = streams > 1;
    uint64_t seen =
        threads > 1 ? move_in_shares(input, input_bytes, output, output_bytes, far_apart, threads)
                    : move(input, input_bytes, output, output_bytes, far_apart);
    for (int shift = 32; shift >= 8; shift /= 2)
        seen |= seen >> shift;
    return (uint8_t)seen;
}

static void copy(const char *input, char *output, size_t bytes, int streams) {
    if (bytes < CACHE_LINE || (streams == 0 && input != output))
        memmove(output, input, bytes); /* which is memcpy, for buffers that lie apart */
    else
        widest_loops().copy(input, output, bytes, streams > 1);
}

static void copy_in_shares(const char *input, char *output, size_t bytes, int streams, int shares) {
#ifdef _OPENMP
#pragma omp parallel for num_threads(shares) schedule(static)
#endif
    for (int share = 0; share < shares; share++) {
        const size_t start = share_start(bytes, share, shares);
        copy(input + start, output + start, share_start(bytes, share + 1, shares) - start, streams);
    }
}

__attribute__((visibility("default"))) void roof_copy(const void *input, size_t input_bytes,
                                                      void *output, size_t output_bytes,
                                                      int streams, int threads) {
    const size_t bytes = input_bytes < output_bytes ? input_bytes : output_bytes;
    if (threads > 1)
        copy_in_shares(input, output, bytes, streams, threads);
    else
        copy(input, output, bytes, streams);
    if (input_bytes != output_bytes)
        roof_pass((const char *)input + bytes, input_bytes - bytes, (char *)output + bytes,
                  output_bytes - bytes, streams, threads);
}
