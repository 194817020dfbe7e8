/* Reads a suite's heading, and its lines by that heading. */
#include "bench/workloads/columns.h"

#include "bench/workloads/cells.h"
#include "common/layout.h"
#include "common/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { ABSENT = -1, EXTRA = COLUMN_COUNT, REQUIRED_COUNT = COLUMN_SHAPE + 1 };

static const char *const column_names[COLUMN_COUNT] = {
    "name",      "op",    "dtype",   "shape",         "axes", "layout",
    "data_kind", "where", "weights", "weights_dtype", "bias", "bias_dtype"};
static const char columns_help[] =
    "the columns are name, op, dtype, shape, axes and layout, parted by tabs or commas";

column_order usual_order(void) {
    column_order order = {.cell_count = COLUMN_DATA_KIND};
    for (int c = 0; c < COLUMN_COUNT; c++)
        order.place[c] = c < order.cell_count ? c : ABSENT;
    return order;
}

static int column_headed(const char *title) {
    for (int c = 0; c < COLUMN_COUNT; c++)
        if (strcasecmp(title, column_names[c]) == 0)
            return c;
    return strcasecmp(title, "axis") == 0 ? COLUMN_AXES : EXTRA;
}

static int column_at(const column_order *order, int place) {
    for (int c = 0; c < COLUMN_COUNT; c++)
        if (order->place[c] == place)
            return c;
    return EXTRA;
}

/* Headings */

/* A heading's delimiter is the one that parts the most names, whatever its other titles hold. */
typedef struct {
    char delimiter;
    int names; /* cells that name a column */
    int filled;
} line_survey;

static line_survey survey_with(const char *line, char delimiter) {
    char copy[MAX_LINE + 1];
    snprintf(copy, sizeof copy, "%s", line);
    cell_reader cells = {copy, delimiter};
    line_survey found = {.delimiter = delimiter};
    for (const char *cell; cells.rest && take_cell(&cells, CELL_PROSE, &cell, &(problem){""});) {
        found.names += column_headed(cell) != EXTRA;
        found.filled += *cell != '\0';
    }
    return found;
}

static line_survey survey_heading(const char *line) {
    const line_survey usual = survey_with(line, find_delimiter(line));
    if (usual.delimiter != ';')
        return usual;
    const line_survey with_commas = survey_with(line, ',');
    return with_commas.names > usual.names ? with_commas : usual;
}

/* One name is not enough, since a workload may be called "shape". */
bool is_heading(const char *line) {
    return survey_heading(line).names >= 2;
}

bool could_be_title(const char *line) {
    return survey_with(line, find_delimiter(line)).filled < REQUIRED_COUNT;
}

bool refuse_title(const char *title, problem *why) {
    return fail(why,
                "a column headed '%s' would not be applied; state it in the op, axes or "
                "layout column, or rename it to have it ignored",
                title);
}

static const char *find_title(const char *title, const char *const *titles, int count) {
    for (int i = 0; i < count; i++)
        if (strcasecmp(title, titles[i]) == 0)
            return titles[i];
    return NULL;
}

/* To ignore a column that is named after a flag would time another request than the one meant. But
 * beside other ops than normalisations, a column such as "scale" can only be a note. */
static bool check_extra_title(const char *title, column_order *order, problem *why) {
    static const char *const norm_flags[] = {
        "eps",      "scale",       "p",           "with-stats", "with_stats",   "in-place",
        "in_place", "out-strides", "out_strides", "bias-dtype", "bias-strides", "bias_strides"};
    static const char *const flags[] = {
        "dialect",       "keepdims",        "correction",     "ddof",          "skip-nan",
        "skip_nan",      "last-index",      "last_index",     "multiples",     "out-dtype",
        "out_dtype",     "strides",         "offset",         "index-dtype",   "index_dtype",
        "initial",       "byte-swapped",    "byte_swapped",   "weights-dtype", "where-strides",
        "where_strides", "weights-strides", "weights_strides"};
    if (!order->norm_flag)
        order->norm_flag = find_title(title, norm_flags, COUNT_OF(norm_flags));
    return !find_title(title, flags, COUNT_OF(flags)) || refuse_title(title, why);
}

/* Whether every column that the heading names is in its usual place. */
static bool keeps_usual_places(const column_order *order) {
    for (int c = 0; c < COLUMN_COUNT; c++)
        if (order->place[c] != usual_order().place[c] && order->place[c] != ABSENT)
            return false;
    return true;
}

