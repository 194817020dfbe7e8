/* What a normalisation's second walk asks of the strips of its reduction. A strip should still be
 * in the cache when that walk comes. And what passes from one walk to the other lies on the stack:
 * a few factors for each output, and for a softmax the term of each element, if those fit. */
#ifndef RJ_SCHEDULE_REDUCE_REVISIT_H
#define RJ_SCHEDULE_REDUCE_REVISIT_H

#include "shape/schedule/reduce/reduce_schedule.h"

static inline bool rj_revisits(const rj_reduce_schedule *s) {
    return s->revisit.factor_bytes > 0;
}

/* Whether a panel with so many outputs leaves room for a second walk. */
bool rj_suits_revisit(const rj_reduce_schedule *s, const rj_panel *panel);

/* The rest take a schedule with its panel and its blocks. */

/* The groups of a strip that is not the last. A last group moves back over the one before it, and
 * if it is a strip of its own, it takes those outputs from that one's strip. At least a whole group
 * must be left there. */
int64_t rj_fewest_groups(const rj_reduce_schedule *s);

/* The elements that a strip should have at most, and in an exact plan its groups. That is 0 if the
 * slices are too long for the cache, however few there are. */
int64_t rj_cached_elements(const rj_reduce_schedule *s);
int64_t rj_cached_groups(const rj_reduce_schedule *s);
/* Rows fit the cache one by one. Columns do only if a strip can be this many groups wide. */
int64_t rj_groups_worth_caching(const rj_reduce_schedule *s);

bool rj_keeps_terms(const rj_reduce_schedule *s);
/* The room that a strip's terms have along a loop. */
int64_t rj_term_extent(const rj_reduce_schedule *s, int loop);

/* For each group of a strip: its factors and its terms. */
int64_t rj_held_bytes(const rj_reduce_schedule *s);

/* Of all second walks, and of the waits for their factors. */
double rj_revisit_ops(const rj_reduce_schedule *s);

#endif
