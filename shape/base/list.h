/* Checks on lists of extents and strides. `name` is what a message calls the list. */
#ifndef RJ_SHAPE_BASE_LIST_H
#define RJ_SHAPE_BASE_LIST_H

#include "redjit_shape.h"

#include <string.h>

typedef struct {
    char text[192];
} rj_list_text;

/* "(4, 3)" or "(?, 3)", for a message. A long list ends in "...)". */
rj_list_text rj_list_show(const rj_list *list) __attribute__((cold));

/* Once this passes, `count` can be trusted, and is 0 if the list is unset. */
rj_status rj_list_check(const char *name, const rj_list *list);

/* The same, and no entry is negative. */
rj_status rj_list_check_extents(const char *name, const rj_list *list);

/* The same, but an entry may be RJ_UNKNOWN. */
rj_status rj_list_check_shape(const char *name, const rj_list *list);

/* Counts the elements of a shape. As in NumPy, a shape whose other extents overflow is refused even
 * if one extent is 0, so dense strides always fit. The count is RJ_UNKNOWN if an extent is. */
rj_status rj_count_elements(const char *name, const rj_list *shape, int element_bytes,
                            int64_t *elements);

/* There is a stride for each axis, and every element's offset in bytes fits an int64_t. */
rj_status rj_check_strides(const char *name, const rj_list *strides, const rj_list *shape,
                           int64_t elements, int element_bytes);

/* No two elements share an address. For strides that passed rj_check_strides, of a shape that is
 * not empty. */
rj_status rj_check_disjoint(const char *name, const rj_list *strides, const rj_list *shape);

/* Whether they have the same entries, set or not. */
static inline bool rj_lists_equal(const rj_list *a, const rj_list *b) {
    return a->count == b->count && memcmp(a->at, b->at, (size_t)a->count * sizeof a->at[0]) == 0;
}

#endif
