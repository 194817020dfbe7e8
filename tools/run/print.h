/* Arrays as text that reads back to the same values. */
#ifndef TOOLS_RUN_PRINT_H
#define TOOLS_RUN_PRINT_H

#include "run/npy.h"

void print_heading(FILE *out, const char *name, const npy_type *type, const rj_list *shape);
/* `data` has the array's elements from `first` on. A line ends with each row along the last axis.
 * Stops at the first failed write. */
void print_elements(FILE *out, const npy_type *type, const rj_list *shape, const void *data,
                    int64_t first, int64_t count);

#endif
