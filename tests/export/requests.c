#include "tests/export/requests.h"

#include "tests/support/draw.h"
#include "tests/support/element.h"
#include "tests/support/layout.h"
#include "tests/support/norm_draw.h"
#include "tests/support/select_draw.h"

static void draw_view(random_source *rng, test_request *request, int64_t most_elements) {
    request->input.shape = layout_any_shape(rng, (int)random_between(rng, 0, 5), most_elements);
    if (random_one_in(rng, 2))
        request->input.strides = layout_any_strides(rng, &request->input.shape, true);
}

static void draw_tile(random_source *rng, test_request *request) {
    draw_view(rng, request, 500);
    request->op.kind = RJ_TILE;
    request->op.multiples = layout_any_shape(rng, request->input.shape.count, 100);
}

static void draw_quantized_mean(random_source *rng, test_request *request) {
    request->input.dtype = random_one_in(rng, 2) ? RJ_U8 : RJ_I8;
    layout_small(rng, request, random_below(rng, REDUCING_FORMS));
    request->op.stats = (rj_stats)RJ_STATS(RJ_MEAN);
    request->op.in_quantization = (rj_quantization)RJ_QUANTIZED(0.1, 3);
    request->op.out_quantization = (rj_quantization)RJ_QUANTIZED(0.05 + random_fraction(rng), 7);
}

/* Lone outputs and tails of one element bring vectors of one lane; a large input, merges. */
static void draw_slices(random_source *rng, test_request *request) {
    const kernel_form form = random_below(rng, REDUCING_FORMS);
    if (random_one_in(rng, 20)) {
        layout_large(rng, request, form, form == FORM_SHORT_ROW ? 100000 : 600000);
    } else if (random_one_in(rng, 3)) {
        layout_plain(request, form, 1 + 16 * random_below(rng, 2), random_between(rng, 1, 70));
    } else if (random_one_in(rng, 2)) {
        draw_view(rng, request, 6000);
        request->op.axes = layout_any_axes(rng, request->input.shape.count);
    } else {
        layout_small(rng, request, form);
        layout_disguise(rng, request);
    }
}

static void draw_reduction(random_source *rng, test_request *request) {
    draw_slices(rng, request);
    draw_stats(rng, request, (int)random_between(rng, 1, 4));
    draw_attributes(rng, request);
    if (random_one_in(rng, 2))
        ask_for_result(request, random_between(rng, RJ_BOOL, DTYPE_COUNT));
}

static void draw_normalization(random_source *rng, test_request *request) {
    draw_slices(rng, request);
    norm_choose(request, (int)random_below(rng, NORM_COUNT));
    norm_draw_attributes(rng, request);
}

static void draw_selection(random_source *rng, test_request *request) {
    draw_slices(rng, request);
    select_draw(rng, request);
}

test_request draw_any_request(random_source *rng) {
    test_request request = request_of(draw_dtype(rng));
    if (random_one_in(rng, 8))
        draw_tile(rng, &request);
    else if (random_one_in(rng, 5))
        draw_normalization(rng, &request);
    else if (random_one_in(rng, 7))
        draw_selection(rng, &request);
    else if (random_one_in(rng, 20))
        draw_quantized_mean(rng, &request);
    else
        draw_reduction(rng, &request);
    if (random_one_in(rng, 5))
        draw_out_strides(rng, &request);
    return request;
}

test_request draw_flexible_request(random_source *rng) {
    test_request request = draw_any_request(rng);
    request.options.flexible = true;
    request.options.out_strides = (rj_list){0};
    request.unknown_extents = random_bits(rng);
    request.unknown_extents |= random_bits(rng);
    request.unknown_strides = request.input.strides.set ? random_bits(rng) : 0;
    return request;
}
