/* An op's text, as in v1:var_mean(dialect=torch, axes=[0,2], label="norm"). docs/ops.md has the
 * grammar. The version comes first and a bracket last, so a text that is cut off never parses. */
#ifndef RJ_SHAPE_OP_TEXT_H
#define RJ_SHAPE_OP_TEXT_H

#include "shape/base/list.h"
#include "shape/op/attribute.h"

#include <locale.h>
#include <stdio.h>

enum { RJ_TEXT_VERSION = 1 };

/* In a label, a backslash and a letter of the first string stand for the byte at the same place in
 * the second. */
#define RJ_ESCAPE_LETTERS "\"\\nrt"
#define RJ_ESCAPED_BYTES "\"\\\n\r\t"

/* Between these, this thread reads and writes reals with a point. The C locale is static in glibc
 * and musl, so making it cannot fail. */
static inline locale_t rj_enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void rj_leave_c_locale(locale_t before) {
    freelocale(uselocale(before));
}

/* Prints name=value, for an attribute that is set and has passed rj_check_op. */
void rj_attribute_print(rj_attribute attribute, const rj_op *op, FILE *out);
/* The value alone, for a message. */
rj_list_text rj_attribute_show(rj_attribute attribute, const rj_op *op) __attribute__((cold));
void rj_list_print(const rj_list *list, FILE *out);
void rj_quantiles_print(const rj_quantiles *q, FILE *out);

typedef struct {
    char text[32];
} rj_real_text;

/* With no more digits than it takes to read back the same, so that 0.1 stays 0.1. */
rj_real_text rj_real_show(double value);

#endif
