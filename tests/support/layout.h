/* Shapes, strides and axes: those that lead to a chosen form, and any at all. */
#ifndef RJ_TESTS_LAYOUT_H
#define RJ_TESTS_LAYOUT_H

#include "tests/support/random.h"
#include "tests/support/request.h"

typedef enum {
    FORM_ROW,
    FORM_SHORT_ROW,
    FORM_COLUMN,
    FORM_NARROW_COLUMN,
    FORM_STRIDED,
    REDUCING_FORMS
} kernel_form;

/* A short row is shorter than this, and a narrow column no wider. */
enum { FORM_LIMIT = 64 };

extern const char *const form_names[REDUCING_FORMS];

/* Two axes: `outputs` slices of `count` elements. The form follows if the numbers suit it. */
void layout_plain(test_request *request, kernel_form form, int64_t outputs, int64_t count);
/* Of a few thousand elements at most. */
void layout_small(random_source *rng, test_request *request, kernel_form form);
/* Of about `elements`, in a few long slices or in many outputs. */
void layout_large(random_source *rng, test_request *request, kernel_form form, int64_t elements);
/* Keeps the form, but may add an outer axis, and reverses and permutes the axes. */
void layout_disguise(random_source *rng, test_request *request);

/* Extents of 0 and 1 among them. */
rj_list layout_any_shape(random_source *rng, int rank, int64_t most_elements);
/* Permuted, reversed and with gaps; if `may_overlap`, zero and overlapping too. */
rj_list layout_any_strides(random_source *rng, const rj_list *shape, bool may_overlap);
/* In any order and of either sign; may be empty or unset. */
rj_list layout_any_axes(random_source *rng, int rank);
/* Of a few thousand elements at most, with any axes, and mostly with strides, which may overlap. */
void layout_small_view(random_source *rng, test_request *request, int rank);
/* Of about `elements`, with 2 to 5 axes, any of them reduced, and strides that do not overlap. */
void layout_large_view(random_source *rng, test_request *request, int64_t elements);

#endif
