/* A plan's loops make exactly the visits that the request's logical axes make. */
#include "shape/plan/exact.h"
#include "tests/shape/expect.h"
#include "tests/support/random.h"
#include "tests/support/sweep.h"

#include <stdlib.h>

enum { MAX_AXES = 4, MAX_EXTENT = 3, MAX_VISITS = 9 * 9 * 9 * 9 };

typedef struct {
    int64_t in;
    int64_t out;
    int64_t index;
} visit;

/* Coordinate c of the large side (a reduction's input, a copy's output) meets c % small on the
 * other. All lists have the full rank; the small side's operand lacks the `hidden` axes. */
typedef struct {
    rj_kind kind;
    bool wants_index;
    unsigned reduced;
    unsigned hidden;
    rj_list small;
    rj_list multiples;
    rj_list large;
    rj_list in_strides;
    rj_list out_strides;
    bool in_dense;
    bool out_dense;
} example;

static int below(int limit) {
    static random_source rng;
    return (int)random_below(&rng, limit);
}

static bool copies(const example *e) {
    return e->kind == RJ_TILE || e->kind == RJ_BROADCAST;
}

static int64_t random_extent(void) {
    return below(30) == 0 ? 0 : 1 + below(MAX_EXTENT);
}

/* C order; or else any order of the axes, with gaps and reversals. */
static rj_list disjoint_strides(const rj_list *shape, bool dense) {
    rj_list strides = {.set = true, .count = shape->count};
    int64_t span = 1;
    for (int placed = 0; placed < shape->count; placed++) {
        int axis = dense ? shape->count - 1 - placed : below(shape->count);
        while (strides.at[axis] != 0)
            axis = (axis + 1) % shape->count;
        span += !dense && below(4) == 0;
        strides.at[axis] = !dense && below(3) == 0 ? -span : span;
        span *= shape->at[axis] ? shape->at[axis] : 1;
    }
    return strides;
}

static void add_axis(example *e, int a, bool may_hide) {
    const bool tiles = e->kind == RJ_TILE || e->kind == RJ_TILE_GRADIENT;
    const bool repeats = tiles || below(2);
    e->small.at[a] = tiles || !repeats ? random_extent() : 1;
    e->multiples.at[a] = repeats ? random_extent() : 1;
    if (e->wants_index && e->multiples.at[a] == 0)
        e->multiples.at[a] = 2;
    e->large.at[a] = e->small.at[a] * e->multiples.at[a];
    e->reduced |= (unsigned)repeats << a;

    const bool leads = e->small.at[a] == 1 && e->hidden == (1U << a) - 1;
    e->hidden |= (unsigned)(may_hide && (e->kind == RJ_REDUCE ? repeats : leads)) << a;
}

static example random_example(void) {
    example e = {.kind = below(2) ? RJ_REDUCE : (rj_kind)(RJ_TILE + below(4))};
    e.wants_index = e.kind == RJ_REDUCE && below(2);
    e.small = e.multiples = e.large = (rj_list){.set = true, .count = below(MAX_AXES + 1)};
    const bool may_hide = below(2);
    for (int a = 0; a < e.large.count; a++)
        add_axis(&e, a, may_hide);

    e.in_dense = below(4) == 0;
    e.out_dense = below(2) == 0;
    e.in_strides = disjoint_strides(copies(&e) ? &e.small : &e.large, e.in_dense);
    e.out_strides = disjoint_strides(copies(&e) ? &e.large : &e.small, e.out_dense);
    if (!e.in_dense && below(2)) /* small strides overlap, tie and line up by chance */
        for (int a = 0; a < e.large.count; a++)
            e.in_strides.at[a] = below(9) - 4;
    return e;
}

static rj_list without(const rj_list *list, unsigned axes) {
    rj_list rest = RJ_EMPTY;
    for (int a = 0; a < list->count; a++)
        if (!(axes >> a & 1))
            rest.at[rest.count++] = list->at[a];
    return rest;
}

static rj_op op_of(const example *e) {
    rj_op op = RJ_OP(.kind = e->kind);
    if (e->kind == RJ_REDUCE) {
        op.stats = (rj_stats)RJ_STATS(e->wants_index ? RJ_ARGMAX : RJ_SUM);
        op.axes = without(&(rj_list){true, e->large.count, {0, 1, 2, 3}}, ~e->reduced);
        op.keepdims = e->hidden ? RJ_NO : RJ_YES;
    }
    if (e->kind == RJ_TILE || e->kind == RJ_TILE_GRADIENT)
        op.multiples = e->multiples;
    if (e->kind == RJ_BROADCAST)
        op.shape = e->large;
    if (e->kind == RJ_TILE_GRADIENT || e->kind == RJ_BROADCAST_GRADIENT)
        op.shape = without(&e->small, e->hidden);
    return op;
}

