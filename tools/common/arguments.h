/* A command line, read by tables of flags that also give the help. */
#ifndef TOOLS_COMMON_ARGUMENTS_H
#define TOOLS_COMMON_ARGUMENTS_H

#include "common/problem.h"

#include <stdio.h>

/* Each kind has its own type of target. */
typedef enum {
    FLAG_SWITCH,    /* bool */
    FLAG_TEXT,      /* const char *, into argv */
    FLAG_INTEGER,   /* int64_t, from `least` to `most` */
    FLAG_SIZE,      /* int64_t, a positive count of bytes */
    FLAG_REAL,      /* rj_real */
    FLAG_NUMBER,    /* rj_number */
    FLAG_LIST,      /* rj_list */
    FLAG_QUANTILES, /* rj_quantiles */
    FLAG_DTYPE,     /* rj_dtype */
    FLAG_CHOICE     /* int, a position in `choices` */
} flag_kind;

typedef struct {
    const char *name;
    flag_kind kind;
    void *target;
    const char *value; /* what the help calls it */
    const char *help;
    const char *alias;
    char letter;
    int64_t least;
    int64_t most;
    const char *const *choices;
    uint64_t *unknown; /* if set, a list may hold ?, and this gets a bit for each */
} flag;

enum { MAX_FLAGS = 64, MAX_WORDS = 32768 };

typedef struct {
    flag flags[MAX_FLAGS];
    bool given[MAX_FLAGS];
    bool is_blank[MAX_FLAGS]; /* a list given as no text, as an unset shell variable gives */
    int flag_count;
    const char *words[MAX_WORDS]; /* the arguments that are no flags, in order */
    int word_count;
} command_line;

void add_flags(command_line *line, const flag *flags, int count);
/* Sets the targets of the flags that are given. Uses getopt's globals. */
bool parse_arguments(command_line *line, int argc, char *const *argv, problem *why);
/* The name of a given flag whose target lies in the `size` bytes at `targets`, or NULL. */
const char *flag_given_in(const command_line *line, const void *targets, size_t size);
/* `names` says what each word is, for the message when it is missing. */
bool expect_words(const command_line *line, const char *const *names, int count, problem *why);
void print_flags(FILE *out, const command_line *line);

#endif
