/* A batch is the groups that a scan reads together. Its slices are numbered through, and each gets
 * a list of keys and a census of its own. */
#ifndef RJ_JIT_SELECT_BATCH_H
#define RJ_JIT_SELECT_BATCH_H

#include "jit/select/keys.h"
#include "jit/select/locate.h"
#include "jit/select/results.h"

/* Generated code keeps these two in memory. */
typedef struct {
    int64_t group_count;
    struct rj_batch_group {
        const void *in[RJ_OPERAND_END];
        int64_t out;
    } groups[RJ_MAX_BATCH_SLICES];
} rj_batch_record;

typedef struct {
    int64_t absent;
    int64_t peak;
} rj_census_record;

/* Makes it the batch of `count` units from `first` on. */
void rj_batch_fill(const rj_select_emitter *e, ir_value batch, ir_value inputs, ir_value first,
                   ir_value count);
ir_value rj_batch_groups(const rj_select_emitter *e, ir_value batch);
ir_value rj_batch_slices(const rj_select_emitter *e, ir_value batch);
rj_addresses rj_batch_group(const rj_select_emitter *e, ir_value batch, ir_value group);

/* Each takes an array of records. */
void rj_censuses_clear(const rj_select_emitter *e, ir_value censuses, ir_value count);
rj_census rj_census_load(const rj_select_emitter *e, ir_value censuses, ir_value slice);
/* `more` has scalars, or lanes that all belong to the slice. */
void rj_census_add(const rj_select_emitter *e, ir_value censuses, ir_value slice, rj_census more);

/* As rj_store_quantile, for one slice whose keys are i64s. */
void rj_batch_give(const rj_select_emitter *e, ir_value batch, ir_value slice, rj_neighbours found,
                   ir_value outputs, ir_value quantile);

#endif