bool read_heading(char *line, column_order *order, problem *why) {
    *order = (column_order){.delimiter = survey_heading(line).delimiter};
    for (int c = 0; c < COLUMN_COUNT; c++)
        order->place[c] = ABSENT;
    bool has_extra_title = false;
    for (cell_reader cells = {line, order->delimiter}; cells.rest; order->cell_count++) {
        const char *title;
        TRY(take_cell(&cells, CELL_PROSE, &title, why));
        const int c = column_headed(title);
        if (c == EXTRA) {
            TRY(check_extra_title(title, order, why));
            has_extra_title |= *title != '\0';
        } else if (order->place[c] != ABSENT) {
            return fail(why, "columns %d and %d are both headed %s", order->place[c] + 1,
                        order->cell_count + 1, column_names[c]);
        } else {
            order->place[c] = order->cell_count;
        }
    }
    for (int c = 0; c < REQUIRED_COUNT; c++)
        if (order->place[c] == ABSENT)
            return fail(why, "no column is headed '%s': %s", column_names[c], columns_help);
    /* The usual columns need no title after the fourth. */
    if (!has_extra_title && keeps_usual_places(order))
        *order = usual_order();
    return true;
}

/* Rows */

static bool may_start_with_number(int c) {
    return c != COLUMN_OP && c != COLUMN_DTYPE && c != COLUMN_LAYOUT && c != COLUMN_DATA_KIND &&
           c != COLUMN_WEIGHTS_DTYPE && c != COLUMN_BIAS_DTYPE;
}

/* A list needs no quotes between commas where its numbers cannot belong to a neighbour. */
static cell_kind kind_of_cell(const column_order *order, int place, const suite_row so_far) {
    const int c = column_at(order, place);
    if (c != COLUMN_AXES && c != COLUMN_LAYOUT)
        return c == EXTRA ? CELL_PROSE : CELL_VALUE;
    if (place + 1 < order->cell_count && may_start_with_number(column_at(order, place + 1)))
        return CELL_VALUE;
    /* After a shape of one number, more numbers could be extents as well as axes. */
    const bool could_extend_shape = c == COLUMN_AXES && order->place[COLUMN_SHAPE] == place - 1 &&
                                    !strpbrk(so_far[COLUMN_SHAPE], "xX, ");
    return could_extend_shape ? CELL_VALUE : CELL_BARE_LIST;
}

/* Axes or a layout under another title, such as "dims", must not pass for a note. */
static bool check_extra_cell(const column_order *order, int place, const char *cell, problem *why) {
    int lacked = EXTRA;
    if (order->place[COLUMN_AXES] == ABSENT && *cell &&
        parse_list(cell, &(rj_list){0}, &(problem){""}))
        lacked = COLUMN_AXES;
    else if (order->place[COLUMN_LAYOUT] == ABSENT && names_strided_layout(cell))
        lacked = COLUMN_LAYOUT;
    return lacked == EXTRA ||
           fail(why,
                "'%.40s' in column %d could be the %s, and no column is headed '%s'; head this "
                "one so, or add an empty one",
                cell, place + 1, column_names[lacked], column_names[lacked]);
}

bool read_row(char *line, const column_order *order, suite_row row, problem *why) {
    for (int c = 0; c < COLUMN_COUNT; c++)
        row[c] = "";
    cell_reader cells = {line, order->delimiter ? order->delimiter : find_delimiter(line)};
    for (int place = 0; place < order->cell_count; place++) {
        const char *cell;
        TRY(take_cell(&cells, kind_of_cell(order, place, row), &cell, why));
        const int c = column_at(order, place);
        if (c == EXTRA)
            TRY(check_extra_cell(order, place, cell, why));
        else
            row[c] = cell;
    }
    if ((cells.rest && cells.rest[strspn(cells.rest, " \t,;")]) ||
        starts_number(row[COLUMN_LAYOUT]))
        return fail(why,
                    "too many columns: %s; put a list with commas in double quotes, and give "
                    "any other column a heading",
                    columns_help);
    for (int c = 0; c < REQUIRED_COUNT; c++)
        if (!*row[c])
            return fail(why, "its %s is missing: %s", column_names[c], columns_help);
    return true;
}
