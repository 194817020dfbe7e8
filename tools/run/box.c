/* Counts and locates the boxes that cover a grid. */
#include "run/box.h"

static int64_t boxes_along(const grid *whole, const rj_list *step, int64_t axis) {
    const int64_t extent = whole->shape.at[axis];
    return extent ? (extent - 1) / step->at[axis] + 1 : 1;
}

int64_t box_count(const grid *whole, const rj_list *step) {
    int64_t count = 1;
    for (int axis = 0; axis < step->count; axis++)
        count *= boxes_along(whole, step, axis);
    return count;
}

box box_at(const grid *whole, const rj_list *step, int64_t index) {
    box found = {*step, *step};
    for (int i = step->count - 1; i >= 0; i--) {
        const int64_t axis = whole->order.at[i];
        const int64_t count = boxes_along(whole, step, axis);
        found.start.at[axis] = index % count * step->at[axis];
        index /= count;
        const int64_t left = whole->shape.at[axis] - found.start.at[axis];
        if (left < step->at[axis])
            found.shape.at[axis] = left;
    }
    return found;
}

int64_t run_length(const grid *whole, const rj_list *shape) {
    int64_t length = 1;
    for (int i = shape->count - 1; i >= 0; i--) {
        const int64_t axis = whole->order.at[i];
        length *= shape->at[axis];
        if (shape->at[axis] < whole->shape.at[axis])
            break;
    }
    return length;
}

int64_t position_of(const grid *whole, const box *part, int64_t index) {
    int64_t position = 0;
    int64_t stride = 1;
    for (int i = whole->shape.count - 1; i >= 0; i--) {
        const int64_t axis = whole->order.at[i];
        position += (part->start.at[axis] + index % part->shape.at[axis]) * stride;
        index /= part->shape.at[axis];
        stride *= whole->shape.at[axis];
    }
    return position;
}