static rj_plan plan_of(const example *e) {
    const unsigned in_lacks = copies(e) ? e->hidden : 0;
    const rj_op op = op_of(e);
    rj_tensor input =
        RJ_TENSOR(.dtype = RJ_F32, .shape = without(copies(e) ? &e->small : &e->large, in_lacks));
    if (!e->in_dense)
        input.strides = without(&e->in_strides, in_lacks);
    const rj_list out_strides = without(&e->out_strides, copies(e) ? 0 : e->hidden);
    rj_plan plan;
    expect_ok(rj_plan_make(&op, &input, 1, e->out_dense ? NULL : &out_strides, &plan));
    return plan;
}

static int64_t product(const rj_list *list) {
    int64_t result = 1;
    for (int a = 0; a < list->count; a++)
        result *= list->at[a];
    return result;
}

static visit visit_by_axes(const example *e, int64_t position) {
    visit at = {0};
    int64_t index_step = 1;
    for (int a = e->large.count - 1; a >= 0; a--) {
        const int64_t large = position % e->large.at[a];
        const int64_t small = large % e->small.at[a];
        position /= e->large.at[a];
        at.in += (copies(e) ? small : large) * e->in_strides.at[a];
        at.out += (copies(e) ? large : small) * e->out_strides.at[a];
        if (e->wants_index && (e->reduced >> a & 1)) {
            at.index += large * index_step;
            index_step *= e->large.at[a];
        }
    }
    return at;
}

static visit visit_by_loops(const rj_plan *plan, int64_t position) {
    visit at = {plan->in_starts[RJ_OPERAND_DATA], plan->out_start, plan->index_start};
    for (const rj_loop *loop = plan->loops; loop < plan->loops + plan->loop_count; loop++) {
        const int64_t step = position % loop->extent;
        position /= loop->extent;
        at.in += step * loop->in;
        at.out += step * loop->out;
        at.index += step * loop->index;
    }
    return at;
}

static int compare_visits(const void *a, const void *b) {
    return memcmp(a, b, sizeof(visit));
}

static void expect_same_visits(const example *e, const rj_plan *plan) {
    static visit by_axes[MAX_VISITS];
    static visit by_loops[MAX_VISITS];
    const int64_t visits = product(&e->large);
    assert_int_equal(plan->outputs, product(copies(e) ? &e->large : &e->small));
    assert_int_equal(plan->outputs * plan->count, visits);
    if (visits == 0)
        return;

    int64_t steps = 1;
    for (int64_t i = 0; i < plan->loop_count; i++)
        steps *= plan->loops[i].extent;
    assert_int_equal(steps, visits);
    for (int64_t position = 0; position < visits; position++) {
        by_axes[position] = visit_by_axes(e, position);
        by_loops[position] = visit_by_loops(plan, position);
    }
    qsort(by_axes, (size_t)visits, sizeof(visit), compare_visits);
    qsort(by_loops, (size_t)visits, sizeof(visit), compare_visits);
    assert_memory_equal(by_axes, by_loops, (size_t)visits * sizeof(visit));
}

/* What plan.h promises of the order, and that nothing is left to merge. */
static void expect_canonical(const example *e, const rj_plan *plan) {
    uint64_t previous = 0;
    for (const rj_loop *loop = plan->loops; loop < plan->loops + plan->loop_count; loop++) {
        const int64_t leading = copies(e) ? loop->out : loop->in;
        const uint64_t zero_last = (uint64_t)leading - 1;
        assert_true(loop->extent >= 2 && leading >= 0 && zero_last >= previous);
        previous = zero_last;
        for (const rj_loop *inner = plan->loops; inner < loop; inner++)
            assert_false(loop->in == inner->in * inner->extent &&
                         loop->out == inner->out * inner->extent &&
                         loop->index == inner->index * inner->extent);
    }
}

static int example_count(void) {
    return full_run() ? 1000000 : 20000;
}

static void plans_visit_what_the_axes_do(void **state) {
    (void)state;
    for (int i = 0; i < example_count(); i++) {
        const example e = random_example();
        const rj_plan plan = plan_of(&e);
        expect_same_visits(&e, &plan);
        expect_canonical(&e, &plan);
    }
}

static void swap_axes(example *e, int a, int b) {
    rj_list *lists[] = {&e->small, &e->multiples, &e->large, &e->in_strides, &e->out_strides};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) {
        const int64_t first = lists[i]->at[a];
        lists[i]->at[a] = lists[i]->at[b];
        lists[i]->at[b] = first;
    }
    if ((e->reduced >> a ^ e->reduced >> b) & 1)
        e->reduced ^= 1U << a | 1U << b;
}

static void transposing_both_operands_keeps_the_plan(void **state) {
    (void)state;
    for (int i = 0; i < example_count(); i++) {
        example e = random_example();
        if (e.large.count < 2 || e.wants_index)
            continue;
        const rj_plan plan = plan_of(&e);
        e.in_dense = e.out_dense = false;
        e.hidden = 0;
        swap_axes(&e, 0, 1 + below(e.large.count - 1));
        const rj_plan transposed = plan_of(&e);
        assert_memory_equal(&plan, &transposed, rj_plan_size(&plan));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_visit_what_the_axes_do),
        cmocka_unit_test(transposing_both_operands_keeps_the_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
