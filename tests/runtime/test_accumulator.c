/* Any split, order and tree of merges meets the bounds of the whole array. */
#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/hard.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

enum { MOST_PARTS = 8 };

/* A box of the trial's input. */
typedef struct {
    rj_list start;
    rj_list shape;
} part;

static bool passes(trial *t, rj_status status) {
    return status == RJ_OK || trial_fail(t, "refused: %s", rj_last_error());
}

static rj_list reduced_axes(const test_request *request) {
    const rj_list *given = &request->op.axes;
    const int rank = request->input.shape.count;
    rj_list axes = RJ_EMPTY;
    for (int a = 0; a < rank; a++) {
        bool is_reduced = !given->set;
        for (int i = 0; i < given->count; i++)
            is_reduced |= given->at[i] == a || given->at[i] == a - rank;
        if (is_reduced)
            list_append(&axes, a);
    }
    return axes;
}

static bool feed(trial *t, rj_accumulator *accumulator, const part *box, bool states_offset) {
    const rj_list axes = reduced_axes(&t->request);
    rj_tensor batch = RJ_TENSOR(.dtype = t->request.input.dtype, .shape = box->shape);
    const char *data = t->input;
    for (int a = 0; a < box->shape.count; a++) {
        list_append(&batch.strides, t->in_view.strides[a]);
        data += box->start.at[a] * t->in_view.strides[a] * element_types[batch.dtype].bytes;
    }
    rj_list offset = RJ_EMPTY;
    for (int i = 0; i < axes.count; i++)
        list_append(&offset, box->start.at[axes.at[i]]);
    return passes(t, rj_accumulator_update(accumulator, &batch, (const void *[]){data}, 1,
                                           states_offset ? &offset : NULL, NULL));
}

static bool start(sweep_case *c, bool knows_extents, rj_accumulator **accumulator) {
    const test_request *request = &c->trial.request;
    const rj_list axes = reduced_axes(request);
    rj_tensor array = request->input;
    array.strides = (rj_list){0};
    for (int i = 0; !knows_extents && i < axes.count; i++)
        array.shape.at[axes.at[i]] = RJ_UNKNOWN;
    return passes(&c->trial, rj_accumulator_create(c->context, &request->op, &array, 1,
                                                   &request->options, accumulator));
}

static bool read_into(trial *t, const rj_accumulator *accumulator) {
    trial_place(t, AGAINST_END, 0);
    return passes(t,
                  rj_accumulator_read(accumulator, t->outputs, (size_t)t->inference.output_count));
}

static bool move_to_cpu(sweep_case *c, rj_accumulator **accumulator, const char *cpu) {
    void *bytes;
    size_t size;
    if (!passes(&c->trial, rj_accumulator_save(*accumulator, &bytes, &size)))
        return false;
    rj_accumulator_destroy(*accumulator);
    const rj_status status =
        rj_accumulator_load(c->context, bytes, size, &RJ_OPTIONS(.cpu = cpu), accumulator);
    rj_free(bytes);
    return passes(&c->trial, status);
}

/* Cuts along any of the first `axis_count` reduced axes. Parts may be empty. */
static int cut(sweep_case *c, int wanted, int axis_count, part *parts) {
    const rj_list axes = reduced_axes(&c->trial.request);
    parts[0] = (part){.shape = c->trial.request.input.shape};
    int count = 1;
    for (; axes.count > 0 && count < wanted; count++) {
        const int64_t axis = axes.at[random_below(&c->rng, axis_count)];
        const int64_t at = random_below(&c->rng, count);
        const int64_t extent = parts[at].shape.at[axis];
        const int64_t head =
            random_one_in(&c->rng, 4) ? extent > 0 : random_between(&c->rng, 0, extent);
        for (int i = count; i > at; i--)
            parts[i] = parts[i - 1];
        parts[at].shape.at[axis] = head;
        parts[at + 1].shape.at[axis] = extent - head;
        parts[at + 1].start.at[axis] += head;
    }
    return count;
}

