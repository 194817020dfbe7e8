/* Seeded numbers that are the same on every machine (SplitMix64). */
#ifndef TOOLS_BENCH_RANDOM_H
#define TOOLS_BENCH_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} generator;

static inline uint64_t random_bits(generator *random) {
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline int64_t random_below(generator *random, int64_t limit) {
    return (int64_t)(random_bits(random) % (uint64_t)limit);
}

#define PICK(random, choices) \
    ((choices)[random_below(random, sizeof(choices) / sizeof(choices)[0])])

static inline bool one_in(generator *random, int64_t odds) {
    return random_below(random, odds) == 0;
}

#endif
