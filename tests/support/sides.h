/* Seeded masks, weights and bias: their layouts, and their elements. */
#ifndef RJ_TESTS_SIDES_H
#define RJ_TESTS_SIDES_H

#include "tests/support/random.h"
#include "tests/support/trial.h"

/* Adds a dense side that is broadcast along the data's axes in `broadcast`, which has a bit each.
 */
rj_tensor *add_side(test_request *request, rj_tensor_role role, rj_dtype dtype, uint64_t broadcast);
/* Adds one with any pattern of broadcasting, and any strides. */
void draw_side(random_source *rng, test_request *request, rj_tensor_role role, rj_dtype dtype);

/* Adds a mask, an inverse mask, or both. */
void draw_masks(random_source *rng, test_request *request);

/* Fills a trial's sides, after its data. What the masks leave out becomes NaN, inf or huge. */
void sides_fill(trial *t, uint64_t seed);

/* Walks the sides along with the data, slice by slice. */
typedef struct {
    const trial *t;
    cursor starts[MOST_SIDES];
    cursor within[MOST_SIDES];
    int64_t start[MOST_SIDES];
} side_walk;

typedef struct {
    void *array; /* NULL if the request has no such side */
    rj_dtype dtype;
    int64_t offset;
} side_element;

typedef struct {
    bool is_masked;
    side_element weight;
    side_element bias;
} side_elements;

side_walk sides_begin(const trial *t);
void sides_next_slice(side_walk *walk);
side_elements sides_next_element(side_walk *walk);
quad side_value(const side_element *element, quad if_absent);

#endif
