/* Each normalisation has two formulas. One turns a slice's states into a few factors, in f64 and
 * once for each slice. The other turns an element and those factors into its result. */
#ifndef RJ_JIT_NORMALIZE_FORMULAS_H
#define RJ_JIT_NORMALIZE_FORMULAS_H

#include "jit/finish/finisher.h"
#include "shape/schedule/normalize/normalize_schedule.h"

/* Those that a request has no use for are NULL. */
typedef struct {
    ir_value at[RJ_MAX_FACTORS];       /* in the lanes of the write */
    ir_value stats[RJ_MAX_NORM_STATS]; /* f64s */
} rj_factors;

/* What one vector of the write has loaded. What the request lacks is NULL. */
typedef struct {
    rj_sample sample; /* its elements and its mask */
    ir_value terms;   /* in the place of the elements, if they were kept */
    ir_value weights; /* these two in the lanes of the write */
    ir_value bias;
    rj_factors factors;
} rj_write_vector;

/* `bits` are those of the write's lanes. */
typedef struct {
    rj_factors (*factors)(const rj_finisher *f, int bits);
    ir_value (*apply)(const rj_tally_context *c, const rj_write_vector *v, int bits);
} rj_formula;

extern const rj_formula rj_layer_norm_formula;
extern const rj_formula rj_rms_norm_formula;
extern const rj_formula rj_unit_length_formula;
extern const rj_formula rj_softmax_formula;
extern const rj_formula rj_log_softmax_formula;

/* `f` finishes the first output, and its context has the rate. */
rj_factors rj_factors_of(const rj_finisher *f, int bits);
/* The results as floats of `bits`, with their weights, bias and mask. */
ir_value rj_normalized(const rj_tally_context *c, const rj_write_vector *v, int bits);

#endif