typedef struct {
    part parts[MOST_PARTS];
    int order[MOST_PARTS];
    int count;
    bool states_offsets; /* otherwise the parts are rows, in order */
    const char *last_cpu;
} split;

static split draw_split(sweep_case *c, int most_parts) {
    split s = {.states_offsets = !random_one_in(&c->rng, 3),
               .last_cpu = RANDOM_PICK(&c->rng, test_targets)};
    s.count = cut(c, (int)random_between(&c->rng, 2, most_parts),
                  s.states_offsets ? reduced_axes(&c->trial.request).count : 1, s.parts);
    random_order(&c->rng, s.count, s.order);
    for (int i = 0; !s.states_offsets && i < s.count; i++)
        s.order[i] = i;
    return s;
}

/* Runs of parts go to accumulators of their own, and then neighbours merge at random. */
static bool accumulate(sweep_case *c, const split *s) {
    trial *t = &c->trial;
    rj_accumulator *all[MOST_PARTS] = {0};
    int count = 0;
    bool right = true;
    for (int i = 0; right && i < s->count; i++) {
        if (i == 0 || random_one_in(&c->rng, 2))
            right = start(c, s->states_offsets, &all[count++]);
        right = right && feed(t, all[count - 1], &s->parts[s->order[i]], s->states_offsets);
    }
    right = right && move_to_cpu(c, &all[0], s->last_cpu);
    for (; count > 1; count--) {
        const int64_t at = random_between(&c->rng, 1, count - 1);
        right = right && passes(t, rj_accumulator_merge(all[at - 1], all[at]));
        rj_accumulator_destroy(all[at]);
        for (int64_t i = at; i < count - 1; i++)
            all[i] = all[i + 1];
    }
    right = right && read_into(t, all[0]);
    if (right && rj_accumulator_count(all[0]) != view_count(&t->slices.slice))
        right = trial_fail(t, "the count is wrong");
    rj_accumulator_destroy(all[0]);
    return right;
}

static bool try_split(sweep_case *c, test_request *request, int most_parts, int kinds) {
    request->options.cpu = RANDOM_PICK(&c->rng, test_targets);
    if (!sweep_open(c, request))
        return false;
    const split s = draw_split(c, most_parts);
    const int kind_count = data_kind_count(request->input.dtype);
    int order[DATA_KINDS];
    random_order(&c->rng, kind_count, order);
    for (int i = 0; i < kinds && i < kind_count; i++) {
        trial_fill(&c->trial, (data_kind)order[i], (uint32_t)random_bits(&c->rng));
        if (!accumulate(c, &s) || !check_outputs(&c->trial))
            return false;
    }
    return true;
}

enum { STAT_GROUPS = 4 };

static bool every_statistic_case(sweep_case *c) {
    int64_t digits = c->index;
    test_request request = request_of((rj_dtype)(take_digit(&digits, DTYPE_COUNT) + 1));
    for (int stat = take_digit(&digits, STAT_GROUPS) + 1; stat <= STAT_COUNT; stat += STAT_GROUPS)
        request.op.stats.at[request.op.stats.count++] = (rj_stat)stat;
    layout_small(&c->rng, &request, (kernel_form)random_below(&c->rng, REDUCING_FORMS));
    layout_disguise(&c->rng, &request);
    draw_attributes(&c->rng, &request);
    return try_split(c, &request, 3, DATA_KINDS);
}

static void every_statistic_and_type(void **state) {
    (void)state;
    sweep("streams", DTYPE_COUNT * STAT_GROUPS, DTYPE_COUNT * STAT_GROUPS * 20,
          every_statistic_case);
}

static bool any_layout_case(sweep_case *c) {
    test_request request = request_of(draw_dtype(&c->rng));
    const int rank = (int)random_between(&c->rng, 0, 4);
    request.input.shape = layout_any_shape(&c->rng, rank, 2000);
    request.input.strides = layout_any_strides(&c->rng, &request.input.shape, false);
    request.op.axes = layout_any_axes(&c->rng, rank);
    draw_stats(&c->rng, &request, (int)random_between(&c->rng, 1, 3));
    draw_attributes(&c->rng, &request);
    if (random_one_in(&c->rng, 2))
        ask_for_result(&request, draw_dtype(&c->rng));
    return try_split(c, &request, 4, 6);
}

