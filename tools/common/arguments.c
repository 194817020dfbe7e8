/* Reads a command line with getopt_long, and words its refusals. */
#include "common/arguments.h"

#include "common/text.h"

#include <assert.h>
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>

/* What getopt_long returns for a word, and for the flag at position 0. */
enum { WORD_CODE = 1, FIRST_FLAG_CODE = 256 };

enum { MAX_NAME_SIZE = 32 };

typedef struct {
    struct option names[3 * MAX_FLAGS + 1];
    char underscored[MAX_FLAGS][MAX_NAME_SIZE]; /* skip_nan for skip-nan */
    char letters[2 * MAX_FLAGS + sizeof "-:"];
} getopt_tables;

void add_flags(command_line *line, const flag *flags, int count) {
    assert(line->flag_count + count <= MAX_FLAGS);
    for (int i = 0; i < count; i++)
        line->flags[line->flag_count++] = flags[i];
}

static void spell_with_underscores(const char *name, char spelled[MAX_NAME_SIZE]) {
    assert(strlen(name) < MAX_NAME_SIZE);
    snprintf(spelled, MAX_NAME_SIZE, "%s", name);
    for (char *hyphen = spelled; (hyphen = strchr(hyphen, '-'));)
        *hyphen = '_';
}

/* A flag's spellings share one code, so getopt_long takes a prefix of several of them. */
static void make_tables(const command_line *line, getopt_tables *tables) {
    *tables = (getopt_tables){.letters = "-:"};
    struct option *name = tables->names;
    char *letter = strchr(tables->letters, '\0');
    for (int i = 0; i < line->flag_count; i++) {
        const flag *f = &line->flags[i];
        const int takes = f->kind == FLAG_SWITCH ? no_argument : required_argument;
        *name++ = (struct option){f->name, takes, NULL, FIRST_FLAG_CODE + i};
        spell_with_underscores(f->name, tables->underscored[i]);
        *name++ = (struct option){tables->underscored[i], takes, NULL, FIRST_FLAG_CODE + i};
        if (f->alias)
            *name++ = (struct option){f->alias, takes, NULL, FIRST_FLAG_CODE + i};
        if (f->letter)
            *letter++ = f->letter;
        if (f->letter && takes)
            *letter++ = ':';
    }
}

static int find_flag(const command_line *line, int code) {
    for (int i = 0; i < line->flag_count; i++)
        if (code == FIRST_FLAG_CODE + i || (code && code == line->flags[i].letter))
            return i;
    return -1;
}

static bool set_target(const flag *f, const char *text, problem *why) {
    switch (f->kind) {
    case FLAG_SWITCH:
        *(bool *)f->target = true;
        break;
    case FLAG_TEXT:
        *(const char **)f->target = text;
        return *text || fail(why, "its value is empty");
    case FLAG_INTEGER:
        return parse_integer(text, f->least, f->most, f->target, why);
    case FLAG_SIZE:
        return parse_size(text, f->target, why);
    case FLAG_REAL:
        ((rj_real *)f->target)->set = true;
        return parse_real(text, &((rj_real *)f->target)->value, why);
    case FLAG_NUMBER:
        return parse_number(text, f->target, why);
    case FLAG_LIST:
        return parse_open_list(text, f->target, f->unknown, why);
    case FLAG_QUANTILES:
        return parse_quantiles(text, f->target, why);
    case FLAG_DTYPE:
        return succeeded(rj_dtype_parse(text, f->target), why);
    case FLAG_CHOICE:
        return parse_choice(text, f->choices, f->target, why);
    }
    return true;
}

static bool take_flag(command_line *line, int position, const char *text, problem *why) {
    const flag *f = &line->flags[position];
    if (line->given[position] && f->kind != FLAG_SWITCH)
        return fail(why, "--%s is given twice%s", f->name,
                    f->kind == FLAG_LIST ? "; give one list, such as 0,2" : "");
    line->given[position] = true;
    line->is_blank[position] = f->kind == FLAG_LIST && !text[strspn(text, " \t\n\v\f\r")];
    return set_target(f, text, why) || fail_in(why, "--%s", f->name);
}

/* Whether an argument is the rest of a list that the shell cut at a space, as the 1 of
 * "--axes 0 1" is. A file may have such a name, and is then meant. */
static bool continues_list(const char *argument) {
    struct stat status;
    const bool is_numbers =
        strpbrk(argument, "0123456789?") && !argument[strspn(argument, "0123456789?+-,xX ()[]")];
    return is_numbers && !(stat(argument, &status) == 0 && S_ISREG(status.st_mode));
}

static bool refuse_cut_list(const flag *f, const char *rest, problem *why) {
    return fail(why,
                "unexpected argument '%.80s' after the list of --%s; a list is one argument, "
                "such as 0,1 or '(0, 1)'",
                rest, f->name);
}

static bool take_word(command_line *line, const char *word, problem *why) {
    if (line->word_count == MAX_WORDS)
        return fail(why, "more than %d arguments", MAX_WORDS);
    line->words[line->word_count++] = word;
    return true;
}

static bool refuse_flag(const command_line *line, const char *typed, problem *why) {
    const int position = find_flag(line, optopt);
    if (position >= 0) {
        const flag *f = &line->flags[position];
        return fail(why, "--%s %s", f->name,
                    f->kind == FLAG_SWITCH ? "takes no value" : "needs a value");
    }
    fail(why, "unknown flag '%.80s'; the flags are", typed);
    for (int i = 0; i < line->flag_count; i++) {
        const problem start = *why;
        fail(why, "%s --%s", start.text, line->flags[i].name);
    }
    return false;
}

bool parse_arguments(command_line *line, int argc, char *const *argv, problem *why) {
    getopt_tables tables;
    make_tables(line, &tables);
    optind = 0; /* starts getopt afresh */
    for (int code, at = 1;
         (code = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1; at = optind) {
        const int position = find_flag(line, code);
        const bool is_list = position >= 0 && line->flags[position].kind == FLAG_LIST;
        if (is_list && optind < argc && continues_list(argv[optind]))
            return refuse_cut_list(&line->flags[position], argv[optind], why);
        if (code == WORD_CODE)
            TRY(take_word(line, optarg, why));
        else if (position >= 0)
            TRY(take_flag(line, position, optarg, why));
        else
            return refuse_flag(line, argv[at], why);
    }
    for (int i = optind; i < argc; i++)
        TRY(take_word(line, argv[i], why));
    return true;
}

const char *flag_given_in(const command_line *line, const void *targets, size_t size) {
    for (int i = 0; i < line->flag_count; i++)
        if (line->given[i] && (uintptr_t)line->flags[i].target - (uintptr_t)targets < size)
            return line->flags[i].name;
    return NULL;
}

bool expect_words(const command_line *line, const char *const *names, int count, problem *why) {
    if (line->word_count < count)
        return fail(why, "%s is missing; see --help", names[line->word_count]);
    if (line->word_count > count)
        return fail(why, "unexpected argument '%.80s'; a list is one argument, such as 0,2",
                    line->words[count]);
    return true;
}

void print_flags(FILE *out, const command_line *line) {
    enum { HELP_COLUMN = 26 };
    for (int i = 0; i < line->flag_count; i++) {
        const flag *f = &line->flags[i];
        int width = f->letter ? fprintf(out, "  -%c, ", f->letter) : fprintf(out, "  ");
        width += fprintf(out, "--%s %s", f->name, f->value ? f->value : "");
        fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", f->help);
    }
}
