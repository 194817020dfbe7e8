/* Normalisations of every type, layout and target against the reference. */
#include "tests/jit/flexible/family.h"
#include "tests/support/norm_draw.h"
#include "tests/support/sides.h"
#include "tests/support/ways.h"

#include <stdlib.h>

static rj_dtype draw_float(sweep_case *c) {
    return random_one_in(&c->rng, 2) ? RJ_F32 : (rj_dtype)random_between(&c->rng, RJ_F16, RJ_F64);
}

/* Each sweep goes round the ops as its first digit. */
static void draw_op(sweep_case *c, test_request *request) {
    norm_choose(request, (int)(c->index % NORM_COUNT));
    norm_draw_rest(&c->rng, request);
}

static bool finish_and_try(sweep_case *c, test_request *request) {
    draw_op(c, request);
    return try_any_way(c, request);
}

/* Each pass over the ops and types moves every pair on to the next form and target. */
static bool type_case(sweep_case *c) {
    int64_t digits = c->index;
    const int norm = take_digit(&digits, NORM_COUNT);
    test_request request = request_of(DTYPE_COUNT - take_digit(&digits, DTYPE_COUNT));
    const int64_t turn = digits + norm + request.input.dtype;
    request.options.cpu = test_targets[turn % TARGET_COUNT];
    layout_small(&c->rng, &request, turn % REDUCING_FORMS);
    if (random_one_in(&c->rng, 2))
        layout_disguise(&c->rng, &request);
    return finish_and_try(c, &request);
}

static void every_op_of_every_type(void **state) {
    (void)state;
    const int pass = NORM_COUNT * DTYPE_COUNT;
    sweep("types", pass, REDUCING_FORMS * TARGET_COUNT * pass / 5, type_case);
}

static bool view_case(sweep_case *c) {
    static const int ranks[] = {0, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 3, RJ_MAX_RANK};
    const int rank = ranks[c->index % COUNT_OF(ranks)];
    test_request request = on_any_target(&c->rng, draw_dtype(&c->rng));
    layout_small_view(&c->rng, &request, rank);
    return finish_and_try(c, &request);
}

static void any_rank_axes_and_strides(void **state) {
    (void)state;
    sweep("views", 65, 800, view_case);
}

/* Three dense axes, each at or next to the width of some vector or panel. */
static bool edge_case(sweep_case *c) {
    test_request request = on_any_target(&c->rng, draw_float(c));
    const int64_t reduced = 1 + c->index / NORM_COUNT % 7;
    request.input.shape = (rj_list)RJ_DIMS(1, 1, 1);
    draw_member(&c->rng, 7, 8000, &request.input.shape);
    for (int a = 0; a < 3; a++)
        if (reduced >> a & 1)
            list_append(&request.op.axes, a);
    return finish_and_try(c, &request);
}

static void extents_around_vectors_and_panels(void **state) {
    (void)state;
    sweep("edges", 7 * NORM_COUNT, 100 * NORM_COUNT, edge_case);
}

static bool empty_case(sweep_case *c) {
    test_request request = on_any_target(&c->rng, draw_dtype(&c->rng));
    const int64_t some = random_between(&c->rng, 1, 70), kind = c->index / NORM_COUNT % 3;
    layout_plain(&request, random_below(&c->rng, REDUCING_FORMS), kind == 2 ? 0 : some,
                 kind == 2 ? some : kind);
    draw_op(c, &request);
    request.op.with_stats = !is_softmax(&request.op);
    return try_any_way(c, &request);
}

static void no_slices_and_slices_of_no_element_or_one(void **state) {
    (void)state;
    sweep("empty", 3 * NORM_COUNT, 36 * NORM_COUNT, empty_case);
}

static bool stored_case(sweep_case *c) {
    test_request request = draw_request(&c->rng, draw_dtype(&c->rng));
    draw_op(c, &request);
    draw_storage(&c->rng, &request);
    return try_any_way(c, &request);
}

static void swapped_unaligned_and_packed_inputs(void **state) {
    (void)state;
    sweep("stored", 4 * NORM_COUNT, 60 * NORM_COUNT, stored_case);
}

/* Layer, group, instance and batch norms differ only in these patterns. */
static bool broadcast_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = on_any_target(&c->rng, RJ_F32);
    request.input.shape = (rj_list)RJ_DIMS(5, 9, 37);
    request.op = RJ_OP(.kind = RJ_LAYER_NORM, .axes = RJ_EMPTY, .with_stats = true);
    const int reduced = take_digit(&digits, 8), broadcast = (int)((digits + reduced) % 8);
    for (int a = 0; a < 3; a++)
        if (reduced >> a & 1)
            list_append(&request.op.axes, a);
    add_side(&request, RJ_WEIGHTS, RJ_F32, (uint64_t)broadcast);
    add_side(&request, RJ_BIAS, RJ_F32, random_bits(&c->rng));
    if (random_one_in(&c->rng, 2))
        add_side(&request, RJ_MASK, RJ_BOOL, random_bits(&c->rng));
    return try_any_way(c, &request);
}

