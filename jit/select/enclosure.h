/* What one search knows of its two ranks, and how it learns more. Each function takes the pass, as
 * in pass.h, and the number of the search. */
#ifndef RJ_JIT_SELECT_ENCLOSURE_H
#define RJ_JIT_SELECT_ENCLOSURE_H

#include "jit/select/pass.h"
#include "jit/select/ranks.h"

typedef struct {
    const rj_select_emitter *emitter;
    ir_value quickselect; /* the function */
    ir_value pass;
    ir_value index;
} rj_search;

/* It knows nothing yet. The ranks are those of a slice with no element absent. */
void rj_search_open(const rj_search *s, rj_ranks ranks);

/* Sets up the search for a sample. Gives the number of probes that it wants, or -1 if it has ended.
 */
ir_value rj_search_want_sample(const rj_search *s);
/* From that sample, sets it up for a whole pass. */
void rj_search_aim(const rj_search *s);
/* Learns from that pass. */
void rj_search_learn(const rj_search *s, rj_ranks ranks, rj_presence presence);

/* The keys at its two ranks, once it has ended. */
rj_key_range rj_search_answer(const rj_search *s);

/* The size of a sample that balances its own cost against that of the keys which the pass keeps.
 * Those are about 6 times as many. */
ir_value rj_balanced_sample(ir_builder *b, ir_value count);

#endif
