/* However a flexible kernel's work is shared out, it gives the bits of its function. */
#include "tests/jit/flexible/family.h"
#include "tests/support/check.h"
#include "tests/support/run.h"

#include <stdlib.h>

static int64_t shared_runs;

static void run_backwards(void *user, int64_t count, rj_task task, void *work) {
    (void)user;
    shared_runs += count > 1;
    while (count-- > 0)
        task(work, count);
}

static bool run_matches(sweep_case *c, int threads, bool has_scratch, bool has_pool,
                        uint64_t digest) {
    trial *t = &c->trial;
    guarded_buffer scratch = buffer_make(rj_kernel_scratch_size(c->kernel));
    buffer_place(&scratch, AGAINST_END, 0);
    const rj_run_options options =
        RJ_RUN_OPTIONS(.threads = threads, .parallel_for = has_pool ? run_backwards : NULL,
                       .scratch = has_scratch ? scratch.data : NULL,
                       .scratch_size = has_scratch ? scratch.size : 0);
    trial_place(t, AGAINST_END, 0);
    const bool ran = run_kernel(t, c->kernel, &options) && check_gaps(t);
    buffer_free(&scratch);
    return ran &&
           (trial_digest(t) == digest ||
            trial_fail(t, "the bits differ on %d threads, with scratch %d and parallel_for %d",
                       threads, has_scratch, has_pool));
}

static bool sharing_case(sweep_case *c) {
    static const rj_list axes[] = {RJ_AXES(0, 1, 2), RJ_AXES(0, 1), RJ_AXES(2), RJ_AXES(0, 2),
                                   RJ_AXES(1)};
    static const rj_stat ordered[] = {RJ_SUM, RJ_VAR, RJ_ARGMAX, RJ_LOGSUMEXP};
    static const int threads[] = {1, 2, 3, 7, 64};
    test_request request = flexible_request(c, c->index % 2 ? RJ_F64 : draw_dtype(&c->rng));
    request.input.shape = (rj_list)RJ_DIMS(3, 3, 3);
    request.unknown_extents = random_one_in(&c->rng, 3) ? 3 : 7;
    if (c->index % 7 == 6) {
        request.op =
            RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, 1, random_between(&c->rng, 1, 2)));
    } else {
        request.op = RJ_OP(.stats = RJ_STATS(RANDOM_PICK(&c->rng, ordered)),
                           .axes = axes[c->index % COUNT_OF(axes)]);
        if (random_one_in(&c->rng, 3))
            draw_stats(&c->rng, &request, 2);
        draw_attributes(&c->rng, &request);
    }
    /* One axis takes up the rest, so that the work is worth threads. */
    rj_list *shape = &request.input.shape;
    draw_member(&c->rng, request.unknown_extents, 20000, shape);
    shape->at[random_below(&c->rng, request.unknown_extents == 7 ? 3 : 2)] *=
        600000 / (shape->at[0] * shape->at[1] * shape->at[2]);
    lay_out(&c->rng, random_one_in(&c->rng, 4) ? PADDED : DENSE, &request);
    if (!sweep_compile(c, &request, NULL))
        return false;

    trial *t = &c->trial;
    trial_fill(t, random_one_in(&c->rng, 2) ? DATA_NORMAL : DATA_OFFSET,
               (uint32_t)random_bits(&c->rng));
    t->flexible_function = rj_kernel_flexible_function(c->kernel);
    if (!run_function(t, NULL))
        return false;
    const uint64_t digest = trial_digest(t);
    for (int way = 0; way < 8; way++) {
        const bool has_pool = way & 2;
        if (!run_matches(c,
                         has_pool ? RANDOM_PICK(&c->rng, threads) : threads[(way + c->index) % 3],
                         way & 1, has_pool, digest))
            return false;
    }
    return true;
}

static void bits_do_not_depend_on_the_threads(void **state) {
    (void)state;
    sweep("sharing", 21, 700, sharing_case);
    assert_true(shared_runs > 0 || getenv("REDJIT_CASE"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(bits_do_not_depend_on_the_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
