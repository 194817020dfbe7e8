/* Which cell of a suite's line holds what: the usual order, or the one that a heading gives. */
#ifndef TOOLS_BENCH_WORKLOADS_COLUMNS_H
#define TOOLS_BENCH_WORKLOADS_COLUMNS_H

#include "common/problem.h"

/* In their usual order. Those up to COLUMN_SHAPE are required. */
typedef enum {
    COLUMN_NAME,
    COLUMN_OP,
    COLUMN_DTYPE,
    COLUMN_SHAPE,
    COLUMN_AXES,
    COLUMN_LAYOUT,
    COLUMN_DATA_KIND, /* this and the rest only under a heading */
    COLUMN_WHERE,
    COLUMN_WEIGHTS,
    COLUMN_WEIGHTS_DTYPE,
    COLUMN_BIAS,
    COLUMN_BIAS_DTYPE,
    COLUMN_COUNT
} column;

enum { MAX_LINE = 4096 };

typedef struct {
    int place[COLUMN_COUNT]; /* of each column among a line's cells, or -1 */
    int cell_count;          /* with the extra columns, which are ignored */
    char delimiter;          /* 0: each line shows its own */
    const char *norm_flag;   /* a normalisation's flag that heads an extra column, or NULL */
} column_order;

typedef const char *suite_row[COLUMN_COUNT];

/* These take lines of at most MAX_LINE bytes. Those that are not const are cut in place. */
column_order usual_order(void);
bool is_heading(const char *line);
/* Whether the line has too few cells for a workload, as a title above a table has. */
bool could_be_title(const char *line);
bool read_heading(char *line, column_order *order, problem *why);
/* Refuses a column that is named after a flag. */
bool refuse_title(const char *title, problem *why);
/* The required columns are filled. The others may be empty. */
bool read_row(char *line, const column_order *order, suite_row row, problem *why);

#endif
