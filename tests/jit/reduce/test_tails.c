/* Every form with every tail length, against guard pages. Each case asserts its form. */
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

/* The widest vector's bytes. The long run goes through four vectors, for unrolled loops. */
enum { VECTOR_BYTES = 64, UNROLLED = 4 };

/* Which extent grows by one from case to case; the other stays. */
typedef enum { OUTPUTS, COUNT } growing;

typedef struct {
    kernel_form form;
    growing grows;
    int64_t first, other;
    int64_t last; /* 0: one vector's lanes on from `first` */
} series;

static const series all_series[] = {
    {FORM_ROW, COUNT, 256, 2, 0},          {FORM_SHORT_ROW, COUNT, 2, 67, FORM_LIMIT - 1},
    {FORM_SHORT_ROW, OUTPUTS, 64, 3, 0},   {FORM_COLUMN, OUTPUTS, 128, 5, 0},
    {FORM_COLUMN, COUNT, 2, 70, 17},       {FORM_NARROW_COLUMN, OUTPUTS, 2, 71, FORM_LIMIT},
    {FORM_NARROW_COLUMN, COUNT, 64, 3, 0}, {FORM_STRIDED, COUNT, 64, 2, 0},
    {FORM_STRIDED, OUTPUTS, 64, 5, 0},
};

/* The quick run takes the first two. */
static const struct {
    rj_dtype dtype;
    rj_stats stats;
} works[] = {
    {RJ_F32, RJ_STATS(RJ_VAR, RJ_MEAN)},
    {RJ_U8, RJ_STATS(RJ_SUM, RJ_MIN)},
    {RJ_F64, RJ_STATS(RJ_SUM, RJ_ARGMAX)},
    {RJ_F16, RJ_STATS(RJ_L2, RJ_MAX)},
};

static int64_t length_of(const series *s, rj_dtype dtype) {
    const int lanes = VECTOR_BYTES / element_types[dtype].bytes;
    return s->last ? s->last - s->first + 1 : lanes * (full_run() ? UNROLLED : 1);
}

static bool try_tail(sweep_case *c, test_request *request, const series *s, int64_t extent) {
    const int64_t outputs = s->grows == OUTPUTS ? extent : s->other;
    const int64_t count = s->grows == COUNT ? extent : s->other;
    layout_plain(request, s->form, outputs, count);
    if (s->form == FORM_STRIDED && s->grows == OUTPUTS)
        request->input.strides = (rj_list)RJ_DIMS(2, 2 * outputs + 1);
    /* Whether such a width is narrow depends on the target's vector. */
    const bool may_fill_vectors = s->form == FORM_NARROW_COLUMN &&
                                  outputs * element_types[request->input.dtype].bytes % 16 == 0;
    return sweep_try(c, request, may_fill_vectors ? NULL : form_names[s->form]);
}

enum { MOST_TAILS = UNROLLED * VECTOR_BYTES };

static bool tail_case(sweep_case *c) {
    int64_t digits = c->index;
    const int tail = take_digit(&digits, MOST_TAILS);
    const series *s = &all_series[take_digit(&digits, COUNT_OF(all_series))];
    const int work = take_digit(&digits, COUNT_OF(works));
    test_request request = request_of(works[work].dtype);
    request.op.stats = works[work].stats;
    request.options.cpu = test_targets[digits];
    return tail >= length_of(s, request.input.dtype) || try_tail(c, &request, s, s->first + tail);
}

static void reductions_with_every_tail(void **state) {
    (void)state;
    const int each = MOST_TAILS * COUNT_OF(all_series);
    sweep("tails", 2 * each, COUNT_OF(works) * TARGET_COUNT * each, tail_case);
}

/* The row's length grows in the first series, and the repeats of a short row in the second. */
static bool copy_tail_case(sweep_case *c) {
    static const rj_dtype dtypes[] = {RJ_U8, RJ_F32, RJ_I16, RJ_F64};
    int64_t digits = c->index;
    const int64_t grown = take_digit(&digits, 2 * VECTOR_BYTES) + 2;
    const bool grows_repeats = take_digit(&digits, 2);
    test_request request = request_of(dtypes[take_digit(&digits, COUNT_OF(dtypes))]);
    request.options.cpu = test_targets[digits];
    request.op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, grows_repeats ? grown : 3));
    request.input.shape = (rj_list)RJ_DIMS(3, grows_repeats ? 3 : grown);
    const int lanes = VECTOR_BYTES / element_types[request.input.dtype].bytes;
    return (!full_run() && grown > lanes + 2) || sweep_try(c, &request, "copy");
}

static void copies_with_every_tail(void **state) {
    (void)state;
    const int each = 2 * VECTOR_BYTES * 2;
    sweep("copy-tails", 2 * each, 4 * TARGET_COUNT * each, copy_tail_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reductions_with_every_tail),
        cmocka_unit_test(copies_with_every_tail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
