/* Compares a sample of a kernel's results with the reference's. */
#include "bench/check/check.h"

#include "bench/check/meaning.h"
#include "bench/check/norm_reference.h"
#include "bench/check/quantile_reference.h"
#include "bench/random.h"
#include "common/element.h"
#include "common/layout.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_SAMPLES = 1024, LEAST_SAMPLES = 3, ELEMENT_BUDGET = 1 << 18 };

/* All outputs if they are few; else the last, the first, and random others. */
static int64_t sample_output(generator *random, int64_t sample, int64_t samples, int64_t outputs) {
    if (samples == outputs)
        return sample;
    return sample == 0 ? outputs - 1 : sample == 1 ? 0 : random_below(random, outputs);
}

static int64_t count_samples(int64_t outputs, int64_t slice_length) {
    int64_t samples = ELEMENT_BUDGET / (slice_length + 1);
    samples = samples < LEAST_SAMPLES  ? LEAST_SAMPLES
              : samples > MOST_SAMPLES ? MOST_SAMPLES
                                       : samples;
    return samples < outputs ? samples : outputs;
}

/* The input's element for a flat index into `outer`, whose last axes repeat those of `inner`. */
static int64_t locate(int64_t index, const rj_list *outer, const rj_list *inner,
                      const rj_list *strides) {
    int64_t at = 0;
    for (int back = 1; back <= inner->count; back++) {
        const int64_t extent = outer->at[outer->count - back];
        at += index % extent % inner->at[inner->count - back] * strides->at[inner->count - back];
        index /= extent;
    }
    return at;
}

static void locate_in_each(const slice *part, int64_t index, int64_t at[MAX_ARRAYS]) {
    for (int i = 0; i < MAX_ARRAYS; i++)
        at[i] = part->starts[i] + locate(index, &part->shape, &part->shape, &part->strides[i]);
}

static bool check_copy(const request *asked, const char *input, const char *output, problem *why) {
    const int64_t size = rj_dtype_size(asked->input.dtype);
    const rj_list strides = strides_of(&asked->input);
    const int64_t outputs = element_count(&asked->result.shape);
    const int64_t samples = count_samples(outputs, 1);
    generator random = {1};
    for (int64_t sample = 0; sample < samples; sample++) {
        const int64_t index = sample_output(&random, sample, samples, outputs);
        const int64_t source = locate(index, &asked->result.shape, &asked->input.shape, &strides);
        if (memcmp(output + index * size, input + source * size, size) != 0)
            return fail(why, "wrong result: %s[%" PRId64 "] differs from its source",
                        request_output_name(asked, 0).text, index);
    }
    return true;
}

static bool wrong_result(const request *asked, int output, int64_t index, long double found,
                         long double expected, problem *why) {
    return fail(why, "wrong result: %s[%" PRId64 "] is %.20Lg, but should be %.20Lg",
                request_output_name(asked, output).text, index, found, expected);
}

static bool may_overflow_to(long double infinity, long double expected, rj_dtype output) {
    const element_type type = element_type_of(output);
    return copysignl(1, infinity) * expected >=
           ldexpl(1 - ldexpl(2, -type.precision), 1 << (type.exponent_bits - 1));
}

static bool float_agrees(long double found, const expectation *expected, rj_dtype input,
                         rj_dtype output) {
    if (isnan(expected->value))
        return !isfinite(found); /* with no degree of freedom, a variance may be inf */
    const element_type type = element_type_of(output);
    const int top_exponent = 1 << (type.exponent_bits - 1);
    if (isinf(found))
        return may_overflow_to(found, expected->value, output);
    const bool is_narrow = (element_type_of(input).precision && rj_dtype_size(input) == 2) ||
                           rj_dtype_size(output) == 2;
    const long double size =
        fmaxl(fmaxl(fabsl(expected->value), expected->least_size), ldexpl(1, 2 - top_exponent));
    const long double spacing = ldexpl(size, 1 - type.precision);
    const long double slack = 8 * spacing + ldexpl(expected->scale, is_narrow ? -18 : -32);
    return isfinite(expected->value) && fabsl(found - expected->value) <= slack;
}

