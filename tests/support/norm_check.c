#include "tests/support/norm_check.h"

#include "tests/support/norm_reference.h"
#include "tests/support/sides.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    quad x;
    side_elements sides;
} gathered_element;

/* One slice at a time. */
typedef struct {
    trial *t;
    int64_t index;
    int64_t count;
    gathered_element *elements;
    quad *used;
    int64_t used_count;
} gathered_slice;

slicing norm_result_slices(const trial *t) {
    const rj_tensor result =
        RJ_TENSOR(.shape = t->request.input.shape, .strides = t->request.options.out_strides);
    return slicing_of(&t->request.op, &result);
}

static void gather(gathered_slice *slice, int64_t start, side_walk *walk) {
    const trial *t = slice->t;
    const rj_dtype dtype = t->request.input.dtype;
    cursor within = {.axes = &t->slices.slice};
    sides_next_slice(walk);
    slice->used_count = 0;
    for (int64_t i = 0; i < slice->count; i++) {
        gathered_element *e = &slice->elements[i];
        e->x = element_value(dtype, element_load(dtype, t->input, start + cursor_next(&within)));
        e->sides = sides_next_element(walk);
        if (!e->sides.is_masked && !(t->request.op.skip_nan && quad_is_nan(e->x)))
            slice->used[slice->used_count++] = e->x;
    }
}

static long double output_at(const trial *t, int output, int64_t offset) {
    const rj_dtype dtype = t->inference.dtypes[output];
    return (long double)element_value(dtype, element_load(dtype, t->outputs[output], offset));
}

static bool fail_with(const gathered_slice *slice, const norm_slice *exact_slice, const char *what,
                      long double got, const norm_result *exact) {
    return trial_fail(slice->t,
                      "slice %" PRId64 ", %s: got %.20Lg, wanted %.20Lg within %.3Lg\n  the slice "
                      "uses %" PRId64 " of %" PRId64
                      " elements, with centre %.20Lg and divisor %.20Lg",
                      slice->index, what, got, exact->value, exact->error, slice->used_count,
                      slice->count, (long double)exact_slice->centre, exact_slice->divisor);
}

static bool check_results(const gathered_slice *slice, const norm_slice *exact_slice,
                          const view *axes, int64_t start) {
    const rj_dtype result = slice->t->inference.dtypes[0];
    cursor within = {.axes = axes};
    for (int64_t i = 0; i < slice->count; i++) {
        const gathered_element *e = &slice->elements[i];
        const long double weight = (long double)side_value(&e->sides.weight, 1);
        const long double bias = (long double)side_value(&e->sides.bias, 0);
        const norm_result exact = e->sides.is_masked
                                      ? norm_masked_element(exact_slice->op)
                                      : norm_element(exact_slice, e->x, weight, bias, result);
        const long double got = output_at(slice->t, 0, start + cursor_next(&within));
        if (norm_admits(&exact, result, got))
            continue;
        char what[200];
        snprintf(what, sizeof what, "element %" PRId64 " (%sx %.20Lg, weight %Lg, bias %Lg)", i,
                 e->sides.is_masked ? "masked, " : "", (long double)e->x, weight, bias);
        return fail_with(slice, exact_slice, what, got, &exact);
    }
    return true;
}

static bool check_statistics(const gathered_slice *slice, const norm_slice *exact_slice) {
    const rj_inference *inference = &slice->t->inference;
    for (int i = 1; i < inference->output_count; i++) {
        const norm_result exact = norm_statistic(exact_slice, i, inference->dtypes[0]);
        const long double got = output_at(slice->t, i, slice->index);
        if (!norm_admits(&exact, inference->dtypes[i], got))
            return fail_with(slice, exact_slice, i == 1 ? "output 1" : "output 2", got, &exact);
    }
    return true;
}

bool check_norm(trial *t) {
    gathered_slice slice = {t, .count = view_count(&t->slices.slice)};
    slice.elements = malloc(((size_t)slice.count + 1) * sizeof *slice.elements);
    slice.used = malloc(((size_t)slice.count + 1) * sizeof *slice.used);
    assert_true(slice.elements && slice.used);
    const slicing results = norm_result_slices(t);
    cursor starts = {.axes = &t->slices.starts}, result_starts = {.axes = &results.starts};
    side_walk walk = sides_begin(t);
    bool right = true;
    for (; right && slice.index < view_count(starts.axes); slice.index++) {
        gather(&slice, cursor_next(&starts), &walk);
        const norm_slice exact =
            norm_slice_of(&t->request.op, t->request.input.dtype, slice.used, slice.used_count);
        right = check_statistics(&slice, &exact) &&
                check_results(&slice, &exact, &results.slice, cursor_next(&result_starts));
    }
    free(slice.elements);
    free(slice.used);
    return right;
}