static void patterns_of_broadcasting_over_every_axis_set(void **state) {
    (void)state;
    sweep("broadcast", 2 * 8, 2 * 8 * 8, broadcast_case);
}

/* Few long slices are shared out in chunks, and many short ones in units. The extents are odd, so
 * the last panel of one thread's share would overlap the share before it. */
static bool thread_case(sweep_case *c) {
    const kernel_form form = c->index % REDUCING_FORMS;
    test_request request =
        on_any_target(&c->rng, random_one_in(&c->rng, 5) ? draw_dtype(&c->rng) : draw_float(c));
    const bool is_longest = full_run() && random_one_in(&c->rng, 8);
    layout_large(&c->rng, &request, form, is_longest ? 1000000 : 140000);
    rj_list *shape = &request.input.shape;
    for (int a = 0; a < shape->count; a++)
        shape->at[a] -= shape->at[a] > 2 && shape->at[a] % 2 == 0;
    if (!is_longest && random_one_in(&c->rng, 4))
        layout_disguise(&c->rng, &request);
    return finish_and_try(c, &request);
}

static void many_blocks_on_threads(void **state) {
    (void)state;
    ways_run = (way_counts){0};
    sweep("threads", REDUCING_FORMS * NORM_COUNT, 8 * REDUCING_FORMS * NORM_COUNT, thread_case);
    if (!getenv("REDJIT_CASE"))
        assert_true(ways_run.in_place_on_threads > 0 && ways_run.in_chunks > 0);
}

static bool large_view_case(sweep_case *c) {
    test_request request = on_any_target(&c->rng, draw_float(c));
    layout_large_view(&c->rng, &request, 150000);
    return finish_and_try(c, &request);
}

static void views_beyond_the_cache(void **state) {
    (void)state;
    sweep("large views", NORM_COUNT, 20 * NORM_COUNT, large_view_case);
}

/* One flexible kernel on many shapes. The last is large enough for threads. */
static bool family_case(sweep_case *c) {
    enum { MEMBERS = 10 };
    const int rank = (int)random_between(&c->rng, 1, 3);
    const family_layout layout = random_one_in(&c->rng, 3) ? random_below(&c->rng, 3) : DENSE;
    test_request family = flexible_request(c, draw_float(c));
    family.unknown_extents = (UINT64_C(1) << (rank - (rank > 1 && random_one_in(&c->rng, 3)))) - 1;
    family.op.axes = layout_any_axes(&c->rng, rank);
    for (int a = 0; a < rank; a++)
        list_append(&family.input.shape, 1 + draw_extent(&c->rng, 50));
    norm_choose(&family, (int)(c->index % NORM_COUNT));
    norm_draw_attributes(&c->rng, &family);
    const uint64_t broadcast = random_bits(&c->rng);
    const int64_t side = random_below(&c->rng, 3);
    for (int i = 0; i < MEMBERS; i++) {
        test_request request = family;
        draw_member(&c->rng, request.unknown_extents, i == MEMBERS - 1 ? 100000 : 3000,
                    &request.input.shape);
        lay_out(&c->rng, layout, &request);
        if (side == 1)
            add_side(&request, RJ_MASK, RJ_BOOL, broadcast);
        if (side == 2 && request.op.kind <= RJ_RMS_NORM)
            add_side(&request, RJ_WEIGHTS, request.input.dtype, broadcast);
        if (!sweep_compile(c, &request, NULL))
            return false;
        sweep_fill(c);
        if (!verify_all_ways(c))
            return false;
    }
    return true;
}

static void families_of_shapes(void **state) {
    (void)state;
    sweep("families", 2 * NORM_COUNT, 30 * NORM_COUNT, family_case);
}

static bool twin_case(sweep_case *c) {
    test_request request = draw_request(&c->rng, draw_float(c));
    draw_op(c, &request);
    if (random_one_in(&c->rng, 2)) /* it shows the order of the additions */
        request.op.out_dtype = RJ_F64;
    return try_by_policy(c, &request);
}

static void twins_have_the_bits_of_the_policy(void **state) {
    (void)state;
    ways_run = (way_counts){0};
    sweep("twins", 3 * NORM_COUNT, 60 * NORM_COUNT, twin_case);
    if (!getenv("REDJIT_CASE"))
        assert_true(ways_run.by_twins > 0 && ways_run.in_place > 0);
}

/* An argument narrows the run to the tests that match it, such as "*threads". */
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_op_of_every_type),
        cmocka_unit_test(any_rank_axes_and_strides),
        cmocka_unit_test(extents_around_vectors_and_panels),
        cmocka_unit_test(no_slices_and_slices_of_no_element_or_one),
        cmocka_unit_test(swapped_unaligned_and_packed_inputs),
        cmocka_unit_test(patterns_of_broadcasting_over_every_axis_set),
        cmocka_unit_test(many_blocks_on_threads),
        cmocka_unit_test(views_beyond_the_cache),
        cmocka_unit_test(families_of_shapes),
        cmocka_unit_test(twins_have_the_bits_of_the_policy),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
