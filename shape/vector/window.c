/* Tries each length of window, and prices its loads and shuffles. */
#include "shape/vector/window.h"

#include "shape/base/arith.h"

#include <math.h>

/* Each window starts at the lowest offset that is still uncovered. `rising` lists the lanes by
 * their rows and offsets. */
static void cover(const rj_gather *gather, const int *rising, rj_windows *windows) {
    const int length = windows->length;
    windows->count = 0;
    for (int i = 0; i < gather->width; i++) {
        const int64_t offset = gather->offsets[rising[i]];
        const uint8_t row = gather->rows[rising[i]];
        if (i == 0 || row != windows->rows[windows->count - 1] ||
            offset - windows->starts[windows->count - 1] >= length) {
            windows->rows[windows->count] = row;
            windows->starts[windows->count++] = rj_min(offset, gather->high + 1 - length);
        }
        const int last = windows->count - 1;
        windows->picks[rising[i]] = last * length + (int)(offset - windows->starts[last]);
    }
}

static double cost_of(const rj_gather *gather, const rj_windows *windows, const rj_tuning *tuning) {
    const int window_bytes = windows->length * gather->element_bytes;
    const int registers = (int)rj_ceil_div(windows->count * window_bytes, tuning->vector_bytes);
    bool in_place = true;
    for (int lane = 0; lane < gather->width; lane++)
        in_place &= windows->picks[lane] == lane;

    /* Small windows are first joined into 16 bytes, which takes a further insert for each. */
    double inserts = windows->count - registers;
    if (window_bytes < 16)
        inserts += 0.25 * inserts + floor(windows->count * window_bytes / 32.0);
    const int shuffles = in_place ? 0 : (int)rj_max(registers - 1, 1);
    /* A whole register at any address mostly crosses a line. */
    const double load = window_bytes == RJ_LINE_BYTES ? 1 : 0.5;
    return windows->count * load + inserts +
           shuffles * tuning->shuffle_cost[rj_floor_log2(gather->element_bytes)];
}

static bool comes_after(const rj_gather *gather, int lane, int other) {
    if (gather->rows[lane] != gather->rows[other])
        return gather->rows[lane] > gather->rows[other];
    return gather->offsets[lane] > gather->offsets[other];
}

rj_windows rj_choose_windows(const rj_gather *gather, const rj_tuning *tuning) {
    int rising[RJ_MAX_WIDTH];
    for (int lane = 0; lane < gather->width; lane++) {
        int at = lane;
        for (; at > 0 && comes_after(gather, rising[at - 1], lane); at--)
            rising[at] = rising[at - 1];
        rising[at] = lane;
    }
    const int64_t longest =
        gather->counts_bytes
            ? 1
            : rj_min(tuning->vector_bytes / gather->element_bytes, gather->high - gather->low + 1);
    rj_windows best = {.cost = INFINITY};
    rj_windows windows;
    windows.width = gather->width;
    windows.counts_bytes = gather->counts_bytes;
    for (windows.length = 1; windows.length <= longest; windows.length *= 2) {
        cover(gather, rising, &windows);
        windows.cost = cost_of(gather, &windows, tuning);
        if (windows.cost < best.cost)
            best = windows;
    }
    return best;
}
