/* Medians and quantiles of every type, method, layout and target against a plain sort. */
#include "tests/jit/flexible/family.h"
#include "tests/support/select_draw.h"
#include "tests/support/sides.h"
#include "tests/support/ways.h"

#include <stdlib.h>

static bool finish_and_try(sweep_case *c, test_request *request) {
    if (random_one_in(&c->rng, 3))
        draw_masks(&c->rng, request);
    if (random_one_in(&c->rng, 6))
        draw_out_strides(&c->rng, request);
    return try_any_way(c, request);
}

static bool draw_and_try(sweep_case *c, test_request *request) {
    select_draw(&c->rng, request);
    return finish_and_try(c, request);
}

static bool try_once(sweep_case *c, const test_request *request) {
    if (!sweep_compile(c, request, NULL))
        return false;
    sweep_fill(c);
    return verify_all_ways(c);
}

/* One flexible kernel has them all, as a network and as a scan. */
static bool length_case(sweep_case *c) {
    enum { LONGEST = 300 };
    int64_t digits = c->index;
    test_request family = flexible_request(c, 1 + take_digit(&digits, DTYPE_COUNT));
    const int64_t turn = digits + family.input.dtype;
    const kernel_form form = turn % 2 ? FORM_ROW : FORM_COLUMN;
    layout_plain(&family, form, 1, 1);
    select_choose(&c->rng, &family, (int)(turn % (METHOD_COUNT + 1)));
    family.op.q.count = family.op.q.count > 3 ? 3 : family.op.q.count;
    for (int64_t count = 1; count <= LONGEST; count++) {
        test_request request = family;
        const bool is_wide = count <= 40 || full_run() || random_one_in(&c->rng, 4);
        request.op.axes = (rj_list){0};
        layout_plain(&request, form, is_wide ? 33 : 2, count);
        request.input.strides = (rj_list){0};
        request.unknown_extents = 3;
        if (!try_once(c, &request))
            return false;
    }
    return true;
}

static void every_length_of_every_type(void **state) {
    (void)state;
    sweep("lengths", DTYPE_COUNT, DTYPE_COUNT * (METHOD_COUNT + 1), length_case);
}

/* Each length has a network of its own, pruned to the ranks that are wanted. */
static bool unrolled_case(sweep_case *c) {
    test_request request = on_any_target(&c->rng, draw_dtype(&c->rng));
    layout_plain(&request, random_below(&c->rng, REDUCING_FORMS), random_between(&c->rng, 32, 70),
                 1 + c->index % 33);
    select_draw(&c->rng, &request);
    if (random_one_in(&c->rng, 4))
        draw_masks(&c->rng, &request);
    return try_by_kernel(c, &request);
}

static void every_unrolled_network(void **state) {
    (void)state;
    sweep("unrolled", 33, 30 * 33, unrolled_case);
}

static bool method_case(sweep_case *c) {
    const int method = (int)(c->index % (METHOD_COUNT + 1));
    test_request request = on_any_target(&c->rng, 1 + c->index % DTYPE_COUNT);
    layout_small(&c->rng, &request, random_below(&c->rng, REDUCING_FORMS));
    if (random_one_in(&c->rng, 2))
        layout_disguise(&c->rng, &request);
    select_choose(&c->rng, &request, method);
    return finish_and_try(c, &request);
}

/* The two counts have no common factor, so the long run meets every pair. */
static void every_method(void **state) {
    (void)state;
    sweep("methods", 2 * (METHOD_COUNT + 1), 4 * DTYPE_COUNT * (METHOD_COUNT + 1), method_case);
}

static bool view_case(sweep_case *c) {
    static const int ranks[] = {0, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 3, RJ_MAX_RANK};
    const int rank = ranks[c->index % COUNT_OF(ranks)];
    test_request request = on_any_target(&c->rng, draw_dtype(&c->rng));
    layout_small_view(&c->rng, &request, rank);
    return draw_and_try(c, &request);
}

static void any_rank_axes_and_strides(void **state) {
    (void)state;
    sweep("views", 39, 1000, view_case);
}

