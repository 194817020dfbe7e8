/* Arrays as text that reads back to the same values. */
#ifndef TOOLS_RUN_PRINT_H
#define TOOLS_RUN_PRINT_H

#include <redjit.h>
#include <stdio.h>

/* A heading, then a line for each row along the last axis. Stops at the first failed write. */
void print_array(FILE *out, const char *name, rj_dtype dtype, const rj_list *shape,
                 const void *data);

#endif
