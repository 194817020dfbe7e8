/* Makes a request from flags, and prints one as flags again. */
#include "common/request.h"

#include "common/layout.h"
#include "common/text.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_OFFSET = 4095, MAX_THREADS = 256 };

void add_op_flags(command_line *line, request_flags *typed) {
    const flag flags[] = {
        {"dialect", FLAG_TEXT, &typed->dialect, "NAME",
         .help = "whose defaults and edge cases (default: numpy)"},
        {"axes", FLAG_LIST, &typed->axes, "LIST", "the axes to reduce (default: all)",
         .alias = "axis"},
        {"keepdims", FLAG_SWITCH, &typed->keepdims, .help = "keep reduced axes, with extent 1"},
        {"correction", FLAG_REAL, &typed->correction, "X",
         "var and std divide by count - X (default: 0)", .alias = "ddof"},
        {"skip-nan", FLAG_SWITCH, &typed->skip_nan, .help = "leave NaN out"},
        {"last-index", FLAG_SWITCH, &typed->last_index,
         .help = "in argmin and argmax the last index wins a tie"},
        {"multiples", FLAG_LIST, &typed->multiples, "LIST",
         .help = "tile's repeats along each axis"},
        {"out-dtype", FLAG_DTYPE, &typed->out_dtype, "TYPE", .help = "the results' type"},
        {"index-dtype", FLAG_DTYPE, &typed->index_dtype, "TYPE",
         .help = "the type of indices and counts, apart from --out-dtype"},
    };
    add_flags(line, flags, COUNT_OF(flags));
}

void add_input_flags(command_line *line, request_flags *typed) {
    const flag flags[] = {
        {"shape", FLAG_LIST, &typed->shape, "LIST", "the input's extents; ? leaves one to the call",
         .unknown = &typed->unknown_extents},
        {"dtype", FLAG_DTYPE, &typed->dtype, "TYPE", .help = "the input's type (default: f32)"},
        {"strides", FLAG_LIST, &typed->strides, "LIST",
         "the input's strides, in elements; ? likewise", .unknown = &typed->unknown_strides},
        {"layout", FLAG_TEXT, &typed->layout, "LAYOUT",
         .help = "or c (the default), f, order:LIST, step:LIST"},
        {"offset", FLAG_INTEGER, &typed->offset, "N",
         "the input starts N elements off alignment; same code", .most = MAX_OFFSET},
    };
    add_flags(line, flags, COUNT_OF(flags));
}

void add_cpu_flag(command_line *line, const char **cpu) {
    add_flags(
        line,
        &(flag){"cpu", FLAG_TEXT, cpu, "NAME", .help = "compile for this CPU (default: native)"},
        1);
}

void add_candidate_flag(command_line *line, int64_t *candidate) {
    add_flags(line,
              &(flag){"candidate", FLAG_INTEGER, candidate, "N",
                      "the schedule that ranks N places behind the search's choice",
                      .most = UINT16_MAX},
              1);
}

void add_threads_flag(command_line *line, int64_t *threads, const char *help) {
    add_flags(line,
              &(flag){"threads", FLAG_INTEGER, threads, "N", help, .least = 1, .most = MAX_THREADS},
              1);
}

static bool looks_like_op_text(const char *word) {
    return strpbrk(word, "(,") || (strchr(word, ':') && !strstr(word, "::"));
}

/* With a dialect, the word is tried as that framework's name, and then as op text. If it is
 * neither, the message is about the one that it looks like. */
static bool find_op(const char *word, const char *dialect_name, rj_op *op, problem *why) {
    if (!dialect_name)
        return succeeded(rj_op_parse(word, op), why);
    rj_dialect dialect;
    TRY(succeeded(rj_dialect_parse(dialect_name, &dialect), why) || fail_in(why, "--dialect"));
    if (succeeded(rj_op_lookup(dialect, word, op), why))
        return true;
    const rj_status status = rj_op_parse(word, op);
    op->dialect = dialect;
    return looks_like_op_text(word) ? succeeded(status, why) : status == RJ_OK;
}

