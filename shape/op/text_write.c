/* Writes an op as the text that text_read.c parses. */
#include "shape/base/error.h"
#include "shape/base/memstream.h"
#include "shape/base/sized.h"
#include "shape/op/check.h"
#include "shape/op/label.h"
#include "shape/op/names.h"
#include "shape/op/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

rj_real_text rj_real_show(double value) {
    const locale_t before = rj_enter_c_locale();
    rj_real_text shown;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(shown.text, sizeof shown.text, "%.*g", digits, value);
        if (strtod(shown.text, NULL) == value)
            break;
    }
    rj_leave_c_locale(before);
    return shown;
}

static void print_real(double value, FILE *out) {
    fputs(rj_real_show(value).text, out);
}

void rj_quantiles_print(const rj_quantiles *q, FILE *out) {
    fputc('[', out);
    for (int i = 0; i < q->count; i++)
        fprintf(out, "%s%s", i ? "," : "", rj_real_show(q->at[i]).text);
    fputc(']', out);
}

/* A float that is whole gets a point, or it would read back as an integer. */
static void print_number(const rj_number *number, FILE *out) {
    const double real = number->real;
    if (number->dtype == RJ_I64)
        fprintf(out, "%" PRId64, number->whole);
    else if (number->dtype == RJ_U64)
        fprintf(out, "%" PRIu64, (uint64_t)number->whole);
    else if (isnan(real))
        fputs("nan", out);
    else if (fabs(real) < 1e17 && real == trunc(real))
        fprintf(out, "%.0f.0", real);
    else
        print_real(real, out);
}

void rj_list_print(const rj_list *list, FILE *out) {
    fputc('[', out);
    for (int i = 0; i < list->count; i++)
        if (list->at[i] == RJ_UNKNOWN)
            fputs(i ? ",?" : "?", out);
        else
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

static void print_value(rj_attribute attribute, const rj_op *op, FILE *out) {
    const void *value = rj_attribute_in(attribute, op);
    switch (rj_attribute_rows[attribute].type) {
    case RJ_VALUE_DIALECT:
        fputs(rj_dialect_name(*(const rj_dialect *)value), out);
        break;
    case RJ_VALUE_DTYPE:
        fputs(rj_dtype_name(*(const rj_dtype *)value), out);
        break;
    case RJ_VALUE_METHOD:
        fputs(rj_method_name(*(const rj_method *)value), out);
        break;
    case RJ_VALUE_BOOL:
        fputs("true", out);
        break;
    case RJ_VALUE_FLAG:
        fputs(*(const rj_flag *)value == RJ_YES ? "true" : "false", out);
        break;
    case RJ_VALUE_REAL:
        print_real(((const rj_real *)value)->value, out);
        break;
    case RJ_VALUE_QUANTILES:
        rj_quantiles_print(value, out);
        break;
    case RJ_VALUE_FACTOR:
        print_real(*(const double *)value, out);
        break;
    case RJ_VALUE_LIST:
    case RJ_VALUE_AXES:
        rj_list_print(value, out);
        break;
    case RJ_VALUE_QUANTIZATION:
        print_quantization(value, out);
        break;
    case RJ_VALUE_NUMBER:
        print_number(value, out);
        break;
    case RJ_VALUE_TIME_TYPE:
    case RJ_VALUE_LABEL:
        print_label(value, out);
        break;
    }
}

void rj_attribute_print(rj_attribute attribute, const rj_op *op, FILE *out) {
    fprintf(out, "%s=", rj_attribute_rows[attribute].name);
    print_value(attribute, op, out);
}

rj_list_text rj_attribute_show(rj_attribute attribute, const rj_op *op) {
    const rj_attribute_type type = rj_attribute_rows[attribute].type;
    if (type == RJ_VALUE_LIST || type == RJ_VALUE_AXES)
        return rj_list_show(rj_attribute_in(attribute, op));
    rj_list_text shown = {""};
    FILE *out = fmemopen(shown.text, sizeof shown.text - 1, "w");
    if (!out)
        return (rj_list_text){"a value"};
    print_value(attribute, op, out);
    (void)fclose(out);
    return shown;
}

static void print_op(const rj_op *op, FILE *out) {
    fprintf(out, "v%d:", RJ_TEXT_VERSION);
    rj_op_type_print(op, out);
    fputc('(', out);
    const char *separator = "";
    for (rj_attribute attribute = 0; attribute < RJ_ATTRIBUTE_END; attribute++) {
        if (rj_attribute_is_set(attribute, op)) {
            fputs(separator, out);
            rj_attribute_print(attribute, op, out);
            separator = ", ";
        }
    }
    fputc(')', out);
}

/* An op may be saved before it is complete, so only what text cannot hold is refused. */
static rj_status check_has_text(const rj_op *op) {
    const rj_status status = rj_check_op(op);
    if (status != RJ_OK) /* to text, a type with no name is a bad argument like any other */
        return status == RJ_ERROR_TYPE ? RJ_ERROR_ARGUMENT : status;
    RJ_TRY(rj_op_type_check(op));
    return rj_label_check(op->label);
}

rj_status rj_op_format(const rj_op *op, char *text, size_t size) {
    RJ_TAKE_IN(op);
    if (!text)
        return rj_fail(RJ_ERROR_ARGUMENT, "text is NULL");
    RJ_TRY(check_has_text(op));

    rj_memstream memstream; /* on the heap, since a thread's stack may be small */
    char *whole;
    size_t length;
    const bool is_open = rj_memstream_open(&memstream);
    if (is_open)
        print_op(op, memstream.out);
    if (!is_open || !rj_memstream_close(&memstream, &whole, &length))
        return rj_fail(RJ_ERROR_MEMORY, "no memory to write the op's text");
    if (length < size)
        memcpy(text, whole, length + 1);
    free(whole);
    if (length >= size)
        return rj_fail(RJ_ERROR_LIMIT, "size is %zu, but the op's text needs %zu bytes", size,
                       length + 1);
    return RJ_OK;
}
