/* Walks over logical axes in C order, with none of a plan's sorting, flipping or merging. */
#ifndef RJ_TESTS_VIEW_H
#define RJ_TESTS_VIEW_H

#include "redjit_shape.h"

/* A tile splits each axis in two. */
enum { VIEW_MAX_RANK = 2 * RJ_MAX_RANK };

typedef struct {
    int rank;
    int64_t extents[VIEW_MAX_RANK];
    int64_t strides[VIEW_MAX_RANK];
} view;

/* `back` is 1 for the last entry. Before the first, the entries are 1. */
int64_t list_from_end(const rj_list *list, int back);

/* Unset strides are dense in C order. */
view view_of(const rj_list *shape, const rj_list *strides);
int64_t view_count(const view *axes);
/* The offset of the lowest element. */
int64_t view_lowest(const view *axes);
/* Elements from the lowest to the highest, with the gaps. */
int64_t view_span(const view *axes);
/* Whether an element may serve several places. */
bool view_repeats(const view *axes);

/* Starts at the first element, as {.axes = ...}. After the last it starts again. */
typedef struct {
    const view *axes;
    int64_t offset;
    int64_t indices[VIEW_MAX_RANK];
} cursor;

/* Gives the offset of the element at hand, and moves on. */
int64_t cursor_next(cursor *at);

/* Output i comes from the slice that starts at element i of `starts`. A copy's slices have one
 * element, and a normalisation gives a whole slice for each. */
typedef struct {
    view starts;
    view slice;
} slicing;

slicing slicing_of(const rj_op *op, const rj_tensor *input);

static inline bool is_copy(const rj_op *op) {
    return op->kind == RJ_TILE || op->kind == RJ_BROADCAST;
}

static inline bool is_softmax(const rj_op *op) {
    return op->kind == RJ_SOFTMAX || op->kind == RJ_LOG_SOFTMAX;
}

static inline bool is_selection(const rj_op *op) {
    return op->kind == RJ_MEDIAN || op->kind == RJ_QUANTILE;
}

static inline bool is_norm(const rj_op *op) {
    return op->kind == RJ_LAYER_NORM || op->kind == RJ_RMS_NORM || op->kind == RJ_NORMALIZE ||
           is_softmax(op);
}

#endif