static bool integer_agrees(long double found, const expectation *expected, rj_dtype output) {
    if (isnan(expected->value))
        return true; /* no integer stands for it */
    if (output == RJ_BOOL)
        return found == (expected->value != 0);
    const int bits = 8 * rj_dtype_size(output);
    if (expected->wraps)
        return (low_bits(found) ^ expected->bits) << (64 - bits) == 0;
    const long double slack = isfinite(expected->value) ? ldexpl(expected->scale, -18) : 0;
    return found >= truncl(fminl(element_most(output), expected->value - slack)) &&
           found <= truncl(fmaxl(element_least(output), expected->value + slack));
}

static bool check_slice(const request *asked, const slice *part, void *const *outputs,
                        int64_t index, problem *why) {
    expectation expected[RJ_MAX_OUTPUTS];
    if (request_selects(asked))
        TRY(expect_quantiles(asked, part, expected, why));
    else
        expect_statistics(asked, part, expected);
    for (int i = 0; i < asked->result.output_count; i++) {
        const rj_dtype dtype = asked->result.dtypes[i];
        const long double found = element_load(dtype, outputs[i], index);
        if (element_type_of(dtype).precision
                ? !float_agrees(found, &expected[i], asked->input.dtype, dtype)
                : !integer_agrees(found, &expected[i], dtype))
            return wrong_result(asked, i, index, found, expected[i].value, why);
    }
    return true;
}

static bool holds_bound(long double found, bounded expected, rj_dtype output) {
    if (isnan(expected.value))
        return isnan(found);
    return isinf(found) ? may_overflow_to(found, expected.value, output)
                        : fabsl(found - expected.value) <= expected.allowed;
}

/* A wrong element is named by its place in the result's memory. */
static bool check_normalised(const request *asked, const slice *part, void *const *outputs,
                             int64_t index, problem *why) {
    const rj_dtype *dtypes = asked->result.dtypes;
    const normaliser by = find_normaliser(asked, part);
    const int64_t length = element_count(&part->shape);
    const int64_t samples = count_samples(length, 0);
    generator random = {index};
    for (int64_t sample = 0; sample < samples; sample++) {
        int64_t at[MAX_ARRAYS];
        locate_in_each(part, sample_output(&random, sample, samples, length), at);
        const bounded expected = expect_element(&by, part, at);
        const long double found = element_load(dtypes[0], outputs[0], at[IN_RESULT]);
        if (!holds_bound(found, expected, dtypes[0]))
            return wrong_result(asked, 0, at[IN_RESULT], found, expected.value, why);
    }
    for (int i = 1; i < asked->result.output_count; i++) {
        const long double found = element_load(dtypes[i], outputs[i], index);
        if (!float_agrees(found, &by.stats[i - 1], asked->input.dtype, dtypes[i]))
            return wrong_result(asked, i, index, found, by.stats[i - 1].value, why);
    }
    return true;
}

static bool check_slices(const request *asked, const void *const *inputs, void *const *outputs,
                         problem *why) {
    meaning meant;
    find_meaning(asked, &meant);
    const int64_t count = element_count(&meant.kept.shape);
    const int64_t samples = count ? count_samples(count, element_count(&meant.reduced.shape)) : 0;
    generator random = {1};
    meant.reduced.data = inputs;
    for (int64_t sample = 0; sample < samples; sample++) {
        const int64_t index = sample_output(&random, sample, samples, count);
        locate_in_each(&meant.kept, index, meant.reduced.starts);
        TRY((request_normalises(asked) ? check_normalised : check_slice)(
            &meant.plain, &meant.reduced, outputs, index, why));
    }
    return true;
}

bool check_results(const request *asked, const void *const *inputs, void *const *outputs,
                   problem *why) {
    return request_copies(asked) ? check_copy(asked, inputs[0], outputs[0], why)
                                 : check_slices(asked, inputs, outputs, why);
}
