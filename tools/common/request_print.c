/* Prints a request with flags where they can state it, and otherwise with op text. */
#include "common/request_print.h"

#include "common/text.h"

#include <inttypes.h>

static void print_list_flag(FILE *out, const char *name, const rj_list *list, char separator) {
    if (!list->set)
        return;
    fprintf(out, " --%s ", name);
    print_list(out, list, separator);
}

static void print_input_flag(FILE *out, const request *shown, const char *name, const rj_list *list,
                             char separator) {
    if (!list->set)
        return;
    fprintf(out, " --%s ", name);
    (shown->is_flexible ? print_open_list : print_list)(out, list, separator);
}

static void print_operand(FILE *out, const request *shown, const rj_tensor *operand) {
    const char *name = operand_flag(operand->role);
    char strides_name[32];
    snprintf(strides_name, sizeof strides_name, "%s-strides", name);
    print_input_flag(out, shown, name, &operand->shape, 'x');
    print_input_flag(out, shown, strides_name, &operand->strides, ',');
    if (operand->role == RJ_WEIGHTS)
        fprintf(out, " --weights-dtype %s", rj_dtype_name(operand->dtype));
}

static bool flags_can_state(const rj_op *op) {
    const rj_op stated =
        RJ_OP(.kind = op->kind == RJ_TILE ? RJ_TILE : RJ_REDUCE, .stats = op->stats,
              .axes = op->axes, .keepdims = op->keepdims == RJ_YES ? RJ_YES : RJ_UNSET,
              .correction = op->correction, .out_dtype = op->out_dtype, .skip_nan = op->skip_nan,
              .last_index = op->last_index, .multiples = op->multiples,
              .index_dtype = op->index_dtype);
    return rj_op_equal(op, &stated) && !op->label[0];
}

static void print_for_shell(FILE *out, const char *text) {
    fputc('\'', out);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", out);
        fputc(*text, out);
    }
    fputc('\'', out);
}

void request_print(FILE *out, const request *shown) {
    static const rj_op nothing_for_flags;
    const rj_op *op = &shown->op;
    char text[RJ_OP_TEXT_SIZE];
    if (!flags_can_state(op) && rj_op_format(op, text, sizeof text) == RJ_OK) {
        print_for_shell(out, text);
        op = &nothing_for_flags;
    } else {
        for (int i = 0; i < shown->result.output_count; i++)
            fprintf(out, "%s%s", i ? "," : "", request_output_name(shown, i));
    }
    fprintf(out, " --dtype %s", rj_dtype_name(shown->input.dtype));
    print_input_flag(out, shown, "shape", &shown->input.shape, 'x');
    print_list_flag(out, "axes", &op->axes, ',');
    print_list_flag(out, "multiples", &op->multiples, ',');
    print_input_flag(out, shown, "strides", &shown->input.strides, ',');
    if (shown->input.byte_swapped)
        fputs(" --byte-swapped", out);
    for (int i = 1; i < shown->input_count; i++)
        print_operand(out, shown, &shown->inputs[i]);
    if (op->keepdims == RJ_YES)
        fputs(" --keepdims", out);
    if (op->correction.set)
        fprintf(out, " --correction %.17g", op->correction.value);
    if (op->out_dtype)
        fprintf(out, " --out-dtype %s", rj_dtype_name(op->out_dtype));
    if (op->index_dtype)
        fprintf(out, " --index-dtype %s", rj_dtype_name(op->index_dtype));
    if (op->skip_nan)
        fputs(" --skip-nan", out);
    if (op->last_index)
        fputs(" --last-index", out);
    if (shown->offset)
        fprintf(out, " --offset %" PRId64, shown->offset);
}
