/* Works out the figures of a report from the measured times. */
#include "bench/report/figures.h"

#include <math.h>
#include <stdlib.h>

const figure_label figure_labels[FIGURE_COUNT] = {
    [FIGURE_TIME] = {"time_us", "time us", 2},
    [FIGURE_BANDWIDTH] = {"gb_per_s", "GB/s", 1},
    [FIGURE_ROOF_BANDWIDTH] = {"roof_gb_per_s", "roof GB/s", 1},
    [FIGURE_RATIO] = {"ratio", "x roof", 2},
    [FIGURE_COMPILE] = {"compile_ms", "compile ms", 1},
    [FIGURE_CODE] = {"code_bytes", "code B", 0},
    [FIGURE_VERSUS_TIME] = {"versus_time_us", "versus us", 2},
    [FIGURE_SPEEDUP] = {"speedup", "speedup", 2},
    [FIGURE_OVER_EXACT] = {"over_exact", "x exact", 2},
    [FIGURE_OVER_NOISE] = {"over_noise", "x noise", 2},
    [FIGURE_OVER_NATIVE] = {"over_native", "x native", 2},
    [FIGURE_CACHE_HIT] = {"cache_hit_ns", "hit ns", 0},
    [FIGURE_OVER_BEST] = {"over_best", "x best", 2},
    [FIGURE_BEST_CANDIDATE] = {"best_candidate", "best", 0},
};

/* The quotient that suits what --versus has timed. */
static figure versus_quotient(const method *how) {
    return how->versus.reads_noise              ? FIGURE_OVER_NOISE
           : how->versus.reads_native           ? FIGURE_OVER_NATIVE
           : how->tested.kernel == KERNEL_EXACT ? FIGURE_OVER_EXACT
                                                : FIGURE_SPEEDUP;
}

bool figure_is_measured(figure which, const method *how) {
    switch (which) {
    case FIGURE_VERSUS_TIME:
        return how->has_versus;
    case FIGURE_SPEEDUP:
    case FIGURE_OVER_EXACT:
    case FIGURE_OVER_NOISE:
    case FIGURE_OVER_NATIVE:
        return how->has_versus && which == versus_quotient(how);
    case FIGURE_CACHE_HIT:
        return how->times_cache_hit;
    case FIGURE_OVER_BEST:
    case FIGURE_BEST_CANDIDATE:
        return how->finds_regret;
    default:
        return true;
    }
}

outcome outcome_of(const workload *work, const measurement *found, const method *how) {
    outcome row = {
        .work = work,
        .figures =
            {
                [FIGURE_TIME] = found->time * 1e6,
                [FIGURE_BANDWIDTH] = found->bytes / found->time / 1e9,
                [FIGURE_ROOF_BANDWIDTH] = found->bytes / found->roof_time / 1e9,
                [FIGURE_RATIO] = found->time / found->roof_time,
                [FIGURE_COMPILE] = found->compile_time * 1e3,
                [FIGURE_CODE] = found->code_bytes,
                [FIGURE_VERSUS_TIME] = found->versus_time * 1e6,
                [FIGURE_SPEEDUP] = found->versus_time / found->time,
                [FIGURE_OVER_EXACT] = found->versus_time / found->time,
                [FIGURE_OVER_NOISE] = work->data == DATA_NOISE || work->asked.in_place
                                          ? NAN
                                          : found->time / found->versus_time,
                [FIGURE_OVER_NATIVE] =
                    work->asked.input.byte_swapped ? found->time / found->versus_time : NAN,
                [FIGURE_CACHE_HIT] = found->cache_hit_time * 1e9,
                [FIGURE_OVER_BEST] = found->over_best,
                [FIGURE_BEST_CANDIDATE] = found->best_candidate,
            },
    };
    for (figure f = 0; f < FIGURE_COUNT; f++)
        if (!figure_is_measured(f, how))
            row.figures[f] = NAN;
    return row;
}

typedef enum {
    EVERY_ROW,
    MEMORY_ROWS,
    LOGSUMEXP_ROWS,
    PROD_ROWS,
    NORM_ROWS,
    SOFTMAX_ROWS,
    QUANTILE_ROWS
} group;

/* Arithmetic, not memory, bounds logsumexp, prod, quantiles and the softmaxes. A norm's roof is a
 * copy. */
static group group_of(const request *asked) {
    if (request_selects(asked))
        return QUANTILE_ROWS;
    if (request_normalises(asked))
        return request_is_softmax(asked) ? SOFTMAX_ROWS : NORM_ROWS;
    return request_has(asked, RJ_LOGSUMEXP) ? LOGSUMEXP_ROWS
           : request_has(asked, RJ_PROD)    ? PROD_ROWS
                                            : MEMORY_ROWS;
}

static int compare(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void gather(const outcome *outcomes, int count, group wanted, summary *found) {
    double values[MAX_WORKLOADS];
    double log_sum = 0;
    for (const outcome *row = outcomes; row < outcomes + count; row++) {
        const double value = row->figures[found->of];
        if (!isfinite(value) || (wanted != EVERY_ROW && wanted != group_of(&row->work->asked)))
            continue;
        if (!found->rows ||
            (found->of == FIGURE_SPEEDUP ? value < found->worst : value > found->worst)) {
            found->worst = value;
            found->worst_name = row->work->name;
        }
        values[found->rows++] = value;
        log_sum += log(value);
    }
    if (!found->rows)
        return;
    qsort(values, found->rows, sizeof values[0], compare);
    found->median = (values[(found->rows - 1) / 2] + values[found->rows / 2]) / 2;
    found->geometric_mean = exp(log_sum / found->rows);
}

int summarise(const outcome *outcomes, int count, summary summaries[MAX_SUMMARIES]) {
    static const struct {
        const char *key;
        const char *title;
        figure of;
        group rows;
    } kinds[MAX_SUMMARIES] = {
        {"ratio", "x roof", FIGURE_RATIO, MEMORY_ROWS},
        {"ratio_logsumexp", "x roof, logsumexp", FIGURE_RATIO, LOGSUMEXP_ROWS},
        {"ratio_prod", "x roof, prod", FIGURE_RATIO, PROD_ROWS},
        {"ratio_norms", "x roof, norms", FIGURE_RATIO, NORM_ROWS},
        {"ratio_softmax", "x roof, softmax", FIGURE_RATIO, SOFTMAX_ROWS},
        {"ratio_quantiles", "x roof, quantiles", FIGURE_RATIO, QUANTILE_ROWS},
        {"compile_ms", "compile ms", FIGURE_COMPILE, EVERY_ROW},
        {"speedup", "speedup", FIGURE_SPEEDUP, EVERY_ROW},
        {"over_exact", "x exact", FIGURE_OVER_EXACT, EVERY_ROW},
        {"over_noise", "x noise", FIGURE_OVER_NOISE, EVERY_ROW},
        {"over_native", "x native", FIGURE_OVER_NATIVE, EVERY_ROW},
        {"cache_hit_ns", "hit ns", FIGURE_CACHE_HIT, EVERY_ROW},
        {"over_best", "x best", FIGURE_OVER_BEST, EVERY_ROW},
    };
    int used = 0;
    for (int i = 0; i < MAX_SUMMARIES; i++) {
        summaries[used] = (summary){kinds[i].key, kinds[i].title, .of = kinds[i].of};
        gather(outcomes, count, kinds[i].rows, &summaries[used]);
        used += summaries[used].rows > 0;
    }
    return used;
}
