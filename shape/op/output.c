/* Names an output after its statistic, or its quantile. */
#include "shape/op/output.h"

#include "shape/op/norm.h"
#include "shape/op/text.h"

static const char *word_for(const rj_op *op, int output) {
    if (op->kind == RJ_REDUCE)
        return rj_stat_name(op->stats.at[output]);
    if (op->kind == RJ_MEDIAN)
        return "median";
    return output > 0 ? rj_norm_rows[rj_norm_of(op)].stat_names[output - 1] : "";
}

rj_output_text rj_output_name(const rj_op *op, int output) {
    rj_output_text name;
    if (op->kind == RJ_QUANTILE)
        (void)snprintf(name.text, sizeof name.text, "quantile %s",
                       rj_real_show(op->q.at[output]).text);
    else
        (void)snprintf(name.text, sizeof name.text, "%s", word_for(op, output));
    return name;
}
