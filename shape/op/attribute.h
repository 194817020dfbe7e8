/* The attributes of an op, as one table that its text, equality, hash and drawing all walk. */
#ifndef RJ_SHAPE_OP_ATTRIBUTE_H
#define RJ_SHAPE_OP_ATTRIBUTE_H

#include "redjit_shape.h"

typedef enum {
    RJ_FIELD_DIALECT,      /* rj_dialect */
    RJ_FIELD_DTYPE,        /* rj_dtype */
    RJ_FIELD_BOOL,         /* bool */
    RJ_FIELD_FLAG,         /* rj_flag */
    RJ_FIELD_REAL,         /* rj_real */
    RJ_FIELD_FACTOR,       /* double; 0 is unset */
    RJ_FIELD_LIST,         /* rj_list */
    RJ_FIELD_AXES,         /* rj_list, whose order means nothing */
    RJ_FIELD_QUANTIZATION, /* rj_quantization */
    RJ_FIELD_LABEL         /* char[RJ_LABEL_SIZE] */
} rj_attribute_type;

typedef struct {
    const char *name;
    rj_attribute_type type;
    size_t offset;
    size_t size;
} rj_attribute_row;

enum { RJ_FIELD_COUNT = 16 };

/* All of rj_op but its size, kind and statistics. */
extern const rj_attribute_row rj_attribute_rows[RJ_FIELD_COUNT];

static inline const void *rj_attribute_in(const rj_attribute_row *field, const rj_op *op) {
    return (const char *)op + field->offset;
}

bool rj_attribute_is_set(const rj_attribute_row *field, const rj_op *op);

#endif
