/* NumPy's datetime64 and timedelta64: the names of their types, and their values as text. */
#ifndef TOOLS_RUN_TIMES_H
#define TOOLS_RUN_TIMES_H

#include <redjit.h>
#include <stdio.h>

/* Takes a code such as "M8[ns]" or a name such as "timedelta64[10s]". Gives the name, as
 * rj_op.time_type has it, or false for any other text. */
bool find_time_type(const char *code, char name[RJ_TIME_TYPE_SIZE]);
/* The code for a name, without the byte order. */
void time_type_code(const char *name, char code[RJ_TIME_TYPE_SIZE]);
/* As in a NumPy array: a date in ISO 8601, a duration as a count of its unit, or NaT. */
void print_time(FILE *out, const char *name, int64_t ticks);

#endif
