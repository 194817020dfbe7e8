/* An exported kernel on the caller's threads gives the bits of the JIT's function. */
#include "tests/export/library.h"
#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/norm_draw.h"
#include "tests/support/run.h"
#include "tests/support/select_draw.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define PARALLEL_SYMBOL "on_threads"

typedef enum { REDUCE, SEARCH, NORMALIZE, SELECT, COPY, WORK_COUNT } work_kind;

typedef union {
    void *address;
    void (*exact)(const void *const *, void *const *, int64_t, rj_parallel_for, void *, void *);
    void (*flexible)(const void *const *, void *const *, const int64_t *, const int64_t *, int64_t,
                     rj_parallel_for, void *, void *);
} parallel_function;

typedef struct {
    int64_t threads;
    int loops;
    bool has_too_many_tasks;
} pool;

/* Of the cases so far: those that used threads, and those that used scratch too. */
static int threaded[WORK_COUNT][2], with_scratch[WORK_COUNT][2];

/* A task that reads what a later one should write then fails every time. */
static void run_backward(void *user, int64_t count, rj_task task, void *work) {
    pool *own = user;
    own->loops++;
    own->has_too_many_tasks |= count > own->threads || count < 2;
    while (count--)
        task(work, count);
}

static test_request draw_work(random_source *rng, work_kind work, bool is_long) {
    test_request request = request_of(work == SEARCH ? RJ_BOOL : draw_dtype(rng));
    const int64_t few = random_between(rng, 1, 3), many = random_between(rng, 200000, 300000);
    if (is_long)
        layout_plain(&request, FORM_ROW, few, many);
    else
        layout_plain(&request, random_one_in(rng, 2) ? FORM_ROW : FORM_COLUMN, many / 50, 100);
    if (work == REDUCE) {
        draw_stats(rng, &request, 2);
    } else if (work == SEARCH) {
        request.op.stats = (rj_stats)RJ_STATS(RJ_ANY, RJ_ARGMAX);
    } else if (work == NORMALIZE) {
        norm_choose(&request, (int)random_below(rng, NORM_COUNT));
        norm_draw_sides(rng, &request);
    } else if (work == SELECT) {
        select_choose(rng, &request, METHOD_COUNT);
    } else {
        request.op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, 2));
    }
    return request;
}

static size_t scratch_in_header(const trial *t) {
    const test_request request = request_to_compile(&t->request);
    const test_inputs inputs = request_inputs(&request);
    char *header;
    assert_int_equal(rj_dump(&request.op, inputs.at, inputs.count, &request.options,
                             RJ_STAGE_HEADER, &header, NULL),
                     RJ_OK);
    const char *name = PARALLEL_SYMBOL "_scratch_bytes = ";
    const size_t size = strtoull(strstr(header, name) + strlen(name), NULL, 10);
    rj_free(header);
    return size;
}

static bool repeats_bits(sweep_case *c, parallel_function function, work_kind work, int threads) {
    trial *t = &c->trial;
    const uint64_t digest = trial_digest(t);
    const bool is_flexible = t->request.options.flexible;
    guarded_buffer scratch = buffer_make(scratch_in_header(t));
    buffer_place(&scratch, AGAINST_END, 0);
    const uint64_t unused = hash_bytes(0, scratch.data, scratch.size);
    void *given = scratch.size ? scratch.data : NULL;
    pool own = {.threads = threads};
    trial_place(t, AGAINST_END, 0);
    if (is_flexible)
        function.flexible(t->inputs, t->outputs, request_call_shape(&t->request)->at, NULL, threads,
                          run_backward, &own, given);
    else
        function.exact(t->inputs, t->outputs, threads, run_backward, &own, given);
    threaded[work][is_flexible] += own.loops > 0;
    with_scratch[work][is_flexible] +=
        own.loops > 0 && hash_bytes(0, scratch.data, scratch.size) != unused;
    buffer_free(&scratch);
    if (own.has_too_many_tasks)
        return trial_fail(t, "parallel_for got a wrong count for %d threads", threads);
    return check_gaps(t) &&
           (trial_digest(t) == digest || trial_fail(t, "the bits differ on %d threads", threads));
}

