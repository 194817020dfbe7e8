/* Masks, weights, initial values, times and stored forms, against the reference. Each request runs
 * by one of the ways in: an exact kernel, a flexible one, the policy and its twin, or accumulators.
 */
#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/run.h"
#include "tests/support/sides.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <math.h>
#include <string.h>

static const rj_stat weighted_stats[] = {RJ_SUM, RJ_MEAN,       RJ_VAR,        RJ_STD,  RJ_L1,
                                         RJ_L2,  RJ_SUM_SQUARE, RJ_WEIGHT_SUM, RJ_COUNT};

/* The ways in */

static bool passes(sweep_case *c, rj_status status) {
    return status == RJ_OK || trial_fail(&c->trial, "refused: %s", rj_last_error());
}

static int rounds_for(const trial *t) {
    return view_count(&t->in_view) > 20000 ? 2 : full_run() ? 24 : 6;
}

static bool by_kernel(sweep_case *c, const test_request *request) {
    bool right = sweep_compile(c, request, NULL);
    for (int round = 0; right && round < rounds_for(&c->trial); round++) {
        sweep_fill(c);
        right = sweep_verify(c);
    }
    if (!right)
        return false;
    const uint64_t digest = trial_digest(&c->trial);
    trial_place(&c->trial, AGAINST_START, 0);
    return run_kernel(&c->trial, c->kernel, &RJ_RUN_OPTIONS(.threads = 3)) &&
           (trial_digest(&c->trial) == digest || trial_fail(&c->trial, "threads change the bits"));
}

static bool by_flexible_kernel(sweep_case *c, test_request *request) {
    draw_unknowns(&c->rng, request);
    return by_kernel(c, request);
}

static bool by_policy(sweep_case *c, const test_request *request) {
    trial *t = &c->trial;
    rj_kernel *twin = NULL;
    bool right = sweep_prepare(c, request, &twin);
    for (int round = 0; right && round < rounds_for(t); round++) {
        sweep_fill(c);
        trial_place(t, round % 2 ? AGAINST_START : AGAINST_END, 0);
        right = run_kernel(t, c->kernel, NULL) && check_outputs(t);
        const uint64_t digest = trial_digest(t);
        trial_place(t, round % 2 ? AGAINST_END : AGAINST_START, 0);
        right = right && run_kernel(t, twin, NULL) &&
                (trial_digest(t) == digest || trial_fail(t, "the twin's bits differ"));
    }
    rj_kernel_release(twin);
    return right;
}

/* Feeds the elements from `begin` to below `end` along the axis. */
static bool feed(sweep_case *c, rj_accumulator *accumulator, int axis, int64_t begin, int64_t end) {
    const test_request *request = &c->trial.request;
    test_inputs inputs = request_inputs(request);
    const void *data[MOST_INPUTS];
    for (size_t i = 0; i < inputs.count; i++) {
        rj_tensor *input = &inputs.at[i];
        const view axes = view_of(&input->shape, &input->strides);
        const int own = axis - (request->input.shape.count - axes.rank);
        input->strides = rj_list_of(axes.strides, (size_t)axes.rank);
        data[i] = c->trial.inputs[i];
        if (own < 0 || (i > 0 && axes.extents[own] == 1))
            continue;
        const int unit = input->strides_in_bytes ? 1 : element_types[input->dtype].bytes;
        data[i] = (const char *)data[i] + (begin < end ? begin * axes.strides[own] * unit : 0);
        input->shape.at[own] = end - begin;
    }
    return passes(c, rj_accumulator_update(accumulator, inputs.at, data, inputs.count, NULL, NULL));
}

static bool start(sweep_case *c, rj_accumulator **accumulator) {
    const test_request *request = &c->trial.request;
    rj_tensor inputs[2] = {RJ_TENSOR(.dtype = request->input.dtype, .shape = request->input.shape)};
    size_t count = 1;
    for (int i = 0; i < request->side_count; i++)
        if (request->sides[i].role == RJ_WEIGHTS)
            inputs[count++] = RJ_TENSOR(.dtype = request->sides[i].dtype, .role = RJ_WEIGHTS);
    return passes(c, rj_accumulator_create(c->context, &request->op, inputs, count,
                                           &request->options, accumulator));
}

