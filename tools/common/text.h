/* Numbers, lists and names as people type them. */
#ifndef TOOLS_COMMON_TEXT_H
#define TOOLS_COMMON_TEXT_H

#include "common/problem.h"

#include <stdio.h>

bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value, problem *why);
bool parse_real(const char *text, double *value, problem *why);
/* A whole number stays exact if 64 bits hold it. */
bool parse_number(const char *text, rj_number *number, problem *why);
/* A positive count of bytes, such as 4096, 512k, 64MiB or 1.5G. As in GNU's tools, M and MiB are
 * powers of 1024, and MB is a power of 1000. */
bool parse_size(const char *text, int64_t *bytes, problem *why);
/* Takes 32x64, 32,64, (32, 64), [32 64], (32,) and, for the empty list, () or nothing. */
bool parse_list(const char *text, rj_list *list, problem *why);
/* Also takes ?, which becomes RJ_UNKNOWN and sets its bit in `unknown`, unless that is NULL. */
bool parse_open_list(const char *text, rj_list *list, uint64_t *unknown, problem *why);
/* Reals, with commas or spaces between them, and in brackets or not. */
bool parse_quantiles(const char *text, rj_quantiles *q, problem *why);
/* The position of `text`, in any letter case, among `names`, which end with NULL. */
bool parse_choice(const char *text, const char *const *names, int *choice, problem *why);

typedef struct {
    char text[32];
} real_text;

/* With few digits, if those read back to the same value. */
real_text show_real(double value);
/* In a form that parse_list takes and that a shell leaves alone. */
void print_list(FILE *out, const rj_list *list, char separator);
/* The same for parse_open_list, with ? for RJ_UNKNOWN. */
void print_open_list(FILE *out, const rj_list *list, char separator);
bool has_unknown(const rj_list *list);

#endif
