/* The loops over a list of keys. A list is padded with top keys, so each loop takes whole vectors.
 * Keys, counts and indices are i64s here. */
#ifndef RJ_JIT_SELECT_SCANS_H
#define RJ_JIT_SELECT_SCANS_H

#include "jit/select/emitter.h"

typedef struct {
    ir_value keys;
    ir_value count;
    /* If not NULL, a variable: an address to prefetch for each line of keys, and then to move on by
     * `ahead_step` bytes. So the input keeps coming while the keys are scanned. */
    ir_value ahead;
    ir_value ahead_step;
} rj_key_list;

/* Both ends are inside. It is empty if `low` is above `high`. */
typedef struct {
    ir_value low;
    ir_value high;
} rj_key_range;

static inline ir_value rj_has_keys_in(ir_builder *b, rj_key_range range) {
    return ir_not(b, ir_greater(b, range.low, range.high));
}

static inline rj_key_range rj_either_range(ir_builder *b, ir_value condition, rj_key_range yes,
                                           rj_key_range no) {
    return (rj_key_range){ir_select(b, condition, yes.low, no.low),
                          ir_select(b, condition, yes.high, no.high)};
}

/* How many keys lie below a range, and how many do not lie above it. */
typedef struct {
    ir_value below;
    ir_value through;
} rj_split;

enum { RJ_FEW_KEYS = 16 }; /* so many are sorted in registers */

/* Writes from RJ_FEW_KEYS to RJ_PAD_KEYS top keys after the list. */
void rj_pad_keys(const rj_select_emitter *e, rj_key_list list);

rj_split rj_count_keys(const rj_select_emitter *e, rj_key_list list, rj_key_range range);

/* Appends the keys inside the range to `kept`, which may have the list's own address, and adds to
 * its count. If `room` is not NULL, the keys beyond so many are counted and lost. Gives the count
 * of the keys below the range. */
ir_value rj_sift_keys(const rj_select_emitter *e, rj_key_list list, rj_key_range range,
                      rj_key_list *kept, ir_value room);

/* The greatest key below `cut`, and the least of the others. */
rj_key_range rj_keys_around(const rj_select_emitter *e, rj_key_list list, ir_value cut);

#endif
