/* rj_op_equal and rj_op_hash. They read one part of an op at a time, since the words of two whole
 * ops would take much of a small thread's stack. */
#include "shape/op/identity.h"

#include "shape/base/sized.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The parts are the attributes, and then the op's type. */
enum { TYPE_PART = RJ_ATTRIBUTE_END, PART_COUNT };

static int compare_entries(const void *a, const void *b) {
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* Gives the size of the words in bytes. Axes are sorted, so that their order does not count. */
static size_t identify(const rj_op *op, int part, int64_t words[RJ_MAX_PART_WORDS]) {
    if (part == TYPE_PART)
        return (size_t)(rj_put_op_type(words, op) - words) * sizeof *words;
    const size_t count = (size_t)(rj_put_attribute(words, (rj_attribute)part, op) - words);
    if (count > 0 && rj_attribute_rows[part].type == RJ_VALUE_AXES)
        qsort(words + 1, count - 1, sizeof *words, compare_entries);
    return count * sizeof *words;
}

/* These two functions return no status, so they must not set the last error. */
static bool has_released_size(const rj_op *op) {
    return op && rj_size_is_released(&rj_op_sizes, op->size);
}

static rj_status compare(const rj_op *a, const rj_op *b, bool *equal) {
    RJ_TAKE_IN(a);
    RJ_TAKE_IN(b);
    *equal = !rj_reserved_bits(a) && !rj_reserved_bits(b);
    for (int part = 0; *equal && part < PART_COUNT; part++) {
        int64_t left[RJ_MAX_PART_WORDS];
        int64_t right[RJ_MAX_PART_WORDS];
        const size_t size = identify(a, part, left);
        *equal = size == identify(b, part, right) && memcmp(left, right, size) == 0;
    }
    return RJ_OK;
}

bool rj_op_equal(const rj_op *a, const rj_op *b) {
    bool equal = false;
    return has_released_size(a) && has_released_size(b) && compare(a, b, &equal) == RJ_OK && equal;
}

static rj_status add_to_hash(const rj_op *op, uint64_t *hash) {
    RJ_TAKE_IN(op);
    for (int part = 0; !rj_reserved_bits(op) && part < PART_COUNT; part++) {
        int64_t words[RJ_MAX_PART_WORDS];
        const size_t size = identify(op, part, words);
        if (size > 0)
            *hash = XXH3_64bits_withSeed(words, size, *hash);
    }
    return RJ_OK;
}

uint64_t rj_op_hash(const rj_op *op) {
    uint64_t hash = 0;
    return has_released_size(op) && add_to_hash(op, &hash) == RJ_OK ? hash : 0;
}
