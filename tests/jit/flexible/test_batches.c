/* With one flexible kernel, a slice's bits do not depend on the batch: the outermost kept extent.
 */
#include "tests/jit/flexible/family.h"

#include <inttypes.h>
#include <string.h>

/* On both sides of each bound between variants, for every width of element and of vector. */
static const int64_t batches[] = {1,  2,  3,  4,  7,  8,   9,   15,  16,
                                  31, 32, 33, 63, 64, 127, 128, 255, 256};
enum { WHOLE_BATCH = 259, MOST_ELEMENTS = 300000 };

static int64_t product(const rj_list *shape, int from, int to) {
    int64_t elements = 1;
    for (int a = from; a < to; a++)
        elements *= shape->at[a];
    return elements;
}

/* Runs `batch` entries from `first` as an array of their own, and holds them against the trial's.
 */
static bool part_matches(sweep_case *c, int axis, int64_t first, int64_t batch) {
    trial *t = &c->trial;
    rj_list shape = t->request.input.shape;
    const int64_t whole = shape.at[axis];
    const int64_t rows = product(&shape, 0, axis);
    const int64_t entry =
        product(&shape, axis + 1, shape.count) * (int64_t)rj_dtype_size(t->request.input.dtype);
    guarded_buffer input = buffer_make(rows * batch * entry);
    for (int64_t row = 0; row < rows; row++)
        memcpy(input.data + row * batch * entry, t->in_buffer.data + (row * whole + first) * entry,
               batch * entry);

    const int count = t->inference.output_count;
    guarded_buffer results[RJ_MAX_OUTPUTS];
    void *outputs[RJ_MAX_OUTPUTS];
    for (int i = 0; i < count; i++) {
        results[i] = buffer_make(t->out_buffers[i].size / whole * batch);
        outputs[i] = results[i].data;
    }
    shape.at[axis] = batch;
    rj_kernel_flexible_function(c->kernel)((const void *[]){input.data}, outputs, shape.at, NULL);
    bool same = true;
    for (int i = 0; i < count; i++) {
        const guarded_buffer *all = &t->out_buffers[i];
        same &=
            memcmp(results[i].data, all->data + all->size / whole * first, results[i].size) == 0;
        buffer_free(&results[i]);
    }
    buffer_free(&input);
    return same || trial_fail(t, "the bits differ in a batch of %" PRId64 " from entry %" PRId64,
                              batch, first);
}

static bool parts_match(sweep_case *c, int axis, data_kind kind) {
    trial *t = &c->trial;
    const int64_t whole = t->request.input.shape.at[axis];
    trial_fill(t, kind, (uint32_t)random_bits(&c->rng));
    rj_kernel_flexible_function(c->kernel)((const void *[]){t->input}, t->outputs,
                                           t->request.input.shape.at, NULL);
    for (int i = 0; i < COUNT_OF(batches) && batches[i] < whole; i++)
        if (!part_matches(c, axis, random_between(&c->rng, 0, whole - batches[i]), batches[i]))
            return false;
    return true;
}

/* Statistics whose bits show the order of the additions, and kinds of data with second looks. */
static bool batch_case(sweep_case *c) {
    /* b is the batch, r a reduced axis, k another kept one, and c a kept one that is known. */
    static const char *const layouts[] = {"br", "rb", "brk", "rbr", "bkr", "brc", "rbc"};
    static const rj_stat stats[] = {RJ_SUM, RJ_VAR, RJ_L2, RJ_LOGSUMEXP, RJ_PROD, RJ_MEAN};
    static const rj_dtype dtypes[] = {RJ_F64, RJ_F64, RJ_F32, RJ_F32, RJ_F16, RJ_BF16, RJ_I32};
    static const data_kind looked_twice[] = {DATA_OFFSET, DATA_OUTLIER_FIRST, DATA_LIMITS};
    const char *layout = layouts[c->index % COUNT_OF(layouts)];
    const int axis = (int)(strchr(layout, 'b') - layout);
    test_request request = flexible_request(c, RANDOM_PICK(&c->rng, dtypes));
    request.op = RJ_OP(.stats = RJ_STATS(stats[c->index % COUNT_OF(stats)]), .out_dtype = RJ_F64);
    draw_attributes(&c->rng, &request);
    rj_list *shape = &request.input.shape;
    for (int a = 0; layout[a]; a++) {
        list_append(shape, layout[a] == 'c' ? random_between(&c->rng, 2, 12) : 1);
        request.unknown_extents |= (uint64_t)(layout[a] != 'c') << a;
        if (layout[a] == 'r')
            list_append(&request.op.axes, a);
    }
    const uint64_t drawn = request.unknown_extents & ~(UINT64_C(1) << axis);
    for (int member = 0; member < 3; member++) {
        const int64_t whole = member == 0 ? 34 : WHOLE_BATCH; /* the first has long slices */
        shape->at[axis] = whole;
        draw_member(&c->rng, drawn, MOST_ELEMENTS, shape);
        const int kinds = data_kind_count(request.input.dtype);
        const data_kind kind = member == 1 ? RANDOM_PICK(&c->rng, looked_twice)
                                           : (data_kind)random_below(&c->rng, kinds);
        if (!sweep_compile(c, &request, NULL) || !parts_match(c, axis, kind))
            return false;
    }
    return true;
}

static void bits_do_not_depend_on_the_batch(void **state) {
    (void)state;
    sweep("batches", 28, 1260, batch_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(bits_do_not_depend_on_the_batch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
