/* Where a tensor's elements lie in memory. */
#ifndef TOOLS_COMMON_LAYOUT_H
#define TOOLS_COMMON_LAYOUT_H

#include "common/problem.h"

/* Sets the strides for "c", "f", "order:LIST" (axes in memory, outermost first) or "step:LIST"
 * (a slice of a dense array, with a step per axis). A stride that depends on an unknown extent is
 * unknown. */
bool set_layout(rj_tensor *tensor, const char *layout, problem *why);
/* Whether the text looks like one of those layouts, other than "c". */
bool names_strided_layout(const char *text);
/* The strides of a slice of a dense array of shape `whole`. `order` may be NULL, for C order, and
 * `steps` may be NULL, for the whole array. */
bool slice_strides(const rj_list *whole, const rj_list *order, const rj_list *steps,
                   rj_list *strides, problem *why);

/* The rest take only what rj_infer has accepted, with nothing unknown, and so cannot overflow. */

typedef struct {
    int64_t bytes;  /* from the lowest element to the end of the highest */
    int64_t origin; /* bytes from the lowest element to that whose indices are all 0 */
} span;

int64_t element_count(const rj_list *shape);
rj_list strides_of(const rj_tensor *tensor);
/* Whether it is dense, with its last axis innermost. */
bool is_in_c_order(const rj_tensor *tensor);
span span_of(const rj_tensor *tensor);
/* An operand's strides along the `rank` axes of the data: 0 where it is broadcast. */
rj_list broadcast_strides(const rj_tensor *operand, int rank);

#endif
