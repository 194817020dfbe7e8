/* The loop over workloads, with its progress and its report. */
#include "bench/series.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    bench bench;
    report report;
    const report_format *format;
    bool shows_progress;
    outcome *outcomes;
    int measured;
    int failed;
    problem first_failure;
} series;

static bool measure_row(series *self, const workload *work, problem *why) {
    const workload_list *list = self->report.list;
    char *arguments = workload_arguments(work);
    if (!arguments)
        return fail(why, "no memory for the report");
    if (self->shows_progress)
        fprintf(stderr, "%td/%d %s", work - list->at + 1, list->count, work->name);
    measurement found;
    problem failure;
    const bool ok = bench_measure(&self->bench, work, &found, &failure);
    if (self->shows_progress)
        fputs("\r\033[K", stderr);

    report_row row = {work, arguments, .error = ok ? NULL : failure.text};
    if (ok) {
        self->outcomes[self->measured] = outcome_of(work, &found, self->report.how);
        row.figures = self->outcomes[self->measured++].figures;
        row.form = found.form;
    } else if (self->failed++ == 0) {
        fail(&self->first_failure, "%s: %s", work->name, failure.text);
    }
    self->format->row(&self->report, &row);
    free(arguments);
    return true;
}

static bool measure_rows(series *self, output *out, problem *why) {
    const workload_list *list = self->report.list;
    self->format->begin(&self->report);
    for (int i = 0; i < list->count; i++)
        TRY(output_flush(out, why) && measure_row(self, &list->at[i], why));

    summary summaries[MAX_SUMMARIES];
    const int count = summarise(self->outcomes, self->measured, summaries);
    self->format->end(&self->report, summaries, count);
    /* A report with no figure at all must not replace a file. */
    TRY(self->measured ? output_commit(out, 1, why) : output_flush(out, why));
    return !self->failed ||
           fail(why, "%d of %d failed; %s", self->failed, list->count, self->first_failure.text);
}

bool run_series(const workload_list *list, const method *how, const report_format *format,
                output *out, problem *why) {
    /* JSON's rows end within a line, which progress on the same terminal would erase. */
    const bool has_free_line = format == &table_format || !isatty(fileno(out->stream));
    series self = {
        .report = {out->stream, how, list},
        .format = format,
        .shows_progress = isatty(STDERR_FILENO) && has_free_line,
        .outcomes = calloc(list->count, sizeof(outcome)),
    };
    if (!self.outcomes)
        return fail(why, "no memory for %d rows", list->count);
    const bool ok = bench_open(&self.bench, how, why) && measure_rows(&self, out, why);
    bench_close(&self.bench);
    free(self.outcomes);
    return ok;
}