static bool save_and_load(sweep_case *c, rj_accumulator **accumulator) {
    void *bytes;
    size_t size;
    if (!passes(c, rj_accumulator_save(*accumulator, &bytes, &size)))
        return false;
    rj_accumulator_destroy(*accumulator);
    const rj_status status =
        rj_accumulator_load(c->context, bytes, size, &c->trial.request.options, accumulator);
    rj_free(bytes);
    return passes(c, status);
}

/* Two batches go to one accumulator, and a third to another, which is saved and merged in. */
static bool by_accumulators(sweep_case *c, const test_request *request, int axis) {
    trial *t = &c->trial;
    const int64_t extent = request->input.shape.at[axis];
    const int64_t first = random_between(&c->rng, 0, extent);
    const int64_t second = random_one_in(&c->rng, 2) ? extent - first / 2 : extent;
    bool right = sweep_open(c, request);
    for (int round = 0; right && round < rounds_for(t); round++) {
        rj_accumulator *early = NULL, *late = NULL;
        sweep_fill(c);
        trial_place(t, round % 2 ? AGAINST_START : AGAINST_END, 0);
        right =
            start(c, &early) && start(c, &late) && feed(c, early, axis, 0, first / 2) &&
            feed(c, early, axis, first / 2, second) && feed(c, late, axis, second, extent) &&
            save_and_load(c, &late) && passes(c, rj_accumulator_merge(early, late)) &&
            passes(c, rj_accumulator_read(early, t->outputs, (size_t)t->inference.output_count)) &&
            check_outputs(t);
        rj_accumulator_destroy(early);
        rj_accumulator_destroy(late);
    }
    return right;
}

/* Or -1. */
static int first_reduced_axis(const test_request *request) {
    rj_inference inference = RJ_INFERENCE();
    const test_inputs inputs = request_inputs(request);
    (void)rj_infer(&request->op, inputs.at, inputs.count, &inference);
    return inference.reduced_axes.count ? (int)inference.reduced_axes.at[0] : -1;
}

/* Exact kernels come up most, since the others take several compiles. */
static bool by_any_way(sweep_case *c, test_request *request) {
    const int64_t way = random_below(&c->rng, 12);
    if (way == 0)
        return by_flexible_kernel(c, request);
    if (way <= 2)
        return by_policy(c, request);
    if (way == 3 && first_reduced_axis(request) >= 0)
        return by_accumulators(c, request, first_reduced_axis(request));
    return by_kernel(c, request);
}

/* Requests */

static bool takes(const rj_op *op, bool (*property)(const rj_stat_row *)) {
    for (int i = 0; i < op->stats.count; i++)
        if (property(&rj_stat_rows[op->stats.at[i]]))
            return true;
    return false;
}

static bool needs_element(const rj_stat_row *stat) {
    return stat->needs_element;
}

static bool takes_initial(const rj_stat_row *stat) {
    return stat->takes_initial;
}

/* Gives the slices an element, if the statistics need one. */
static void set_stat(test_request *request, rj_stat stat) {
    request->op.stats.at[request->op.stats.count++] = stat;
    for (int a = 0; takes(&request->op, needs_element) && a < request->input.shape.count; a++)
        request->input.shape.at[a] += request->input.shape.at[a] == 0;
}

static void draw_initial(sweep_case *c, test_request *request) {
    static const rj_number numbers[] = {
        RJ_SIGNED(0),         RJ_SIGNED(1),         RJ_SIGNED(-3),       RJ_SIGNED(100),
        RJ_SIGNED(INT64_MIN), RJ_SIGNED(INT64_MAX), RJ_UNSIGNED(~1ULL),  RJ_FLOAT(2),
        RJ_FLOAT(-0.75),      RJ_FLOAT(INFINITY),   RJ_FLOAT(-INFINITY), RJ_FLOAT(NAN),
        RJ_FLOAT(-1.5e308),   RJ_FLOAT(1e-310)};
    rj_inference inference = RJ_INFERENCE();
    const test_inputs inputs = request_inputs(request);
    do
        request->op.initial = RANDOM_PICK(&c->rng, numbers);
    while (rj_infer(&request->op, inputs.at, inputs.count, &inference) == RJ_ERROR_TYPE);
}

