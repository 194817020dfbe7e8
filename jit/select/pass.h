/* A pass reads a batch once, or a sample of it, for all of its searches. A search looks for one
 * quantile of one slice. For each, the pass keeps the keys of one range, and counts those around
 * another. */
#ifndef RJ_JIT_SELECT_PASS_H
#define RJ_JIT_SELECT_PASS_H

#include "jit/select/stage.h"

/* More than this would leave each search too little room. */
enum { RJ_QUANTILES_PER_PASS = 4 };

/* Generated code keeps all of these in memory. */

typedef struct {
    int64_t low;
    int64_t high;
} rj_range_record;

/* Where the key at a rank is known to lie: in a range, whose keys have the ranks from `begin` to
 * below `end`. It is found once the range is one key. */
typedef struct {
    int64_t rank;
    rj_range_record keys;
    int64_t begin;
    int64_t end;
} rj_enclosure_record;

typedef struct {
    rj_range_record kept;
    rj_range_record counted;
    rj_enclosure_record ranks[2];
    int64_t has_stalled;
} rj_search_record;

typedef struct {
    int64_t below_kept;
    int64_t kept;
    int64_t is_lost; /* some of those found no room */
    int64_t below_counted;
    int64_t through_counted;
} rj_finding_record;

/* What one thread has seen. */
typedef struct {
    rj_census_record censuses[RJ_MAX_BATCH_SLICES];
    rj_finding_record findings[RJ_MAX_BATCH_SLICES * RJ_QUANTILES_PER_PASS];
} rj_report_record;

_Static_assert(sizeof(rj_report_record) % RJ_LINE_BYTES == 0, "threads share no line");

typedef struct {
    const rj_call *call;
    const rj_batch_record *batch;
    int64_t quantiles; /* searches of each slice, which follow each other */
    rj_search_record *searches;
    rj_report_record *reports; /* one for each thread */
    void *regions;             /* one of `room` keys for each search, */
    int64_t room;
    int64_t part; /* of which each thread fills so many */
    int64_t threads;
    int64_t length; /* of each slice, or of its sample */
    int64_t seed;   /* 0 if it is no sample */
} rj_pass_record;

/* Emits a function of the type rj_task, which does one thread's share of a pass. */
ir_value rj_emit_pass(rj_select_emitter *e, ir_value stage);

ir_value rj_search_count(const rj_select_emitter *e, ir_value pass);
ir_value rj_search_at(const rj_select_emitter *e, ir_value pass, ir_value search);
ir_value rj_region_at(const rj_select_emitter *e, ir_value pass, ir_value search);
/* Of the first thread, or after rj_pass_gather of all. */
ir_value rj_finding_at(const rj_select_emitter *e, ir_value pass, ir_value search);
ir_value rj_pass_censuses(const rj_select_emitter *e, ir_value pass);

/* Adds the other threads' reports to the first one's, and moves their keys behind its own. */
void rj_pass_gather(const rj_select_emitter *e, ir_value pass);

rj_key_range rj_range_load(ir_builder *b, ir_value record);
void rj_range_store(ir_builder *b, ir_value record, rj_key_range range);

#endif
