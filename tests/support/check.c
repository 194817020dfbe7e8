#include "tests/support/check.h"

#include "tests/support/norm_check.h"
#include "tests/support/select_check.h"
#include "tests/support/sides.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static rj_stat stat_of(const trial *t, int output) {
    return t->request.op.kind == RJ_REDUCE ? t->request.op.stats.at[output] : RJ_SUM;
}

static rj_dtype weight_dtype(const trial *t) {
    for (int i = 0; i < t->request.side_count; i++)
        if (t->request.sides[i].role == RJ_WEIGHTS)
            return t->request.sides[i].dtype;
    return RJ_DTYPE_UNSET;
}

static allowed_range allowed(const trial *t, rj_stat stat, exact_result exact, rj_dtype result) {
    rj_dtype input = t->request.input.dtype;
    if (t->request.op.time_type[0] && quad_is_nan(exact.value))
        exact.value = INT64_MIN;
    if (!weight_dtype(t))
        return bounds_of(stat, &exact, input, result);
    /* Weighted terms are f64s, except in a sum of integers that wraps. */
    if (is_float(weight_dtype(t)) || result == RJ_BOOL ||
        rj_stat_rows[stat].result != RJ_RESULT_TOTAL)
        input = RJ_F64;
    allowed_range range = bounds_of(stat, &exact, input, result);
    if (exact.scale > 0x1p1150L && rj_stat_rows[stat].result == RJ_RESULT_TOTAL)
        range = (allowed_range){-INFINITY, INFINITY, true}; /* the bound itself is beyond f64 */
    return range;
}

bool check_element(trial *t, int output, int64_t index, int64_t offset, const exact_result *exact) {
    const rj_stat stat = stat_of(t, output);
    const rj_dtype dtype = t->inference.dtypes[output];
    const uint64_t bits = element_load(dtype, t->outputs[output], offset);
    const quad got = dtype == RJ_BOOL ? bits : element_value(dtype, bits); /* true is 1 */
    const allowed_range range = allowed(t, stat, *exact, dtype);
    return bounds_admit(&range, got) ||
           trial_fail(t,
                      "%s[%" PRId64 "] (%s): got %.20Lg (0x%" PRIx64
                      "), wanted %.20Lg, allowed %.20Lg to %.20Lg",
                      rj_stat_name(stat), index, rj_dtype_name(dtype), (long double)got, bits,
                      (long double)exact->value, (long double)range.low, (long double)range.high);
}

/* With room for the initial value. */
typedef struct {
    quad *values;
    quad *weights;
    int64_t *positions;
} gathered;

static quad value_of(const rj_op *op, rj_dtype dtype, uint64_t bits) {
    return op->time_type[0] && bits == (uint64_t)INT64_MIN ? NAN : element_value(dtype, bits);
}

static bool is_skipped(const rj_op *op, quad value) {
    return op->skip_nan && quad_is_nan(value);
}

/* Gives the number of values that are used. */
static int64_t gather(const trial *t, int64_t start, cursor *within, side_walk *walk,
                      const gathered *to) {
    const rj_op *op = &t->request.op;
    const rj_dtype dtype = t->request.input.dtype;
    const int64_t count = view_count(within->axes);
    int64_t used = 0;
    sides_next_slice(walk);
    for (int64_t i = 0; i < count; i++) {
        const int64_t offset = start + cursor_next(within);
        const side_elements sides = sides_next_element(walk);
        to->values[used] = value_of(op, dtype, element_load(dtype, t->input, offset));
        to->positions[used] = i;
        to->weights[used] = side_value(&sides.weight, 1);
        used += !sides.is_masked && !is_skipped(op, to->values[used]);
    }
    return used;
}

static slice_values with_initial(slice_values slice, rj_stat stat, const gathered *to) {
    const rj_number *initial = &slice.op->initial;
    if (!initial->dtype || !(stat == RJ_SUM || stat == RJ_PROD || stat == RJ_MIN || stat == RJ_MAX))
        return slice;
    to->values[slice.count] = initial->dtype == RJ_F64
                                  ? initial->real
                                  : value_of(slice.op, initial->dtype, (uint64_t)initial->whole);
    to->weights[slice.count] = 1;
    slice.count += !is_skipped(slice.op, to->values[slice.count]) ||
                   !(is_float(slice.dtype) || slice.op->time_type[0]);
    return slice;
}

static bool check_reduction(trial *t) {
    const size_t room = (size_t)view_count(&t->slices.slice) + 1;
    const gathered to = {malloc(room * sizeof(quad)), malloc(room * sizeof(quad)),
                         malloc(room * sizeof(int64_t))};
    assert_true(to.values && to.weights && to.positions);
    slice_values slice = {
        &t->request.op, t->request.input.dtype, 0,
        to.values,      to.positions,           weight_dtype(t) ? to.weights : NULL,
        weight_dtype(t)};
    cursor starts = {.axes = &t->slices.starts}, within = {.axes = &t->slices.slice};
    cursor outputs = {.axes = &t->out_view};
    side_walk walk = sides_begin(t);
    const int64_t count = view_count(&t->out_view);
    bool right = true;
    for (int64_t index = 0; right && index < count; index++) {
        slice.count = gather(t, cursor_next(&starts), &within, &walk, &to);
        const int64_t offset = cursor_next(&outputs);
        for (int i = 0; right && i < t->inference.output_count; i++) {
            const slice_values used = with_initial(slice, stat_of(t, i), &to);
            const exact_result exact = reference(stat_of(t, i), &used, t->inference.dtypes[i]);
            right = check_element(t, i, index, offset, &exact);
        }
    }
    free(to.values);
    free(to.weights);
    free(to.positions);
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
    cursor elements = {.axes = trial_output_view(t, output)};
    for (int64_t left = view_count(elements.axes); left > 0; left--)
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
    const rj_op *op = &t->request.op;
    return (is_copy(op)        ? check_copy
            : is_norm(op)      ? check_norm
            : is_selection(op) ? check_selection
                               : check_reduction)(t) &&
           check_gaps(t);
}

bool check_known(trial *t, int output, const exact_result *exact) {
    cursor outputs = {.axes = &t->out_view};
    const int64_t count = view_count(&t->out_view);
    for (int64_t index = 0; index < count; index++)
        if (!check_element(t, output, index, cursor_next(&outputs), exact))
            return false;
    return true;
}