static bool finish_and_try(sweep_case *c, test_request *request) {
    draw_attributes(&c->rng, request);
    if (!request->op.time_type[0] && random_one_in(&c->rng, 4))
        ask_for_result(request, draw_dtype(&c->rng));
    if (takes(&request->op, takes_initial) && random_one_in(&c->rng, 3))
        draw_initial(c, request);
    return by_any_way(c, request);
}

/* Sweeps */

static bool masked_case(sweep_case *c) {
    int64_t digits = c->index;
    const rj_stat stat = take_digit(&digits, STAT_COUNT) + 1;
    test_request request = draw_request(&c->rng, DTYPE_COUNT - take_digit(&digits, DTYPE_COUNT));
    set_stat(&request, stat);
    const int64_t other = random_between(&c->rng, 1, 4 * STAT_COUNT);
    if (other <= STAT_COUNT && other != stat)
        set_stat(&request, other);
    draw_masks(&c->rng, &request);
    return finish_and_try(c, &request);
}

static void every_statistic_of_every_type_under_masks(void **state) {
    (void)state;
    sweep("masked", STAT_COUNT * DTYPE_COUNT, 24 * STAT_COUNT * DTYPE_COUNT, masked_case);
}

/* f64 comes up more often, since only it needs scales. */
static rj_dtype maybe_f64(sweep_case *c, rj_dtype otherwise) {
    return random_one_in(&c->rng, 4) ? RJ_F64 : otherwise;
}

static bool weighted_case(sweep_case *c) {
    int64_t digits = c->index;
    const rj_dtype dtype = take_digit(&digits, DTYPE_COUNT) + 1;
    const rj_dtype weights = take_digit(&digits, DTYPE_COUNT) + 1;
    test_request request = draw_request(&c->rng, maybe_f64(c, dtype));
    int order[COUNT_OF(weighted_stats)];
    random_order(&c->rng, COUNT_OF(order), order);
    for (int64_t i = random_one_in(&c->rng, 3) ? 2 : 0; i >= 0; i--)
        set_stat(&request, weighted_stats[order[i]]);
    draw_side(&c->rng, &request, RJ_WEIGHTS, maybe_f64(c, weights));
    if (random_one_in(&c->rng, 3))
        draw_masks(&c->rng, &request);
    return finish_and_try(c, &request);
}

static void every_type_with_weights_of_every_type(void **state) {
    (void)state;
    sweep("weighted", DTYPE_COUNT * DTYPE_COUNT, 36 * DTYPE_COUNT * DTYPE_COUNT, weighted_case);
}

static bool broadcast_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = request_of(RJ_F32);
    request.options.cpu = RANDOM_PICK(&c->rng, test_targets);
    request.input.shape = (rj_list)RJ_DIMS(5, 9, 37);
    request.op = RJ_OP(.stats = RJ_STATS(RJ_MEAN), .axes = RJ_EMPTY);
    const int broadcast = take_digit(&digits, 8), reduced = take_digit(&digits, 8);
    for (int a = 0; a < 3; a++)
        if (reduced >> a & 1)
            list_append(&request.op.axes, a);
    add_side(&request, RJ_MASK, RJ_BOOL, (uint64_t)broadcast);
    add_side(&request, RJ_WEIGHTS, RJ_F32, (uint64_t)(broadcast + reduced + digits) % 8);
    return by_any_way(c, &request);
}

static void every_pattern_of_broadcasting_over_every_axis_set(void **state) {
    (void)state;
    sweep("broadcast", 8 * 8, 8 * 8 * 8, broadcast_case);
}

