/* Seeded numbers that are the same on every machine. */
#ifndef RJ_TESTS_RANDOM_H
#define RJ_TESTS_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define RANDOM_PICK(rng, array) ((array)[random_below(rng, COUNT_OF(array))])

typedef struct {
    uint64_t state;
} random_source;

uint64_t random_bits(random_source *rng);
int64_t random_below(random_source *rng, int64_t limit);
/* Both ends are included. */
int64_t random_between(random_source *rng, int64_t low, int64_t high);
bool random_one_in(random_source *rng, int64_t odds);
/* In [0, 1). */
double random_fraction(random_source *rng);
/* A bell curve with mean 0 and variance 1. */
double random_bell(random_source *rng);
/* The numbers below `count`, in any order. */
void random_order(random_source *rng, int count, int *order);

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

#endif
