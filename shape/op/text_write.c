#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/op/label.h"
#include "shape/op/names.h"
#include "shape/op/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* An op may be saved before it is complete, so only what text cannot hold is refused. */

static rj_status check_enum(const char *name, int value, bool is_known) {
    if (!is_known)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is %d, which has no name", name, value);
    return RJ_OK;
}

static rj_status check_real(const char *name, bool set, double value) {
    if (!isfinite(value) || (!set && value != 0))
        return rj_fail(RJ_ERROR_ARGUMENT, "%s holds %g, but %s", name, value,
                       set ? "must be finite" : "its `set` is false");
    return RJ_OK;
}

static rj_status check_quantization(const char *name, const rj_quantization *side) {
    RJ_TRY(check_real(name, side->set, side->scale));
    return check_real(name, side->set, side->zero_point);
}

static rj_status check_field(const rj_attribute_row *field, const rj_op *op) {
    const void *value = rj_attribute_in(field, op);
    const bool set = rj_attribute_is_set(field, op);
    switch (field->type) {
    case RJ_FIELD_DIALECT:
        return check_enum(field->name, *(const int *)value,
                          rj_dialect_name(*(const rj_dialect *)value));
    case RJ_FIELD_DTYPE:
        return check_enum(field->name, *(const int *)value,
                          !set || rj_dtype_name(*(const rj_dtype *)value));
    case RJ_FIELD_FLAG:
        return check_enum(field->name, *(const int *)value, *(const unsigned *)value <= RJ_NO);
    case RJ_FIELD_REAL:
        return check_real(field->name, set, ((const rj_real *)value)->value);
    case RJ_FIELD_FACTOR:
        return check_real(field->name, set, *(const double *)value);
    case RJ_FIELD_LIST:
    case RJ_FIELD_AXES:
        return rj_list_check(field->name, value);
    case RJ_FIELD_QUANTIZATION:
        return check_quantization(field->name, value);
    case RJ_FIELD_LABEL:
        return rj_label_check(value);
    case RJ_FIELD_BOOL:
        break;
    }
    return RJ_OK;
}

/* With no more digits than it takes to read back the same, so that 0.1 stays 0.1. */
static void print_real(double value, FILE *out) {
    const locale_t before = rj_enter_c_locale();
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    rj_leave_c_locale(before);
    fputs(text, out);
}

void rj_list_print(const rj_list *list, FILE *out) {
    fputc('[', out);
    for (int i = 0; i < list->count; i++)
        fprintf(out, "%s%" PRId64, i ? "," : "", list->at[i]);
    fputc(']', out);
}

static void print_quantization(const rj_quantization *side, FILE *out) {
    fputs("(scale=", out);
    print_real(side->scale, out);
    fprintf(out, ", zero_point=%" PRId32 ")", side->zero_point);
}

static void print_label(const char *at, FILE *out) {
    static const char escaped[] = RJ_ESCAPED_BYTES;
    fputc('"', out);
    while (*at) {
        const char *escape = strchr(escaped, *at);
        const int length = rj_printable_length(at);
        if (escape)
            fprintf(out, "\\%c", RJ_ESCAPE_LETTERS[escape - escaped]);
        else if (length)
            fprintf(out, "%.*s", length, at);
        else
            fprintf(out, "\\x%02x", (unsigned char)*at);
        at += length ? length : 1;
    }
    fputc('"', out);
}

void rj_attribute_print(const rj_attribute_row *field, const rj_op *op, FILE *out) {
    const void *value = rj_attribute_in(field, op);
    fprintf(out, "%s=", field->name);
    switch (field->type) {
    case RJ_FIELD_DIALECT:
        fputs(rj_dialect_name(*(const rj_dialect *)value), out);
        break;
    case RJ_FIELD_DTYPE:
        fputs(rj_dtype_name(*(const rj_dtype *)value), out);
        break;
    case RJ_FIELD_BOOL:
        fputs("true", out);
        break;
    case RJ_FIELD_FLAG:
        fputs(*(const rj_flag *)value == RJ_YES ? "true" : "false", out);
        break;
    case RJ_FIELD_REAL:
        print_real(((const rj_real *)value)->value, out);
        break;
    case RJ_FIELD_FACTOR:
        print_real(*(const double *)value, out);
        break;
    case RJ_FIELD_LIST:
    case RJ_FIELD_AXES:
        rj_list_print(value, out);
        break;
    case RJ_FIELD_QUANTIZATION:
        print_quantization(value, out);
        break;
    case RJ_FIELD_LABEL:
        print_label(value, out);
        break;
    }
}

static void print_op(const rj_op *op, FILE *out) {
    fprintf(out, "v%d:", RJ_TEXT_VERSION);
    rj_op_type_print(op, out);
    fputc('(', out);
    const char *separator = "";
    for (int f = 0; f < RJ_FIELD_COUNT; f++) {
        if (rj_attribute_is_set(&rj_attribute_rows[f], op)) {
            fputs(separator, out);
            rj_attribute_print(&rj_attribute_rows[f], op, out);
            separator = ", ";
        }
    }
    fputc(')', out);
}

rj_status rj_op_format(const rj_op *op, char *text, size_t size) {
    if (!op || !text)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", op ? "text" : "op");
    RJ_TRY(rj_check_size("op", op->size, sizeof *op));
    RJ_TRY(rj_op_type_check(op));
    for (int f = 0; f < RJ_FIELD_COUNT; f++)
        RJ_TRY(check_field(&rj_attribute_rows[f], op));

    char whole[RJ_OP_TEXT_SIZE];
    FILE *out = fmemopen(whole, sizeof whole, "w");
    if (!out)
        return rj_fail(RJ_ERROR_MEMORY, "no memory to write the op's text");
    print_op(op, out);
    (void)fclose(out);
    const size_t needed = strlen(whole) + 1;
    if (size < needed)
        return rj_fail(RJ_ERROR_LIMIT, "size is %zu, but the op's text needs %zu bytes", size,
                       needed);
    memcpy(text, whole, needed);
    return RJ_OK;
}
