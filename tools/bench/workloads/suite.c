/* Turns the lines of a suite file into workloads. */
#include "bench/workloads/suite.h"

#include "bench/workloads/columns.h"
#include "common/text.h"

#include <string.h>

typedef struct {
    const char *dialect;
    workload_list *list;
    column_order order;
    bool has_heading;
    /* Why the first line that may be a title is no workload. A heading after it clears this. */
    problem unless_title;
} suite_reader;

/* If the word names no op, request_make says why. */
static bool takes_multiples(const char *word, const char *dialect_name) {
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    rj_dialect dialect;
    if (!dialect_name || rj_dialect_parse(dialect_name, &dialect) != RJ_OK ||
        rj_op_lookup(dialect, word, &op) != RJ_OK)
        rj_op_parse(word, &op);
    return op.kind == RJ_TILE || op.kind == RJ_TILE_GRADIENT;
}

static bool read_operand(const char *shape, const char *dtype, rj_tensor_role role,
                         array_flags *typed, problem *why) {
    const char *title = operand_flag(role);
    TRY(!*shape || parse_list(shape, &typed->shape, why) || fail_in(why, "%s", title));
    return !*dtype || succeeded(rj_dtype_parse(dtype, &typed->dtype), why) ||
           fail_in(why, "%s_dtype", title);
}

static bool read_inputs(suite_row row, input_flags *typed, problem *why) {
    typed->layout = *row[COLUMN_LAYOUT] ? row[COLUMN_LAYOUT] : NULL;
    TRY(succeeded(rj_dtype_parse(row[COLUMN_DTYPE], &typed->data.dtype), why));
    TRY(parse_list(row[COLUMN_SHAPE], &typed->data.shape, why) || fail_in(why, "shape"));
    return read_operand(row[COLUMN_WHERE], "", RJ_MASK, &typed->mask, why) &&
           read_operand(row[COLUMN_WEIGHTS], row[COLUMN_WEIGHTS_DTYPE], RJ_WEIGHTS, &typed->weights,
                        why) &&
           read_operand(row[COLUMN_BIAS], row[COLUMN_BIAS_DTYPE], RJ_BIAS, &typed->bias, why);
}

static bool add_row(suite_reader *in, char *line, problem *why) {
    suite_row row;
    TRY(read_row(line, &in->order, row, why));
    request_flags typed = {.dialect = in->dialect};
    TRY(read_inputs(row, &typed.inputs, why));
    rj_list *axes = takes_multiples(row[COLUMN_OP], in->dialect) ? &typed.multiples : &typed.axes;
    TRY(!*row[COLUMN_AXES] || parse_list(row[COLUMN_AXES], axes, why) || fail_in(why, "axes"));

    data_kind data = DATA_NOISE;
    TRY(!*row[COLUMN_DATA_KIND] || parse_data_kind(row[COLUMN_DATA_KIND], &data, why) ||
        fail_in(why, "data_kind"));
    request asked;
    TRY(request_make(row[COLUMN_OP], &typed, &asked, why));
    if (in->order.norm_flag && request_normalises(&asked))
        return refuse_title(in->order.norm_flag, why);
    return add_workload(in->list, row[COLUMN_NAME], &asked, data, why);
}

static bool check_no_stray_title(const suite_reader *in, problem *why) {
    return !*in->unless_title.text || fail(why, "%s", in->unless_title.text);
}

static bool take_line(suite_reader *in, char *line, size_t number, problem *why) {
    const char first = line[strspn(line, " \t,;\"")];
    if (first == '\0' || line[strspn(line, " \t,;")] == '#')
        return true;
    if (is_heading(line)) {
        in->has_heading = true;
        *in->unless_title.text = '\0';
        return read_heading(line, &in->order, why) || fail_in(why, "line %zu", number);
    }
    if (in->has_heading || in->list->count > 0 || !could_be_title(line))
        return check_no_stray_title(in, why) &&
               (add_row(in, line, why) || fail_in(why, "line %zu", number));
    if (!*in->unless_title.text && !add_row(in, line, &in->unless_title))
        fail_in(&in->unless_title, "line %zu", number);
    return true;
}

bool suite_parse(const char *file, size_t size, const char *dialect, workload_list *list,
                 problem *why) {
    static const char mark[] = "\xef\xbb\xbf";
    const size_t mark_size = sizeof mark - 1;
    suite_reader in = {.dialect = dialect, .list = list, .order = usual_order()};
    size_t at = size >= mark_size && memcmp(file, mark, mark_size) == 0 ? mark_size : 0;
    for (size_t number = 1; at < size; number++) {
        size_t end = at;
        for (; end < size && file[end] != '\n' && file[end] != '\r'; end++)
            if (file[end] == '\0')
                return fail(why, "it holds a zero byte, as UTF-16 does; save it as UTF-8 text");
        if (end - at > MAX_LINE)
            return fail(why, "line %zu: it has %zu bytes; the limit is %d", number, end - at,
                        MAX_LINE);
        char line[MAX_LINE + 1];
        memcpy(line, file + at, end - at);
        line[end - at] = '\0';
        TRY(take_line(&in, line, number, why));
        at = end + (end + 1 < size && file[end] == '\r' && file[end + 1] == '\n' ? 2 : 1);
    }
    return check_no_stray_title(&in, why) && (list->count > 0 || fail(why, "it holds no workload"));
}
