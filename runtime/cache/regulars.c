/* A stranger takes one off its slot's count, and gets the slot only at 0. So a stream of one-off
 * requests cannot push a regular out. */
#include "runtime/cache/regulars.h"

bool rj_count_call(rj_regulars *regulars, uint64_t hash, uint32_t enough) {
    __typeof__(*regulars->slots) *slot = &regulars->slots[hash % RJ_REGULARS];
    const uint32_t tag = (uint32_t)(hash >> 32);
    if (slot->tag != tag && slot->calls > 0) {
        slot->calls--;
        return false;
    }
    const bool is_regular = slot->calls >= enough;
    slot->tag = tag;
    slot->calls = is_regular ? 0 : slot->calls + 1;
    return is_regular;
}
