/* Draws the ops, types, shapes and layouts of a sweep's requests. */
#include "bench/workloads/sweep.h"

#include "bench/random.h"
#include "bench/workloads/sweep_operands.h"
#include "common/element.h"
#include "common/layout.h"

enum {
    LEAST_BYTES = 64 << 10,
    DOUBLINGS = 10,
    MOST_BYTES = LEAST_BYTES << DOUBLINGS,
    MOST_RANK = 6,
    NORM_ODDS = 7
};

/* weight_sum comes only with weights. */
static const char *draw_word(generator *random) {
    static const char *const groups[] = {"var_mean", "std_mean", "min_max", "max,argmax",
                                         "min,max,mean"};
    if (one_in(random, 8))
        return "tile";
    if (one_in(random, 6))
        return PICK(random, groups);
    return rj_stat_name(RJ_SUM + random_below(random, RJ_LOGSUMEXP - RJ_SUM + 1));
}

/* Half are floats, as most real work is. */
static rj_dtype draw_dtype(generator *random, bool must_be_float) {
    static const rj_dtype floats[] = {RJ_F16, RJ_BF16, RJ_F32, RJ_F32, RJ_F32, RJ_F64};
    return must_be_float || one_in(random, 2)
               ? PICK(random, floats)
               : RJ_BOOL + random_below(random, RJ_U64 - RJ_BOOL + 1);
}

static int64_t draw_extent(generator *random) {
    static const int64_t awkward[] = {2, 3, 5, 13, 49, 197, 1023, 1025};
    static const int64_t round[] = {4, 8, 16, 32, 64, 128, 768, 1024};
    if (one_in(random, 2))
        return PICK(random, awkward);
    return one_in(random, 2) ? PICK(random, round) : 2 + random_below(random, 99);
}

/* One axis gets the extent that brings the shape to its size. False if that is too short. */
static bool draw_shape(generator *random, int rank, int64_t elements, rj_list *shape) {
    *shape = (rj_list){.set = true, .count = rank};
    const int64_t free_axis = random_below(random, rank);
    for (int axis = 0; axis < rank; axis++)
        if (axis != free_axis)
            elements /= shape->at[axis] = draw_extent(random);
    shape->at[free_axis] = elements;
    return elements >= 2;
}

static rj_list draw_axes(generator *random, int rank) {
    rj_list axes = RJ_EMPTY;
    const int64_t mask = 1 + random_below(random, (1 << rank) - 1);
    for (int axis = 0; axis < rank; axis++)
        if (mask >> axis & 1)
            axes.at[axes.count++] = axis;
    return axes;
}

static rj_list ones(int rank) {
    rj_list list = RJ_EMPTY;
    while (list.count < rank)
        list.at[list.count++] = 1;
    return list;
}

static rj_list draw_multiples(generator *random, int rank) {
    static const int64_t repeats[] = {2, 3, 4, 5, 13, 16};
    rj_list multiples = ones(rank);
    for (int64_t left = 1 + random_below(random, 2); left > 0; left--) {
        const int64_t axis = random_below(random, rank);
        multiples.at[axis] = PICK(random, repeats);
    }
    return multiples;
}

static rj_list draw_order(generator *random, int rank) {
    rj_list order = {.set = true, .count = rank};
    for (int axis = 0; axis < rank; axis++) {
        const int64_t place = random_below(random, axis + 1);
        order.at[axis] = order.at[place];
        order.at[place] = axis;
    }
    return order;
}

/* Any gaps are within rows. The roof reads the input's whole span, so large gaps would slow it. */
static bool draw_strides(generator *random, array_flags *typed, problem *why) {
    enum { DENSE, PERMUTED, STEPPED, CROPPED, REVERSED };
    static const int layouts[] = {DENSE,    DENSE,    DENSE,   DENSE,   DENSE,
                                  PERMUTED, PERMUTED, STEPPED, CROPPED, REVERSED};
    const int rank = typed->shape.count;
    const int layout = PICK(random, layouts);
    const rj_list order = draw_order(random, rank);
    rj_list whole = typed->shape;
    rj_list steps = ones(rank);
    if (layout == STEPPED)
        whole.at[rank - 1] *= steps.at[rank - 1] = 2 + random_below(random, 3);
    if (layout == CROPPED)
        whole.at[rank - 1] += 1 + random_below(random, 3);
    if (layout == REVERSED)
        steps.at[random_below(random, rank)] = -1;
    return layout == DENSE ||
           slice_strides(&whole, layout == PERMUTED ? &order : NULL, &steps, &typed->strides, why);
}

