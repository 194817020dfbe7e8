/* The quantised mean is rounded once, so it must equal the reference's rational arithmetic. */
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <math.h>

static int32_t draw_zero_point(random_source *rng, rj_dtype dtype) {
    const element_type *type = &element_types[dtype];
    return (int32_t)random_between(rng, (int64_t)type->lowest, (int64_t)type->highest);
}

static test_request quantized_mean(sweep_case *c, double in_scale, double out_scale) {
    static const rj_dtype dtypes[] = {RJ_I8, RJ_U8};
    test_request request = request_of(RANDOM_PICK(&c->rng, dtypes));
    rj_op *op = &request.op;
    op->stats = (rj_stats)RJ_STATS(RJ_MEAN);
    op->out_dtype = RANDOM_PICK(&c->rng, dtypes);
    op->in_quantization =
        (rj_quantization)RJ_QUANTIZED(in_scale, draw_zero_point(&c->rng, request.input.dtype));
    op->out_quantization =
        (rj_quantization)RJ_QUANTIZED(out_scale, draw_zero_point(&c->rng, op->out_dtype));
    request.options.cpu = RANDOM_PICK(&c->rng, test_targets);
    return request;
}

static bool any_scale_case(sweep_case *c) {
    static const double ratios[] = {1, 1, 0.3, 0.7, 1.9, 3, 40, 0.01, 1e-300, 1e300};
    const kernel_form form = c->index % REDUCING_FORMS;
    const double scale = 0.001 + random_fraction(&c->rng);
    test_request request = quantized_mean(c, scale, scale * RANDOM_PICK(&c->rng, ratios));
    if (c->index % 13 == 12)
        layout_large(&c->rng, &request, form, 200000);
    else
        layout_small(&c->rng, &request, form);
    layout_disguise(&c->rng, &request);
    return sweep_try(c, &request, form_names[form]);
}

static void any_scales_and_zero_points(void **state) {
    (void)state;
    sweep("quantized", 65, 1300, any_scale_case);
}

/* Slice i has a mean of i / 2 - 20 steps from the zero point, so every other one is a tie. */
static void fill_with_ties(trial *t) {
    const rj_dtype dtype = t->request.input.dtype;
    const int64_t count = view_count(&t->slices.slice);
    cursor starts = {.axes = &t->slices.starts}, within = {.axes = &t->slices.slice};
    t->data_name = "halves";
    for (int64_t i = 0; i < view_count(&t->slices.starts); i++) {
        const int64_t start = cursor_next(&starts);
        const int64_t low = t->request.op.in_quantization.zero_point + i / 2 - 20;
        for (int64_t at = 0; at < count; at++)
            element_store(dtype, t->input, start + cursor_next(&within),
                          (uint64_t)(low + (i & at & 1)));
    }
}

/* With equal scales the ties are exact, though no scale here is exact in binary. One ulp between
 * the scales must tip them all. */
static bool tie_case(sweep_case *c) {
    static const int64_t counts[REDUCING_FORMS] = {98, 6, 14, 98, 10};
    static const double scales[] = {0.1, 1.0 / 3, 0.0235294122248888, 0.7};
    int64_t digits = c->index;
    const kernel_form form = take_digit(&digits, REDUCING_FORMS);
    const double scale = RANDOM_PICK(&c->rng, scales);
    const double out_scales[] = {scale, nextafter(scale, 0), nextafter(scale, 1), 2 * scale};
    test_request request =
        quantized_mean(c, scale, out_scales[take_digit(&digits, COUNT_OF(out_scales))]);
    request.op.in_quantization.zero_point = request.input.dtype == RJ_I8 ? -3 : 128;
    request.op.out_quantization.zero_point = request.op.out_dtype == RJ_I8 ? 5 : 100;
    layout_plain(&request, form, form == FORM_NARROW_COLUMN ? 63 : 81, counts[form]);
    if (!sweep_compile(c, &request, form_names[form]))
        return false;
    fill_with_ties(&c->trial);
    return sweep_verify(c);
}

static void halves_round_away_from_zero(void **state) {
    (void)state;
    sweep("quantized-ties", 40, 400, tie_case);
}

static bool empty_case(sweep_case *c) {
    test_request request = quantized_mean(c, 0.5, 0.25);
    layout_plain(&request, FORM_ROW, 21, c->index % 2);
    return sweep_try(c, &request, NULL);
}

static void slices_of_no_element_or_one(void **state) {
    (void)state;
    sweep("quantized-empty", 4, 16, empty_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_scales_and_zero_points),
        cmocka_unit_test(halves_round_away_from_zero),
        cmocka_unit_test(slices_of_no_element_or_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