static bool make_op(const char *word, const request_flags *typed, rj_op *op, problem *why) {
    *op = RJ_OP(.kind = RJ_REDUCE);
    TRY(find_op(word, typed->dialect, op, why));
    if (typed->axes.set)
        op->axes = typed->axes;
    if (typed->keepdims)
        op->keepdims = RJ_YES;
    if (typed->correction.set)
        op->correction = typed->correction;
    if (typed->out_dtype)
        op->out_dtype = typed->out_dtype;
    if (typed->index_dtype)
        op->index_dtype = typed->index_dtype;
    if (typed->multiples.set)
        op->multiples = typed->multiples;
    op->skip_nan |= typed->skip_nan;
    op->last_index |= typed->last_index;
    return true;
}

bool request_make_input(const request_flags *typed, rj_tensor *input, problem *why) {
    if (!typed->shape.set)
        return fail(why, "--shape is missing; give one such as --shape 32x64");
    /* Inference cannot be left to refuse these, since it takes INT64_MIN for RJ_UNKNOWN. */
    for (int i = 0; i < typed->shape.count; i++)
        if (typed->shape.at[i] < 0 && !(typed->unknown_extents >> i & 1))
            return fail(why, "shape[%d] is %" PRId64 ", but cannot be negative", i,
                        typed->shape.at[i]);
    if (typed->layout && typed->strides.set)
        return fail(why, "give --strides or --layout, not both");
    *input = RJ_TENSOR(.dtype = typed->dtype ? typed->dtype : RJ_F32, .shape = typed->shape,
                       .strides = typed->strides);
    return !typed->layout || set_layout(input, typed->layout, why);
}

bool request_infer(request *made, problem *why) {
    /* Inference takes no unknown stride, and 0 suits any shape. */
    rj_tensor input = made->input;
    for (int i = 0; made->is_flexible && i < input.strides.count; i++)
        if (input.strides.at[i] == RJ_UNKNOWN)
            input.strides.at[i] = 0;
    made->result = RJ_INFERENCE();
    return succeeded(rj_infer(&made->op, &input, 1, &made->result), why);
}

bool request_make_open(const char *word, const request_flags *typed, request *made, problem *why) {
    TRY(make_op(word, typed, &made->op, why) && request_make_input(typed, &made->input, why));
    made->offset = typed->offset;
    made->is_flexible =
        typed->unknown_extents || typed->unknown_strides || has_unknown(&made->op.shape);
    /* A flexible kernel would take this number for a ?. */
    for (int i = 0; made->is_flexible && i < typed->strides.count; i++)
        if (typed->strides.at[i] == RJ_UNKNOWN && !(typed->unknown_strides >> i & 1))
            return fail(why, "strides[%d] is %" PRId64 ", which overflows", i, RJ_UNKNOWN);
    return request_infer(made, why);
}

bool request_make(const char *word, const request_flags *typed, request *made, problem *why) {
    TRY(request_make_open(word, typed, made, why));
    return !made->is_flexible ||
           fail(why, "the op's shape holds a ?, but here every extent must be a number");
}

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

bool request_has(const request *asked, rj_stat stat) {
    for (int i = 0; i < asked->op.stats.count; i++)
        if (asked->op.stats.at[i] == stat)
            return true;
    return false;
}

bool request_reduces(const request *asked, int axis) {
    const rj_list *reduced = &asked->result.reduced_axes;
    for (int i = 0; i < reduced->count; i++)
        if (reduced->at[i] == axis)
            return true;
    return false;
}

const char *request_output_name(const request *asked, int output) {
    static const char *const kinds[] = {
        [RJ_TILE] = "tile",
        [RJ_BROADCAST] = "broadcast",
        [RJ_TILE_GRADIENT] = "tile_gradient",
        [RJ_BROADCAST_GRADIENT] = "broadcast_gradient",
    };
    const rj_op *op = &asked->op;
    return op->kind == RJ_REDUCE ? rj_stat_name(op->stats.at[output]) : kinds[op->kind];
}