static bool same_bits_case(sweep_case *c) {
    int64_t digits = c->index;
    const work_kind work = take_digit(&digits, WORK_COUNT);
    test_request request = draw_work(&c->rng, work, take_digit(&digits, 2));
    request.options.parallel_symbol = PARALLEL_SYMBOL;
    if (take_digit(&digits, 2)) {
        request.options.flexible = true;
        request.input.strides = (rj_list){0};
        request.unknown_extents = 3;
    }
    library_path path;
    if (!sweep_compile(c, &request, NULL) || !library_make(&c->trial, "ld", &path))
        return false;
    void *library = dlopen(path.text, RTLD_NOW);
    remove(path.text);
    assert_non_null(library);
    const parallel_function function = {dlsym(library, PARALLEL_SYMBOL)};
    trial_fill(&c->trial, work == COPY ? DATA_ANY_BITS : 0, (uint32_t)c->index);
    c->trial.flexible_function = rj_kernel_flexible_function(c->kernel);
    const bool ok = run_at_both_guards(&c->trial, rj_kernel_function(c->kernel)) &&
                    repeats_bits(c, function, work, 0) && repeats_bits(c, function, work, 2) &&
                    repeats_bits(c, function, work, (int)random_between(&c->rng, 3, 100));
    dlclose(library);
    return ok;
}

static void every_kind_of_work_gives_the_same_bits(void **state) {
    (void)state;
    sweep("parallel", 4 * WORK_COUNT, 80 * WORK_COUNT, same_bits_case);
    for (work_kind work = 0; work < WORK_COUNT; work++) {
        for (int is_flexible = 0; is_flexible < 2; is_flexible++) {
            assert_true(threaded[work][is_flexible] > 0);
            assert_true(work == COPY || work == SEARCH || with_scratch[work][is_flexible] > 0);
        }
    }
}

static void an_empty_array_is_no_work(void **state) {
    (void)state;
    sweep_case c = {0};
    test_request request = request_of(RJ_F32);
    request.op.stats = (rj_stats)RJ_STATS(RJ_SUM);
    request.options.parallel_symbol = PARALLEL_SYMBOL;
    layout_plain(&request, FORM_ROW, 0, 5);
    library_path path;
    assert_true(sweep_open(&c, &request) && library_make(&c.trial, "ld", &path));
    void *library = dlopen(path.text, RTLD_NOW);
    remove(path.text);
    pool own = {.threads = 4};
    const parallel_function function = {dlsym(library, PARALLEL_SYMBOL)};
    function.exact(c.trial.inputs, c.trial.outputs, 4, run_backward, &own, NULL);
    assert_int_equal(own.loops, 0);
    dlclose(library);
    trial_free(&c.trial);
}

static void bad_names_are_refused(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.stats = RJ_STATS(RJ_SUM));
    const rj_tensor x = RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(9));
    const char *const causes[][2] = {{"for", "parallel_symbol is \"for\", which is a keyword"},
                                     {"same", "each needs a name of its own"}};
    for (int i = 0; i < COUNT_OF(causes); i++) {
        const rj_options options = RJ_OPTIONS(.symbol = "same", .parallel_symbol = causes[i][0]);
        char *object;
        assert_int_equal(rj_dump(&op, &x, 1, &options, RJ_STAGE_OBJECT, &object, NULL),
                         RJ_ERROR_ARGUMENT);
        assert_non_null(strstr(rj_last_error(), causes[i][1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_work_gives_the_same_bits),
        cmocka_unit_test(an_empty_array_is_no_work),
        cmocka_unit_test(bad_names_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
