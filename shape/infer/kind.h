/* What each kind of op takes, and how it lines its output up with its input. */
#ifndef RJ_SHAPE_INFER_KIND_H
#define RJ_SHAPE_INFER_KIND_H

#include "shape/infer/request.h"
#include "shape/op/attribute.h"

typedef struct {
    const char *name;
    rj_work work;
    rj_attribute list; /* the attribute that a second input may hold instead of the op */
    /* Fills in `rank`, `dropped` and `axes`, and a reduction's `reduced`. */
    rj_status (*find_axes)(rj_request *request);
} rj_kind_row;

extern const rj_kind_row rj_kind_rows[RJ_KIND_END];

#endif