static void any_layout_and_result_type(void **state) {
    (void)state;
    sweep("stream-layouts", 100, 3000, any_layout_case);
}

static bool indices_case(sweep_case *c) {
    test_request request = request_of(draw_dtype(&c->rng));
    request.op.stats = (rj_stats)RJ_STATS(RJ_ARGMIN, RJ_ARGMAX);
    request.op.axes = (rj_list)RJ_AXES(3, 0, 2);
    for (int a = 0; a < 4; a++)
        list_append(&request.input.shape, random_between(&c->rng, 1, 9));
    request.input.strides = layout_any_strides(&c->rng, &request.input.shape, false);
    draw_attributes(&c->rng, &request);
    return try_split(c, &request, MOST_PARTS, DATA_KINDS);
}

static void flat_indices_over_three_axes(void **state) {
    (void)state;
    sweep("stream-indices", 16, 400, indices_case);
}

static bool large_case(sweep_case *c) {
    test_request request = request_of(draw_dtype(&c->rng));
    layout_large(&c->rng, &request, (kernel_form)(c->index % REDUCING_FORMS), 600000);
    draw_stats(&c->rng, &request, 2);
    draw_attributes(&c->rng, &request);
    return try_split(c, &request, 2, 1);
}

static void batches_that_threads_share(void **state) {
    (void)state;
    sweep("stream-large", 2 * REDUCING_FORMS, 60 * REDUCING_FORMS, large_case);
}

static bool hard_case(sweep_case *c) {
    const hard_input *hard = &hard_inputs[c->index % (hard_input_count - 1)];
    test_request request = hard_request(hard);
    layout_plain(&request, FORM_ROW, 1, hard_count(hard));
    if (!sweep_open(c, &request))
        return false;
    hard_fill(&c->trial, hard);
    const split s = draw_split(c, 4);
    return accumulate(c, &s) && hard_check(&c->trial, hard);
}

static void hard_inputs_in_parts(void **state) {
    (void)state;
    sweep("stream-hard", hard_input_count - 1, 10 * (hard_input_count - 1), hard_case);
}

static bool row_by_row_case(sweep_case *c) {
    static const rj_dtype dtypes[] = {RJ_F64, RJ_F32, RJ_BF16, RJ_I32};
    const int64_t rows = full_run() ? 500000 : 20000;
    test_request request = request_of(dtypes[c->index]);
    request.op = RJ_OP(.stats = RJ_STATS(RJ_MEAN, RJ_VAR, RJ_L2, RJ_LOGSUMEXP, RJ_ARGMAX),
                       .axes = RJ_AXES(0));
    request.input.shape = (rj_list)RJ_DIMS(rows, 1);
    bool right = sweep_open(c, &request);
    for (int kind = 0; right && kind < data_kind_count(request.input.dtype); kind++) {
        rj_accumulator *accumulator = NULL;
        trial_fill(&c->trial, (data_kind)kind, (uint32_t)random_bits(&c->rng));
        right = start(c, false, &accumulator);
        for (int64_t row = 0; right && row < rows; row++)
            right = feed(&c->trial, accumulator, &(part){RJ_DIMS(row, 0), RJ_DIMS(1, 1)}, false);
        right = right && read_into(&c->trial, accumulator) && check_outputs(&c->trial);
        rj_accumulator_destroy(accumulator);
    }
    return right;
}

static void long_runs_of_single_rows(void **state) {
    (void)state;
    sweep("stream-rows", 4, 4, row_by_row_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_statistic_and_type),
        cmocka_unit_test(any_layout_and_result_type),
        cmocka_unit_test(flat_indices_over_three_axes),
        cmocka_unit_test(batches_that_threads_share),
        cmocka_unit_test(hard_inputs_in_parts),
        cmocka_unit_test(long_runs_of_single_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