static bool is_in_range(const request *asked) {
    const double bytes = bytes_moved(asked);
    return bytes >= LEAST_BYTES && bytes <= MOST_BYTES;
}

static bool draw_request(generator *random, request *asked, problem *why) {
    const char *word = draw_word(random);
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    TRY(succeeded(rj_op_parse(word, &op), why));
    const bool is_tile = op.kind == RJ_TILE;
    const int rank = 1 + random_below(random, MOST_RANK);

    /* count reads its input only when it skips NaN. */
    const bool is_count = op.stats.at[0] == RJ_COUNT;
    request_flags typed = {.inputs.data.dtype = draw_dtype(random, is_count)};
    array_flags *data = &typed.inputs.data;
    typed.skip_nan =
        is_count || (!is_tile && element_type_of(data->dtype).precision && one_in(random, 6));
    typed.inputs.offset = one_in(random, 2) ? 1 + random_below(random, 15) : 0;
    for (;;) {
        int64_t bytes = (int64_t)LEAST_BYTES << random_below(random, DOUBLINGS);
        bytes += random_below(random, bytes);
        if (is_tile)
            typed.multiples = draw_multiples(random, rank);
        else
            typed.axes = draw_axes(random, rank);
        const int64_t elements =
            bytes / rj_dtype_size(data->dtype) / element_count(&typed.multiples);
        /* Fewer of the drawn extents fit a small size, so a size gets several tries. */
        for (int tries = 0; tries < 100; tries++) {
            data->strides = (rj_list){0};
            if (!draw_shape(random, rank, elements, &data->shape))
                continue;
            TRY(draw_strides(random, data, why) && request_make(word, &typed, asked, why));
            if (is_in_range(asked))
                return true;
        }
    }
}

/* Only a sum of squares can take longer on some data than on others. */
static data_kind draw_data_kind(generator *random, const request *asked) {
    static const data_kind kinds[] = {DATA_NOISE,    DATA_NOISE, DATA_OFFSET, DATA_OFFSET,
                                      DATA_CONSTANT, DATA_ZERO,  DATA_SORTED};
    const bool squares = request_has(asked, RJ_VAR) || request_has(asked, RJ_STD) ||
                         request_has(asked, RJ_L2) || request_has(asked, RJ_SUM_SQUARE) ||
                         (request_normalises(asked) && !request_is_softmax(asked));
    return squares ? PICK(random, kinds) : DATA_NOISE;
}

typedef bool grower(generator *random, request *asked, problem *why);

/* A request that would grow too large stays as it is. */
static bool try_growing(grower *grow, generator *random, request *asked, problem *why) {
    request grown = *asked;
    TRY(grow(random, &grown, why));
    if (is_in_range(&grown))
        *asked = grown;
    return true;
}

/* The data, the operands and the normalisations have generators of their own, so that they change
 * no other choice. */
bool sweep_make(int count, uint64_t seed, workload_list *list, problem *why) {
    generator random = {seed};
    generator for_data = {~seed};
    generator for_operands = {seed ^ UINT64_C(1) << 63};
    generator for_norms = {seed ^ UINT64_C(1) << 62};
    for (int i = 1; i <= count; i++) {
        char name[32];
        request asked;
        snprintf(name, sizeof name, "sweep-%04d", i);
        TRY(draw_request(&random, &asked, why) &&
            try_growing(draw_operands, &for_operands, &asked, why));
        data_kind data = draw_data_kind(&for_data, &asked);
        if (asked.op.kind == RJ_REDUCE && one_in(&for_norms, NORM_ODDS)) {
            TRY(try_growing(draw_normalisation, &for_norms, &asked, why));
            data = draw_data_kind(&for_norms, &asked);
        }
        TRY(add_workload(list, name, &asked, data, why));
    }
    return true;
}
