/* Writes a report as a table. */
#include "bench/report/report.h"

#include <math.h>
#include <string.h>

enum { FORM_WIDTH = 13, FIGURE_WIDTH = 10, TITLE_WIDTH = 18 };

static int name_width(const workload_list *list) {
    size_t width = strlen("name");
    for (int i = 0; i < list->count; i++)
        if (strlen(list->at[i].name) > width)
            width = strlen(list->at[i].name);
    return (int)width;
}

static void print_configuration(FILE *out, const configuration *shown) {
    if (shown->kernel != KERNEL_AS_STATED)
        fprintf(out, "%s kernels in ", kernel_kind_name(shown->kernel));
    fprintf(out, "%s code on %d thread%s", shown->cpu ? shown->cpu : "native", shown->threads,
            shown->threads == 1 ? "" : "s");
    if (shown->candidate)
        fprintf(out, ", candidate %d", shown->candidate);
    if (shown->reads_noise)
        fputs(", on noise", out);
    if (shown->reads_native)
        fputs(", in native byte order", out);
}

static void begin_table(const report *to) {
    fprintf(to->out, "redjit %s on %s: ", rj_version(), rj_host_cpu());
    print_configuration(to->out, &to->how->tested);
    if (to->how->has_versus) {
        fputs(", versus ", to->out);
        print_configuration(to->out, &to->how->versus);
    }
    fprintf(to->out, "\n\n%-*s  %-*s", name_width(to->list), "name", FORM_WIDTH, "form");
    for (figure f = 0; f < FIGURE_COUNT; f++)
        if (figure_is_measured(f, to->how))
            fprintf(to->out, " %*s", FIGURE_WIDTH, figure_labels[f].heading);
    fputs("  request\n", to->out);
}

static void print_figure(FILE *out, figure which, double value) {
    if (isfinite(value))
        fprintf(out, " %*.*f", FIGURE_WIDTH, figure_labels[which].decimals, value);
    else
        fprintf(out, " %*s", FIGURE_WIDTH, "-");
}

static void add_table_row(const report *to, const report_row *row) {
    fprintf(to->out, "%-*s  %-*s", name_width(to->list), row->work->name, FORM_WIDTH,
            row->error ? "FAILED" : row->form);
    for (figure f = 0; f < FIGURE_COUNT; f++)
        if (figure_is_measured(f, to->how))
            print_figure(to->out, f, row->error ? NAN : row->figures[f]);
    fprintf(to->out, "  %s\n", row->arguments);
    if (row->error)
        fprintf(to->out, "    %s\n", row->error);
}

static void end_table(const report *to, const summary *summaries, int count) {
    if (to->list->count == 1)
        return;
    fprintf(to->out, "\n%*s %5s %*s %*s %*s\n", TITLE_WIDTH, "", "rows", FIGURE_WIDTH, "median",
            FIGURE_WIDTH, "geo. mean", FIGURE_WIDTH, "worst");
    for (const summary *s = summaries; s < summaries + count; s++) {
        fprintf(to->out, "%-*s %5d", TITLE_WIDTH, s->title, s->rows);
        print_figure(to->out, s->of, s->median);
        print_figure(to->out, s->of, s->geometric_mean);
        print_figure(to->out, s->of, s->worst);
        fprintf(to->out, "  %s\n", s->worst_name);
    }
}

const report_format table_format = {begin_table, add_table_row, end_table};
