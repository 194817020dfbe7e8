/* What each kind of op takes, and how it lines its output up with its input. */
#ifndef RJ_SHAPE_INFER_KIND_H
#define RJ_SHAPE_INFER_KIND_H

#include "shape/infer/request.h"
#include "shape/op/attribute_check.h"

enum { RJ_KIND_END = RJ_BROADCAST_GRADIENT + 1 };

typedef struct {
    const char *name;
    rj_work work;
    unsigned required; /* a bit for each rj_attribute */
    unsigned optional;
    /* The list that a second input may hold instead of the op: its name, and its place in rj_op. */
    const char *list_name;
    size_t list_offset;
    rj_status (*find_axes)(rj_request *request); /* fills in `rank`, `dropped` and `axes` */
} rj_kind_row;

extern const rj_kind_row rj_kind_rows[RJ_KIND_END];

#endif
