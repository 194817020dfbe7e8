/* Works out which lanes each level of a fold pairs. */
#include "shape/schedule/reduce/fold.h"

void rj_fold_begin(const rj_lanes *lanes, const rj_panel *panel, rj_fold *fold) {
    fold->count = lanes->count;
    fold->reduced = fold->stride = panel->reduced;
    for (int i = 0; i < lanes->count; i++)
        fold->keys[i] = lanes->at[i].kept * fold->stride + lanes->at[i].reduced;
}

bool rj_fold_next(rj_fold *fold) {
    if (fold->reduced == 1)
        return false;
    int lane_of[RJ_MAX_LANES];
    for (int i = 0; i < fold->count; i++)
        lane_of[fold->keys[i]] = i;
    const int half = (fold->reduced + 1) / 2;
    int count = 0;
    for (int i = 0; i < fold->count; i++) {
        const int key = fold->keys[i];
        const int reduced = key % fold->stride;
        if (reduced >= half)
            continue;
        fold->first[count] = i;
        fold->second[count] = reduced + half < fold->reduced ? lane_of[key + half] : i;
        fold->keys[count++] = key;
    }
    fold->count = count;
    fold->reduced = half;
    return true;
}
