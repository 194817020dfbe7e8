#include "tests/support/check.h"

#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static rj_stat stat_of(const trial *t, int output) {
    return t->request.op.kind == RJ_REDUCE ? t->request.op.stats.at[output] : RJ_SUM;
}

bool check_element(trial *t, int output, int64_t index, int64_t offset, const exact_result *exact) {
    const rj_stat stat = stat_of(t, output);
    const rj_dtype dtype = t->inference.dtypes[output];
    const uint64_t bits = element_load(dtype, t->outputs[output], offset);
    const quad got = dtype == RJ_BOOL ? bits : element_value(dtype, bits); /* true is 1 */
    const allowed_range range = bounds_of(stat, exact, t->request.input.dtype, dtype);
    return bounds_admit(&range, got) ||
           trial_fail(t,
                      "%s[%" PRId64 "] (%s): got %.20Lg (0x%" PRIx64
                      "), wanted %.20Lg, allowed %.20Lg to %.20Lg",
                      rj_stat_name(stat), index, rj_dtype_name(dtype), (long double)got, bits,
                      (long double)exact->value, (long double)range.low, (long double)range.high);
}

/* Gives the number of values that are used. */
static int64_t gather(const trial *t, int64_t start, cursor *within, quad *values,
                      int64_t *positions) {
    const rj_dtype dtype = t->request.input.dtype;
    const int64_t count = view_count(within->axes);
    int64_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t offset = start + cursor_next(within);
        values[used] = element_value(dtype, element_load(dtype, t->input, offset));
        positions[used] = i;
        used += !(t->request.op.skip_nan && quad_is_nan(values[used]));
    }
    return used;
}

static bool check_reduction(trial *t) {
    const size_t room = (size_t)view_count(&t->slices.slice) + 1;
    quad *values = malloc(room * sizeof *values);
    int64_t *positions = malloc(room * sizeof *positions);
    assert_true(values && positions);
    slice_values slice = {&t->request.op, t->request.input.dtype, 0, values, positions};
    cursor starts = {.axes = &t->slices.starts}, within = {.axes = &t->slices.slice};
    cursor outputs = {.axes = &t->out_view};
    const int64_t count = view_count(&t->out_view);
    bool right = true;
    for (int64_t index = 0; right && index < count; index++) {
        slice.count = gather(t, cursor_next(&starts), &within, values, positions);
        const int64_t offset = cursor_next(&outputs);
        for (int i = 0; right && i < t->inference.output_count; i++) {
            const exact_result exact = reference(stat_of(t, i), &slice, t->inference.dtypes[i]);
            right = check_element(t, i, index, offset, &exact);
        }
    }
    free(values);
    free(positions);
    return right;
}

static bool check_copy(trial *t) {
    const rj_dtype dtype = t->request.input.dtype;
    cursor sources = {.axes = &t->slices.starts}, outputs = {.axes = &t->out_view};
    const int64_t count = view_count(&t->out_view);
    for (int64_t index = 0; index < count; index++) {
        const uint64_t wanted = element_load(dtype, t->input, cursor_next(&sources));
        const uint64_t got = element_load(dtype, t->outputs[0], cursor_next(&outputs));
        if (got != wanted)
            return trial_fail(t, "output[%" PRId64 "]: got 0x%" PRIx64 ", wanted 0x%" PRIx64, index,
                              got, wanted);
    }
    return true;
}

static bool check_gaps_of(trial *t, int output) {
    const guarded_buffer *buffer = &t->out_buffers[output];
    const size_t bytes = (size_t)element_types[t->inference.dtypes[output]].bytes;
    const ptrdiff_t origin = (unsigned char *)t->outputs[output] - buffer->pages;
    unsigned char *gaps = malloc(buffer->pages_size);
    assert_non_null(gaps);
    memcpy(gaps, buffer->pages, buffer->pages_size);
    cursor elements = {.axes = &t->out_view};
    for (int64_t left = view_count(&t->out_view); left > 0; left--)
        memset(gaps + origin + cursor_next(&elements) * (int64_t)bytes, TRIAL_UNWRITTEN, bytes);
    size_t at = 0;
    while (at < buffer->pages_size && gaps[at] == TRIAL_UNWRITTEN)
        at++;
    free(gaps);
    return at == buffer->pages_size ||
           trial_fail(t, "byte %td of output %d was written, but is in no element",
                      (ptrdiff_t)at - origin, output);
}

bool check_gaps(trial *t) {
    for (int i = 0; i < t->inference.output_count; i++)
        if (!check_gaps_of(t, i))
            return false;
    return true;
}

bool check_outputs(trial *t) {
    return (is_copy(&t->request.op) ? check_copy(t) : check_reduction(t)) && check_gaps(t);
}

bool check_known(trial *t, int output, const exact_result *exact) {
    cursor outputs = {.axes = &t->out_view};
    const int64_t count = view_count(&t->out_view);
    for (int64_t index = 0; index < count; index++)
        if (!check_element(t, output, index, cursor_next(&outputs), exact))
            return false;
    return true;
}