/* As with padded tokens. Beyond the cache, a kernel passes over the rows that are masked out. */
static bool row_mask_case(sweep_case *c) {
    static const rj_stat stats[] = {RJ_MEAN, RJ_VAR, RJ_MAX, RJ_PROD};
    int64_t digits = c->index;
    test_request request = request_of(RJ_F32);
    request.input.shape = (rj_list)RJ_DIMS(3, 131, 387);
    request.op =
        RJ_OP(.stats = RJ_STATS(stats[take_digit(&digits, COUNT_OF(stats))]), .axes = RJ_AXES(1));
    add_side(&request, take_digit(&digits, 2) ? RJ_INVERSE_MASK : RJ_MASK, RJ_BOOL, 1 << 2);
    request.options.cpu = RANDOM_PICK(&c->rng, test_targets);
    return by_kernel(c, &request);
}

static void masks_of_whole_rows(void **state) {
    (void)state;
    sweep("rows", 8, 96, row_mask_case);
}

static bool stored_case(sweep_case *c) {
    test_request request = draw_request(&c->rng, c->index % DTYPE_COUNT + 1);
    const bool weighs = random_one_in(&c->rng, 3);
    set_stat(&request, weighs ? RANDOM_PICK(&c->rng, weighted_stats)
                              : random_between(&c->rng, 1, STAT_COUNT));
    if (weighs)
        draw_side(&c->rng, &request, RJ_WEIGHTS, draw_dtype(&c->rng));
    if (random_one_in(&c->rng, 4))
        draw_masks(&c->rng, &request);
    draw_storage(&c->rng, &request);
    return finish_and_try(c, &request);
}

static void swapped_unaligned_and_packed_inputs(void **state) {
    (void)state;
    sweep("stored", 6 * DTYPE_COUNT, 200 * DTYPE_COUNT, stored_case);
}

/* Of the kinds of data, the type's limits hold NaT. */
static bool time_case(sweep_case *c) {
    static const rj_stat stats[] = {RJ_MIN,  RJ_MAX, RJ_ARGMIN, RJ_ARGMAX,
                                    RJ_MEAN, RJ_SUM, RJ_COUNT};
    int64_t digits = c->index;
    test_request request = draw_request(&c->rng, RJ_I64);
    set_stat(&request, stats[take_digit(&digits, COUNT_OF(stats))]);
    const rj_stat other = RANDOM_PICK(&c->rng, stats);
    if (other != request.op.stats.at[0] && random_one_in(&c->rng, 3))
        set_stat(&request, other);
    strcpy(request.op.time_type, "timedelta64[ns]");
    request.op.skip_nan = take_digit(&digits, 2);
    request.op.last_index = random_one_in(&c->rng, 2);
    if (take_digit(&digits, 2))
        draw_masks(&c->rng, &request);
    if (takes(&request.op, takes_initial) && random_one_in(&c->rng, 2))
        draw_initial(c, &request);
    return by_any_way(c, &request);
}

static void times_with_nat(void **state) {
    (void)state;
    sweep("times", 56, 1120, time_case);
}

static bool initial_case(sweep_case *c) {
    static const rj_stat stats[] = {RJ_SUM, RJ_PROD, RJ_MIN, RJ_MAX};
    int64_t digits = c->index;
    const rj_stat stat = stats[take_digit(&digits, COUNT_OF(stats))];
    test_request request = draw_request(&c->rng, take_digit(&digits, DTYPE_COUNT) + 1);
    request.op.stats = (rj_stats)RJ_STATS(stat); /* the slices may be empty */
    request.op.skip_nan = random_one_in(&c->rng, 3);
    request.op.out_dtype = random_one_in(&c->rng, 3) ? draw_dtype(&c->rng) : RJ_DTYPE_UNSET;
    if (random_one_in(&c->rng, 2))
        draw_masks(&c->rng, &request);
    draw_initial(c, &request);
    return by_any_way(c, &request);
}

static void initial_values(void **state) {
    (void)state;
    sweep("initial", 4 * DTYPE_COUNT, 160 * DTYPE_COUNT, initial_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_statistic_of_every_type_under_masks),
        cmocka_unit_test(every_type_with_weights_of_every_type),
        cmocka_unit_test(every_pattern_of_broadcasting_over_every_axis_set),
        cmocka_unit_test(masks_of_whole_rows),
        cmocka_unit_test(swapped_unaligned_and_packed_inputs),
        cmocka_unit_test(times_with_nat),
        cmocka_unit_test(initial_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
