/* A key is a signed integer that orders as its element does. -0.0 comes just before 0.0, so every
 * way of sorting gives the same bits. NaN and NaT come after all values, and an element that is
 * masked out has the top key. So the elements that are present have the first ranks. */
#ifndef RJ_JIT_SELECT_KEYS_H
#define RJ_JIT_SELECT_KEYS_H

#include "jit/select/emitter.h"

/* What the keys alone do not tell of each lane's elements. Each is NULL if it cannot matter. */
typedef struct {
    ir_value absent; /* how many are masked out or skipped */
    ir_value peak;   /* the greatest key of the others, to find a NaN that is not skipped */
} rj_census;

/* A census whose parts are variables. */
rj_census rj_census_begin(const rj_select_emitter *e, int lanes);
rj_census rj_census_get(const rj_select_emitter *e, rj_census variables);

/* Adds the sample to the census, unless that is NULL. */
ir_value rj_keys_of(const rj_select_emitter *e, rj_sample sample, const rj_census *variables);
ir_value rj_elements_of(const rj_select_emitter *e, ir_value keys);

static inline int64_t rj_top_key(const rj_select_emitter *e) {
    return INT64_MAX >> (64 - e->schedule->key_bits);
}

static inline int64_t rj_bottom_key(const rj_select_emitter *e) {
    return -rj_top_key(e) - 1;
}

/* Whether some elements are no values: NaN or NaT. */
static inline bool rj_may_be_nan(const rj_recipe *recipe) {
    return rj_dtypes[recipe->dtype].is_float || recipe->is_of_times;
}

static inline bool rj_nan_spoils(const rj_recipe *recipe) {
    return rj_may_be_nan(recipe) && !recipe->skip_nan;
}

/* The greatest key below the top that a value can have. */
int64_t rj_ceiling_key(const rj_select_emitter *e);

/* What a census of the slices says of them, in its own lanes or as scalars. */
typedef struct {
    ir_value present; /* an i64 for all lanes, if none can be absent */
    ir_value is_void; /* it has no quantile: it is empty, or a NaN spoils it. NULL if none is */
} rj_presence;

rj_presence rj_presence_of(const rj_select_emitter *e, rj_census census);

/* Leaves the lesser keys in `low`, and the greater in `high`. */
void rj_exchange(ir_builder *b, ir_value *low, ir_value *high);

#endif
