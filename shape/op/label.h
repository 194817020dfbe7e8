/* A label is any bytes but 0. Whatever shows one escapes the bytes that are not printable. */
#ifndef RJ_SHAPE_OP_LABEL_H
#define RJ_SHAPE_OP_LABEL_H

#include "redjit_shape.h"

rj_status rj_label_check(const char *label);

/* The bytes of the printable UTF-8 character at `at`, or 0 if there is none. */
int rj_printable_length(const char *at);

#endif
