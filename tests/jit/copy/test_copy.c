/* Tile and broadcast bit for bit, and their gradients. */
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <string.h>

enum { SIDE_ELEMENTS = 300 };

/* A small shape, the multiples that grow it, and the large shape that they give. */
typedef struct {
    rj_list small, multiples, large;
} growth;

static int draw_rank(random_source *rng) {
    return random_one_in(rng, 16) ? RJ_MAX_RANK : (int)random_below(rng, 5);
}

static growth draw_growth(random_source *rng, bool broadcasts) {
    growth g = {.large = RJ_EMPTY};
    g.small = layout_any_shape(rng, draw_rank(rng), SIDE_ELEMENTS);
    g.multiples = layout_any_shape(rng, draw_rank(rng), SIDE_ELEMENTS);
    const int rank = g.small.count > g.multiples.count ? g.small.count : g.multiples.count;
    for (int back = rank; back > 0; back--) {
        const int64_t multiple = list_from_end(&g.multiples, back);
        if (broadcasts && multiple != 1 && back <= g.small.count) {
            if (random_one_in(rng, 2))
                g.small.at[g.small.count - back] = 1;
            else
                g.multiples.at[g.multiples.count - back] = 1;
        }
        list_append(&g.large, list_from_end(&g.small, back) * list_from_end(&g.multiples, back));
    }
    return g;
}

static bool vary_and_try(sweep_case *c, test_request *request) {
    request->options.cpu = RANDOM_PICK(&c->rng, test_targets);
    if (random_one_in(&c->rng, 2))
        request->input.strides = layout_any_strides(&c->rng, &request->input.shape, true);
    if (random_one_in(&c->rng, 3))
        draw_out_strides(&c->rng, request);
    return sweep_try(c, request, is_copy(&request->op) ? "copy" : NULL);
}

static bool copy_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = request_of(take_digit(&digits, DTYPE_COUNT) + 1);
    const bool broadcasts = take_digit(&digits, 2);
    const growth g = draw_growth(&c->rng, broadcasts);
    request.input.shape = g.small;
    request.op = broadcasts ? RJ_OP(.kind = RJ_BROADCAST, .shape = g.large)
                            : RJ_OP(.kind = RJ_TILE, .multiples = g.multiples);
    return vary_and_try(c, &request);
}

static void tile_and_broadcast(void **state) {
    (void)state;
    sweep("copies", 20 * DTYPE_COUNT, 300 * DTYPE_COUNT, copy_case);
}

static bool large_copy_case(sweep_case *c) {
    static const rj_list shapes[][2] = {
        {RJ_DIMS(100003, 3), RJ_DIMS(1, 4)}, {RJ_DIMS(5), RJ_DIMS(200001)},
        {RJ_DIMS(300007), RJ_DIMS(3)},       {RJ_DIMS(70001, 1), RJ_DIMS(1, 13)},
        {RJ_DIMS(301, 517), RJ_DIMS(3, 2)},  {RJ_DIMS(1), RJ_DIMS(1000003)},
    };
    const rj_list *pair = shapes[c->index % COUNT_OF(shapes)];
    test_request request = request_of(draw_dtype(&c->rng));
    request.input.shape = pair[0];
    request.op = RJ_OP(.kind = RJ_TILE, .multiples = pair[1]);
    return vary_and_try(c, &request);
}

static void large_tiles(void **state) {
    (void)state;
    sweep("large-copies", 18, 180, large_copy_case);
}