static bool stored_case(sweep_case *c) {
    test_request request = draw_request(&c->rng, draw_dtype(&c->rng));
    select_draw(&c->rng, &request);
    if (random_one_in(&c->rng, 2))
        draw_masks(&c->rng, &request);
    draw_storage(&c->rng, &request);
    return try_any_way(c, &request);
}

static void swapped_unaligned_and_packed_inputs(void **state) {
    (void)state;
    sweep("stored", 16, 400, stored_case);
}

/* Around the most that a network takes, that the stack holds, and that scratch holds. */
static bool middling_case(sweep_case *c) {
    static const int64_t edges[] = {512, 1024, 1350, 1600, 2016, 2700, 4064, 8160, 8192, 16384};
    static const int64_t widths[] = {1, 2, 3, 5, 9, 33};
    const int64_t count = edges[c->index % COUNT_OF(edges)] + random_between(&c->rng, -17, 17);
    test_request request = on_any_target(&c->rng, draw_dtype(&c->rng));
    layout_plain(&request, random_below(&c->rng, REDUCING_FORMS),
                 count < 1100 ? 33 : widths[random_below(&c->rng, 5)], count);
    return draw_and_try(c, &request);
}

static void lengths_at_which_the_way_changes(void **state) {
    (void)state;
    sweep("middling", 20, 600, middling_case);
}

/* The function has only its stack, and takes several rounds. Threads share units or passes. */
static bool long_case(sweep_case *c) {
    const kernel_form form = c->index % REDUCING_FORMS;
    const int64_t elements = full_run() && random_one_in(&c->rng, 8) ? 2000000 : 280000;
    test_request request = on_any_target(&c->rng, draw_dtype(&c->rng));
    if (random_one_in(&c->rng, 4))
        layout_large_view(&c->rng, &request, elements);
    else if (random_one_in(&c->rng, 2))
        layout_plain(&request, form, 1 + c->index % 2, elements / (1 + c->index % 2) - c->index);
    else
        layout_large(&c->rng, &request, form, elements);
    return draw_and_try(c, &request);
}

static void long_slices_on_threads(void **state) {
    (void)state;
    ways_run = (way_counts){0};
    sweep("long", 3 * REDUCING_FORMS, 80 * REDUCING_FORMS, long_case);
    if (!getenv("REDJIT_CASE"))
        assert_true(ways_run.on_threads > 0 && ways_run.in_chunks > 0);
}

/* One flexible kernel on many shapes, of which some are empty and the last is long. */
static bool family_case(sweep_case *c) {
    enum { MEMBERS = 10 };
    const int rank = (int)random_between(&c->rng, 1, 3);
    const family_layout layout = random_below(&c->rng, 3);
    test_request family = flexible_request(c, draw_dtype(&c->rng));
    family.unknown_extents = (UINT64_C(1) << (rank - (rank > 1 && random_one_in(&c->rng, 3)))) - 1;
    family.op.axes = layout_any_axes(&c->rng, rank);
    for (int a = 0; a < rank; a++)
        list_append(&family.input.shape, a ? 1 + draw_extent(&c->rng, 50) : 0);
    select_draw(&c->rng, &family);
    const uint64_t broadcast = random_bits(&c->rng);
    for (int i = 0; i < MEMBERS; i++) {
        test_request request = family;
        if (i > 0)
            draw_member(&c->rng, request.unknown_extents, i == MEMBERS - 1 ? 100000 : 3000,
                        &request.input.shape);
        lay_out(&c->rng, layout, &request);
        if (c->index % 3 == 0)
            add_side(&request, RJ_MASK, RJ_BOOL, broadcast);
        if (!try_once(c, &request))
            return false;
    }
    return true;
}

static void families_of_shapes(void **state) {
    (void)state;
    sweep("families", 6, 150, family_case);
}

/* An argument narrows the run to the tests that match it, such as "*threads". */
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_of_every_type),
        cmocka_unit_test(every_unrolled_network),
        cmocka_unit_test(every_method),
        cmocka_unit_test(any_rank_axes_and_strides),
        cmocka_unit_test(swapped_unaligned_and_packed_inputs),
        cmocka_unit_test(lengths_at_which_the_way_changes),
        cmocka_unit_test(long_slices_on_threads),
        cmocka_unit_test(families_of_shapes),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
