/* The numbers that a report gives: for each row, and in summary. */
#ifndef TOOLS_BENCH_REPORT_FIGURES_H
#define TOOLS_BENCH_REPORT_FIGURES_H

#include "bench/timing/measure.h"
#include "bench/workloads/workload.h"

typedef enum {
    FIGURE_TIME,
    FIGURE_BANDWIDTH,
    FIGURE_ROOF_BANDWIDTH,
    FIGURE_RATIO,
    FIGURE_COMPILE,
    FIGURE_CODE,
    FIGURE_VERSUS_TIME,
    FIGURE_SPEEDUP,
    FIGURE_OVER_EXACT,
    FIGURE_OVER_NOISE,
    FIGURE_OVER_NATIVE,
    FIGURE_CACHE_HIT,
    FIGURE_OVER_BEST,
    FIGURE_BEST_CANDIDATE,
    FIGURE_COUNT
} figure;

typedef struct {
    const char *key;
    const char *heading;
    int decimals;
} figure_label;

extern const figure_label figure_labels[FIGURE_COUNT];

typedef struct {
    const workload *work;
    double figures[FIGURE_COUNT]; /* NaN where not measured */
} outcome;

typedef struct {
    const char *key;
    const char *title;
    figure of;
    int rows;
    double median;
    double geometric_mean;
    double worst;
    const char *worst_name;
} summary;

enum { MAX_SUMMARIES = 13 };

bool figure_is_measured(figure which, const method *how);
outcome outcome_of(const workload *work, const measurement *found, const method *how);
/* Returns how many summaries there are; those without a row are left out. */
int summarise(const outcome *outcomes, int count, summary summaries[MAX_SUMMARIES]);

#endif
