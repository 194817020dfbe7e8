/* Cuts one line of a table into cells, as spreadsheets save them and as people type them. */
#ifndef TOOLS_BENCH_WORKLOADS_CELLS_H
#define TOOLS_BENCH_WORKLOADS_CELLS_H

#include "common/problem.h"

/* What hides a delimiter inside a cell, besides double quotes around the whole cell. */
typedef enum {
    CELL_PROSE,    /* nothing else */
    CELL_VALUE,    /* brackets and inner quotes, as in (2, 3) or op text */
    CELL_BARE_LIST /* those, and a number after a comma, as in 0,2 */
} cell_kind;

typedef struct {
    char *rest; /* of the line, which is cut in place; NULL after the last cell */
    char delimiter;
} cell_reader;

/* A tab if the line has one, else a semicolon, else a comma. */
char find_delimiter(const char *line);
/* The next cell, without its quotes and outer spaces. After the last one, cells are empty. */
bool take_cell(cell_reader *cells, cell_kind kind, const char **cell, problem *why);
bool starts_number(const char *text);

#endif
