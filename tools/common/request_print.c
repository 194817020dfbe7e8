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

static void print_real_flag(FILE *out, const char *name, const rj_real *real) {
    if (real->set)
        fprintf(out, " --%s %s", name, show_real(real->value).text);
}

static void print_quantile_flags(FILE *out, const rj_op *op) {
    for (int i = 0; i < op->q.count; i++)
        fprintf(out, "%s%s", i ? "," : " --q ", show_real(op->q.at[i]).text);
    if (op->method != RJ_METHOD_LINEAR)
        fprintf(out, " --method %s", rj_method_name(op->method));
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
    if (operand->role != RJ_MASK)
        fprintf(out, " --%s-dtype %s", name, rj_dtype_name(operand->dtype));
}

static bool flags_can_state(const request *shown) {
    const rj_op *op = &shown->op;
    const bool has_word =
        op->kind == RJ_TILE || request_normalises(shown) || request_selects(shown);
    const rj_op stated =
        RJ_OP(.kind = has_word ? op->kind : RJ_REDUCE, .stats = op->stats, .axes = op->axes,
              .keepdims = op->keepdims == RJ_YES ? RJ_YES : RJ_UNSET, .correction = op->correction,
              .out_dtype = op->out_dtype, .skip_nan = op->skip_nan, .last_index = op->last_index,
              .multiples = op->multiples, .index_dtype = op->index_dtype, .eps = op->eps,
              .scale = op->scale, .p = op->p, .with_stats = op->with_stats, .method = op->method,
              .q = op->q);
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
    if (!flags_can_state(shown) && rj_op_format(op, text, sizeof text) == RJ_OK) {
        print_for_shell(out, text);
        op = &nothing_for_flags;
    } else if (op->kind == RJ_QUANTILE) {
        fputs("quantile", out);
    } else if (op->kind != RJ_REDUCE) {
        fputs(request_output_name(shown, 0).text, out);
    } else {
        for (int i = 0; i < shown->result.output_count; i++)
            fprintf(out, "%s%s", i ? "," : "", request_output_name(shown, i).text);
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
    print_real_flag(out, "correction", &op->correction);
    print_real_flag(out, "eps", &op->eps);
    print_real_flag(out, "scale", &op->scale);
    print_real_flag(out, "p", &op->p);
    print_quantile_flags(out, op);
    if (op->out_dtype)
        fprintf(out, " --out-dtype %s", rj_dtype_name(op->out_dtype));
    if (op->index_dtype)
        fprintf(out, " --index-dtype %s", rj_dtype_name(op->index_dtype));
    if (op->skip_nan)
        fputs(" --skip-nan", out);
    if (op->last_index)
        fputs(" --last-index", out);
    if (op->with_stats)
        fputs(" --with-stats", out);
    if (shown->in_place)
        fputs(" --in-place", out);
    else
        print_list_flag(out, "out-strides", &shown->out_strides, ',');
    if (shown->offset)
        fprintf(out, " --offset %" PRId64, shown->offset);
}
