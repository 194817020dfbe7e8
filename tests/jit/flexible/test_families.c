/* Flexible kernels against the reference, each on many shapes. */
#include "shape/op/stat.h"
#include "tests/jit/flexible/family.h"

static int64_t misses(const sweep_case *c) {
    rj_cache_info info = RJ_CACHE_INFO();
    rj_context_cache_info(c->context, &info);
    return (int64_t)info.misses;
}

static bool has_empty_values(const rj_op *op) {
    for (int i = 0; i < op->stats.count; i++)
        if (rj_stat_rows[op->stats.at[i]].needs_element)
            return false;
    return true;
}

/* The last member has an extent of 0, if the op allows that. */
static bool try_family(sweep_case *c, test_request *request, family_layout layout, int members,
                       int64_t elements) {
    const int64_t before = misses(c);
    for (int i = 0; i < members; i++) {
        rj_list *shape = &request->input.shape;
        draw_member(&c->rng, request->unknown_extents, elements, shape);
        const int axis = shape->count ? (int)random_below(&c->rng, shape->count) : 0;
        if (i == members - 1 && (request->unknown_extents >> axis & 1) &&
            has_empty_values(&request->op))
            shape->at[axis] = 0;
        lay_out(&c->rng, layout, request);
        if (!try_member(c, request))
            return false;
    }
    return misses(c) <= before + 1 || trial_fail(&c->trial, "one family took several compiles");
}

static void draw_family(sweep_case *c, test_request *request, int rank) {
    static const int64_t known[] = {1, 2, 3, 3, 4, 5, 8, 12, 40, 49, 200};
    request->input.shape = (rj_list){.set = true, .count = rank};
    int64_t elements = 1;
    for (int a = 0; a < rank; a++) {
        const int64_t extent = RANDOM_PICK(&c->rng, known);
        const bool is_unknown = !random_one_in(&c->rng, 3) || elements * extent > 600;
        request->unknown_extents |= (uint64_t)is_unknown << a;
        elements *= request->input.shape.at[a] = is_unknown ? 1 : extent;
    }
    request->op.axes = layout_any_axes(&c->rng, rank);
}

static family_layout draw_layout(sweep_case *c) {
    return random_one_in(&c->rng, 2) ? DENSE
                                     : (family_layout)random_between(&c->rng, PADDED, ANY_STRIDES);
}

/* Each pass moves every pair of statistic and type on to the next set of axes. */
static bool statistic_case(sweep_case *c) {
    static const rj_list axes[] = {RJ_AXES(2), RJ_AXES(1), RJ_AXES(0, 2)};
    int64_t digits = c->index;
    const rj_stat stat = take_digit(&digits, STAT_COUNT) + 1;
    test_request request = flexible_request(c, DTYPE_COUNT - take_digit(&digits, DTYPE_COUNT));
    request.op.stats = (rj_stats)RJ_STATS(stat);
    request.op.axes = axes[(digits + stat + request.input.dtype) % COUNT_OF(axes)];
    request.input.shape = (rj_list)RJ_DIMS(3, 3, 3);
    request.unknown_extents = 7;
    draw_attributes(&c->rng, &request);
    return try_family(c, &request, DENSE, full_run() ? 30 : 10, 5000);
}

static void every_statistic_of_every_type(void **state) {
    (void)state;
    sweep("statistics", STAT_COUNT * DTYPE_COUNT, 6 * STAT_COUNT * DTYPE_COUNT, statistic_case);
}

static bool family_case(sweep_case *c) {
    static const int ranks[] = {0, 1, 2, 2, 2, 3, 3, 3, 4, 5, 2, RJ_MAX_FLEXIBLE_RANK};
    test_request request = flexible_request(c, draw_dtype(&c->rng));
    draw_family(c, &request, ranks[c->index % COUNT_OF(ranks)]);
    draw_stats(&c->rng, &request, (int)random_between(&c->rng, 1, 2));
    draw_attributes(&c->rng, &request);
    if (random_one_in(&c->rng, 4))
        ask_for_result(&request, random_one_in(&c->rng, 2) ? RJ_F64 : RJ_I64);
    return try_family(c, &request, draw_layout(c), 8, 6000);
}

static void any_rank_axes_and_strides(void **state) {
    (void)state;
    sweep("families", 180, 3000, family_case);
}

/* Strides that are known, and in any order, beside extents that are not. */
static bool crop_case(sweep_case *c) {
    test_request request = flexible_request(c, draw_dtype(&c->rng));
    const int rank = (int)random_between(&c->rng, 1, 4);
    const rj_list whole = layout_any_shape(&c->rng, rank, 20000);
    request.input.shape = whole;
    request.input.strides = layout_any_strides(&c->rng, &whole, true);
    request.unknown_extents = random_below(&c->rng, 1 << rank);
    request.op.axes = layout_any_axes(&c->rng, rank);
    draw_stats(&c->rng, &request, 1);
    draw_attributes(&c->rng, &request);
    for (int i = 0; i < 6; i++) {
        if (!try_member(c, &request))
            return false;
        for (int a = 0; a < rank; a++)
            if ((request.unknown_extents >> a & 1) && whole.at[a] > 0)
                request.input.shape.at[a] = draw_extent(&c->rng, whole.at[a]);
    }
    return true;
}

