/* What each kind of op takes, and how it lines its output up with its input. */
#ifndef RJ_SHAPE_KIND_H
#define RJ_SHAPE_KIND_H

#include "shape/request.h"

enum { RJ_KIND_END = RJ_BROADCAST_GRADIENT + 1 };

typedef enum {
    RJ_ATTRIBUTE_STATS,
    RJ_ATTRIBUTE_AXES,
    RJ_ATTRIBUTE_KEEPDIMS,
    RJ_ATTRIBUTE_CORRECTION,
    RJ_ATTRIBUTE_SKIP_NAN,
    RJ_ATTRIBUTE_LAST_INDEX,
    RJ_ATTRIBUTE_QUANTIZATION,
    RJ_ATTRIBUTE_MULTIPLES,
    RJ_ATTRIBUTE_SHAPE,
    RJ_ATTRIBUTE_END
} rj_attribute;

#define RJ_ATTRIBUTE_BIT(name) (1U << RJ_ATTRIBUTE_##name)

typedef struct {
    const char *name;
    rj_work work;
    unsigned required; /* a bit for each rj_attribute */
    unsigned optional;
    rj_status (*find_axes)(rj_request *request); /* fills in `rank`, `dropped` and `axes` */
} rj_kind_row;

extern const rj_kind_row rj_kind_rows[RJ_KIND_END];

#endif
