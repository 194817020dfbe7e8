/* The main function that the tools share. */
#include "common/tool.h"

#include "common/interrupt.h"
#include "common/output.h"

#include <signal.h>
#include <stdlib.h>

static void print_help(const tool *self, const command_line *line) {
    printf("%s\n", self->usage);
    print_flags(stdout, line);
    printf(
        "\nOP is tile, a normalisation, median, quantile, a statistic, a comma list of statistics,\n"
        "var_mean, std_mean, min_max, a nan form such as nanmean, op text such as\n"
        "'v1:mean(axes=[0])', or with --dialect the framework's name, such as ReduceMean.\n"
        "A LIST is one argument: 2x3, 2,3, '(2, 3)' or '[2,3]'. The empty list is '()'.\n"
        "A flag may have underscores for its hyphens, as in --skip_nan.\n\nStatistics:");
    for (int stat = RJ_SUM; rj_stat_name(stat); stat++)
        printf("%s %s", stat == RJ_COUNT ? "\n " : "", rj_stat_name(stat));
    printf("\nNormalisations: layer_norm rms_norm normalize softmax log_softmax\nTypes:");
    for (int dtype = RJ_BOOL; rj_dtype_name(dtype); dtype++)
        printf(" %s", rj_dtype_name(dtype));
    printf("\n  and names such as uint8, float32, fp16, half and double\nDialects:");
    for (int dialect = RJ_NUMPY; rj_dialect_name(dialect); dialect++)
        printf(" %s", rj_dialect_name(dialect));
    printf("\n\nExamples:\n%s", self->examples);
}

static void warn_of_blank_lists(const tool *self, const command_line *line) {
    for (int i = 0; i < line->flag_count; i++)
        if (line->is_blank[i])
            fprintf(stderr,
                    "%s: warning: --%s has an empty value, which is read as the empty list; "
                    "write '()' if that is meant\n",
                    self->name, line->flags[i].name);
}

int run_tool(const tool *self, command_line *line, void *settings, int argc, char *const *argv) {
    /* A closed pipe or a limit on file size then fails the write, which is reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    catch_interrupts();

    bool help = false;
    bool version = false;
    const flag flags[] = {
        {"help", FLAG_SWITCH, &help, .help = "show this help", .letter = 'h'},
        {"version", FLAG_SWITCH, &version, .help = "show the version"},
    };
    add_flags(line, flags, COUNT_OF(flags));

    problem why;
    bool ok = parse_arguments(line, argc, argv, &why);
    if (ok)
        warn_of_blank_lists(self, line);
    if (ok && help)
        print_help(self, line);
    else if (ok && version)
        printf("%s %s\n", self->name, rj_version());
    else if (ok)
        ok = self->work(line, settings, &why);
    if (ok && output_flush(&(output){.stream = stdout}, &why))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s\n", self->name, why.text);
    return EXIT_FAILURE;
}