static void crops_of_one_array(void **state) {
    (void)state;
    sweep("crops", 80, 1500, crop_case);
}

static bool long_case(sweep_case *c) {
    test_request request = flexible_request(c, draw_dtype(&c->rng));
    draw_family(c, &request, (int)random_between(&c->rng, 1, 3));
    request.op.stats = (rj_stats)RJ_STATS(c->index % STAT_COUNT + 1);
    draw_attributes(&c->rng, &request);
    return try_family(c, &request, random_one_in(&c->rng, 4) ? PADDED : DENSE, 4, 150000);
}

static void many_blocks_and_chunks(void **state) {
    (void)state;
    sweep("long", 2 * STAT_COUNT, 30 * STAT_COUNT, long_case);
}

/* Every length up to a few panels, along rows and along columns, and then the same beyond the
 * length at which rows are read one by one. */
static bool tail_case(sweep_case *c) {
    static const rj_dtype dtypes[] = {RJ_U8, RJ_F16, RJ_F32, RJ_F64};
    int64_t digits = c->index;
    const int axis = take_digit(&digits, 2);
    test_request request = flexible_request(c, dtypes[take_digit(&digits, COUNT_OF(dtypes))]);
    request.options.cpu = test_targets[(digits + c->index) % TARGET_COUNT];
    request.op = RJ_OP(.stats = RJ_STATS(RJ_SUM, RJ_ARGMAX), .axes = RJ_AXES(axis));
    request.op.stats.count = (int)random_between(&c->rng, 1, 2);
    request.unknown_extents = 3;
    const int64_t bytes = (int64_t)rj_dtype_size(request.input.dtype);
    for (int64_t i = 1; i <= 2 * (300 / bytes); i++) {
        const int64_t length = i <= 300 / bytes ? i : (4096 - 300) / bytes + i - 2;
        const int64_t rows = axis == 0 && i <= 300 / bytes && i % 2 ? 37 : 1 + i % 5;
        request.input.shape = (rj_list)RJ_DIMS(rows, length);
        if (!try_member(c, &request))
            return false;
    }
    return true;
}

static void every_tail_length(void **state) {
    (void)state;
    sweep("tails", 8, 8 * TARGET_COUNT, tail_case);
}

static bool tile_case(sweep_case *c) {
    test_request request = flexible_request(c, c->index % DTYPE_COUNT + 1);
    draw_family(c, &request, (int)random_below(&c->rng, 4));
    request.op = RJ_OP(.kind = RJ_TILE,
                       .multiples = layout_any_shape(&c->rng, (int)random_below(&c->rng, 5), 40));
    return try_family(c, &request, draw_layout(c), 10, random_one_in(&c->rng, 8) ? 40000 : 2000);
}

/* The input has extent 1 on the axes of `repeated`, and lacks the first `lacking` axes. */
static bool broadcast_case(sweep_case *c) {
    test_request request = flexible_request(c, c->index % DTYPE_COUNT + 1);
    const int rank = (int)random_between(&c->rng, 1, 4);
    draw_family(c, &request, rank);
    request.op = RJ_OP(.kind = RJ_BROADCAST, .shape = request.input.shape);
    const uint64_t repeated = random_below(&c->rng, 1 << rank);
    const int lacking = (int)random_below(&c->rng, rank);
    const family_layout layout = draw_layout(c);
    for (int i = 0; i < 10; i++) {
        draw_member(&c->rng, request.unknown_extents, 100000 >> i, &request.op.shape);
        request.input.shape.count = rank - lacking;
        for (int a = lacking; a < rank; a++)
            request.input.shape.at[a - lacking] = repeated >> a & 1 ? 1 : request.op.shape.at[a];
        lay_out(&c->rng, layout, &request);
        if (!try_member(c, &request))
            return false;
    }
    return true;
}

static void tile_and_broadcast(void **state) {
    (void)state;
    sweep("tiles", 4 * DTYPE_COUNT, 60 * DTYPE_COUNT, tile_case);
    sweep("broadcasts", 3 * DTYPE_COUNT, 40 * DTYPE_COUNT, broadcast_case);
}

static bool gradient_case(sweep_case *c) {
    test_request request = flexible_request(c, draw_dtype(&c->rng));
    const int rank = (int)random_between(&c->rng, 1, 4);
    draw_family(c, &request, rank);
    request.op = RJ_OP(.kind = RJ_BROADCAST_GRADIENT, .shape = request.input.shape);
    if (c->index % 2) {
        request.op = RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = request.input.shape);
        for (int a = 0; a < rank; a++)
            request.input.shape.at[a] *= 2;
    }
    return try_family(c, &request, draw_layout(c), 5, 6000);
}

static void gradients(void **state) {
    (void)state;
    sweep("gradients", 20, 300, gradient_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_statistic_of_every_type),
        cmocka_unit_test(any_rank_axes_and_strides),
        cmocka_unit_test(crops_of_one_array),
        cmocka_unit_test(many_blocks_and_chunks),
        cmocka_unit_test(every_tail_length),
        cmocka_unit_test(tile_and_broadcast),
        cmocka_unit_test(gradients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
