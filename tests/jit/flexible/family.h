/* A family is the shapes that one flexible kernel serves. */
#ifndef RJ_TESTS_FAMILY_H
#define RJ_TESTS_FAMILY_H

#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

typedef enum {
    DENSE,
    PADDED,     /* the last stride is 1, and the others are unknown */
    ANY_STRIDES /* all are unknown, of any sign, and may overlap */
} family_layout;

/* Up to `most`, and often at an end of some variant's range. */
static inline int64_t draw_extent(random_source *rng, int64_t most) {
    static const int64_t edges[] = {1,  2,  3,  4,  5,   7,   8,   9,   15,  16,   17,   31,
                                    32, 33, 63, 64, 127, 128, 129, 511, 512, 1023, 1024, 1025};
    const int64_t extent = random_one_in(rng, 2)   ? RANDOM_PICK(rng, edges)
                           : random_one_in(rng, 2) ? random_between(rng, 1, 80)
                                                   : random_between(rng, 1, most);
    return extent <= most ? extent : random_between(rng, 1, most);
}

/* Gives the unknown extents of `shape` new values, of about `elements` in all. */
static inline void draw_member(random_source *rng, uint64_t unknown, int64_t elements,
                               rj_list *shape) {
    int order[RJ_MAX_RANK];
    random_order(rng, shape->count, order);
    for (int a = 0; a < shape->count; a++)
        if (!(unknown >> a & 1) && shape->at[a] > 0)
            elements /= shape->at[a];
    for (int i = 0; i < shape->count; i++)
        if (unknown >> order[i] & 1) {
            shape->at[order[i]] = draw_extent(rng, elements > 0 ? elements : 1);
            elements /= shape->at[order[i]];
        }
}

static inline void lay_out(random_source *rng, family_layout layout, test_request *request) {
    const rj_list *shape = &request->input.shape;
    rj_list *strides = &request->input.strides;
    if (layout == DENSE || shape->count == 0)
        return;
    request->unknown_strides = (UINT64_C(1) << (shape->count - (layout == PADDED))) - 1;
    *strides = layout_any_strides(rng, shape, true);
    for (int64_t a = shape->count - 1, stride = 1; layout == PADDED && a >= 0; a--) {
        strides->at[a] = stride;
        stride = stride * shape->at[a] + random_between(rng, 0, 3);
    }
}

static inline test_request flexible_request(sweep_case *c, rj_dtype dtype) {
    test_request request = on_any_target(&c->rng, dtype);
    request.options.flexible = true;
    return request;
}

/* Against the reference and between guard pages, on one kind of data. */
static inline bool try_member(sweep_case *c, const test_request *request) {
    if (!sweep_compile(c, request, NULL))
        return false;
    const int kinds = data_kind_count(request->input.dtype);
    trial_fill(&c->trial,
               is_copy(&request->op) ? DATA_ANY_BITS : (data_kind)random_below(&c->rng, kinds),
               (uint32_t)random_bits(&c->rng));
    return sweep_verify(c);
}

#endif
