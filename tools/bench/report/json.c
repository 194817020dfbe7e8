/* Writes a report as JSON. */
#include "bench/report/report.h"

#include <math.h>

static void print_text(FILE *out, const char *before, const char *key, const char *text) {
    fprintf(out, "%s\"%s\": \"", before, key);
    for (; *text; text++) {
        if ((unsigned char)*text < ' ')
            fprintf(out, "\\u%04x", *text);
        else
            fprintf(out, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    }
    fputc('"', out);
}

static void print_number(FILE *out, const char *key, double value) {
    if (isfinite(value))
        fprintf(out, ", \"%s\": %.7g", key, value);
    else
        fprintf(out, ", \"%s\": null", key);
}

static void print_configuration(FILE *out, const char *before, const configuration *shown) {
    print_text(out, before, "cpu", shown->cpu ? shown->cpu : "native");
    print_number(out, "threads", shown->threads);
    if (shown->kernel != KERNEL_AS_STATED)
        print_text(out, ", ", "kernel", kernel_kind_name(shown->kernel));
    if (shown->candidate)
        print_number(out, "candidate", shown->candidate);
    if (shown->reads_noise)
        print_text(out, ", ", "data", data_kind_names[DATA_NOISE]);
    if (shown->reads_native)
        print_text(out, ", ", "byte_order", "native");
}

static void begin_json(const report *to) {
    print_text(to->out, "{", "version", rj_version());
    print_text(to->out, ", ", "host", rj_host_cpu());
    print_configuration(to->out, ", ", &to->how->tested);
    if (to->how->has_versus) {
        print_configuration(to->out, ", \"versus\": {", &to->how->versus);
        fputc('}', to->out);
    }
    fputs(",\n \"rows\": [", to->out);
}

static void add_json_row(const report *to, const report_row *row) {
    print_text(to->out, row->work == to->list->at ? "\n  {" : ",\n  {", "name", row->work->name);
    print_text(to->out, ", ", "request", row->arguments);
    print_text(to->out, ", ", row->error ? "error" : "form", row->error ? row->error : row->form);
    for (figure f = 0; f < FIGURE_COUNT && !row->error; f++)
        if (figure_is_measured(f, to->how))
            print_number(to->out, figure_labels[f].key, row->figures[f]);
    fputc('}', to->out);
}

static void end_json(const report *to, const summary *summaries, int count) {
    fputs("],\n \"summary\": {", to->out);
    for (const summary *s = summaries; s < summaries + count; s++) {
        fprintf(to->out, "%s\n  \"%s\": {\"rows\": %d", s == summaries ? "" : ",", s->key, s->rows);
        print_number(to->out, "median", s->median);
        print_number(to->out, "geometric_mean", s->geometric_mean);
        print_number(to->out, "worst", s->worst);
        print_text(to->out, ", ", "worst_name", s->worst_name);
        fputc('}', to->out);
    }
    fputs("}}\n", to->out);
}

const report_format json_format = {begin_json, add_json_row, end_json};