/* Copies whose schedule has a certain trait, on every target. */
static bool trait_case(sweep_case *c) {
    static const struct {
        rj_dtype dtype;
        rj_list shape, strides, multiples;
        const char *trait;
    } cases[] = {
        {RJ_I8, RJ_DIMS(25, 2046), RJ_DIMS(1, 25), RJ_DIMS(3, 1), "staged"},
        /* A buffer so small that its loads have constant addresses. */
        {RJ_F32, RJ_DIMS(74, 16, 4), RJ_DIMS(64, 1, 16), RJ_DIMS(1, 13, 4), "elements"},
        {RJ_F16, RJ_DIMS(301, 197), RJ_DIMS(-1, 2048), RJ_DIMS(1, 3), "fetched first"},
        {RJ_F64, RJ_DIMS(401, 403), RJ_DIMS(1, 401), RJ_DIMS(1, 4), "source and output"},
        {RJ_F64, RJ_DIMS(50001), {0}, RJ_DIMS(43), "unit's output"},
#ifdef __x86_64__
        {RJ_F64, RJ_DIMS(300007), {0}, RJ_DIMS(14), "past the cache"},
#endif
    };
    int64_t digits = c->index;
    const char *cpu = test_targets[take_digit(&digits, TARGET_COUNT)];
    digits %= COUNT_OF(cases);
    test_request request = request_of(cases[digits].dtype);
    request.options.cpu = cpu;
    request.input.shape = cases[digits].shape;
    request.input.strides = cases[digits].strides;
    request.op = RJ_OP(.kind = RJ_TILE, .multiples = cases[digits].multiples);
    char *plan;
    assert_int_equal(
        rj_dump(&request.op, &request.input, 1, &request.options, RJ_STAGE_PLAN, &plan, NULL),
        RJ_OK);
    const bool has_trait = strstr(plan, cases[digits].trait);
    rj_free(plan);
    return sweep_try(c, &request, "copy") &&
           (has_trait || trial_fail(&c->trial, "the schedule lacks \"%s\"", cases[digits].trait));
}

static void staged_prefetched_and_streamed(void **state) {
    (void)state;
    sweep("copy-traits", 6 * TARGET_COUNT, 6 * TARGET_COUNT, trait_case);
}

/* A dense source with its axes in any order, which is mostly staged. */
static bool permuted_case(sweep_case *c) {
    static const int64_t extents[] = {2, 3, 5, 8, 13, 32, 49, 130};
    enum { MOST_AXES = 6, ELEMENTS = 5000 };
    test_request request = request_of(draw_dtype(&c->rng));
    rj_tensor *input = &request.input;
    input->shape = input->strides = (rj_list)RJ_EMPTY;
    request.op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_EMPTY);
    for (int64_t count = 1; count < ELEMENTS && input->shape.count < MOST_AXES;) {
        list_append(&input->shape, RANDOM_PICK(&c->rng, extents));
        list_append(&input->strides, 0);
        list_append(&request.op.multiples, random_one_in(&c->rng, 4) ? 3 : 1);
        count *= list_from_end(&input->shape, 1);
    }
    int order[MOST_AXES];
    random_order(&c->rng, (int)input->shape.count, order);
    for (int64_t i = 0, stride = 1; i < input->shape.count; stride *= input->shape.at[order[i++]])
        input->strides.at[order[i]] = random_one_in(&c->rng, 6) ? -stride : stride;
    request.options.cpu = RANDOM_PICK(&c->rng, test_targets);
    if (random_one_in(&c->rng, 3))
        draw_out_strides(&c->rng, &request);
    return sweep_try(c, &request, "copy");
}

static void permuted_sources(void **state) {
    (void)state;
    sweep("permuted-copies", 60, 600, permuted_case);
}

static bool gradient_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = request_of(take_digit(&digits, DTYPE_COUNT) + 1);
    const bool broadcasts = take_digit(&digits, 2);
    const growth g = draw_growth(&c->rng, broadcasts);
    const view repeats = view_of(&g.multiples, &(rj_list){0});
    request.input.shape = g.large;
    request.op = broadcasts ? RJ_OP(.kind = RJ_BROADCAST_GRADIENT)
                            : RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = g.multiples);
    /* Unless a multiple is 0, the gradient of tile can find its shape by division. */
    if (broadcasts || view_count(&repeats) == 0 || random_one_in(&c->rng, 2))
        request.op.shape = g.small;
    if (random_one_in(&c->rng, 5))
        request.op.out_dtype = draw_dtype(&c->rng);
    return vary_and_try(c, &request);
}

static void gradients(void **state) {
    (void)state;
    sweep("gradients", 8 * DTYPE_COUNT, 100 * DTYPE_COUNT, gradient_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tile_and_broadcast),
        cmocka_unit_test(large_tiles),
        cmocka_unit_test(staged_prefetched_and_streamed),
        cmocka_unit_test(permuted_sources),
        cmocka_unit_test(gradients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
