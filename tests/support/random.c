#include "tests/support/random.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t random_bits(random_source *rng) {
    rng->state += UINT64_C(0x9e3779b97f4a7c15);
    return XXH3_64bits(&rng->state, sizeof rng->state);
}

int64_t random_below(random_source *rng, int64_t limit) {
    return (int64_t)(random_bits(rng) % (uint64_t)limit);
}

int64_t random_between(random_source *rng, int64_t low, int64_t high) {
    return low + random_below(rng, high - low + 1);
}

bool random_one_in(random_source *rng, int64_t odds) {
    return random_below(rng, odds) == 0;
}

double random_fraction(random_source *rng) {
    return (double)(random_bits(rng) >> 11) * 0x1p-53;
}

double random_bell(random_source *rng) {
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += random_fraction(rng);
    return 2 * sum - 3;
}

void random_order(random_source *rng, int count, int *order) {
    for (int i = 0; i < count; i++) {
        const int64_t other = random_below(rng, i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}
