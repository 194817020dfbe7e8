/* An op's type is its kind and statistics, as in "tile", "var_mean" or "min,max,mean". */
#ifndef RJ_SHAPE_OP_NAMES_H
#define RJ_SHAPE_OP_NAMES_H

#include "redjit_shape.h"
#include "shape/base/token.h"

#include <stdio.h>

/* Names for a message, with commas between. */
typedef struct {
    char text[384];
} rj_name_list;

void rj_name_list_add(rj_name_list *names, const char *name);

/* Takes an op with nothing set. A nan form also sets `skip_nan`. */
rj_status rj_op_type_parse(rj_token given, rj_op *op);
/* Refuses a kind and statistics that no words stand for. The op has passed rj_check_op. */
rj_status rj_op_type_check(const rj_op *op);
void rj_op_type_print(const rj_op *op, FILE *out);

#endif
