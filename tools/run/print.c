/* Prints a result's heading and its elements. */
#include "run/print.h"

#include "common/element.h"
#include "run/times.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* With as few digits as read back to the same value; a 16-bit float prints as the f32 it equals. */
static void print_float(FILE *out, rj_dtype dtype, double value) {
    const bool wide = dtype == RJ_F64;
    char text[32] = "nan";
    for (int digits = wide ? DBL_DIG : FLT_DIG; digits <= DBL_DECIMAL_DIG && !isnan(value);
         digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((wide ? strtod(text, NULL) : strtof(text, NULL)) == value)
            break;
    }
    fputs(text, out);
}

static void print_element(FILE *out, const npy_type *type, long double value) {
    const rj_dtype dtype = type->dtype;
    if (*type->time_type)
        print_time(out, type->time_type, (int64_t)value);
    else if (dtype == RJ_BOOL)
        fputs(value ? "true" : "false", out);
    else if (element_type_of(dtype).precision)
        print_float(out, dtype, (double)value);
    else
        fprintf(out, "%.0Lf", value);
}

void print_heading(FILE *out, const char *name, const npy_type *type, const rj_list *shape) {
    fprintf(out, "# %s %s (", name, npy_type_name(type));
    for (int i = 0; i < shape->count; i++)
        fprintf(out, "%s%" PRId64, i ? ", " : "", shape->at[i]);
    fputs(")\n", out);
}

void print_elements(FILE *out, const npy_type *type, const rj_list *shape, const void *data,
                    int64_t first, int64_t count) {
    const int64_t row = shape->count ? shape->at[shape->count - 1] : 1;
    for (int64_t i = 0; i < count && !ferror(out); i++) {
        print_element(out, type, element_load(type->dtype, data, i));
        fputc((first + i + 1) % row ? ' ' : '\n', out);
    }
}
