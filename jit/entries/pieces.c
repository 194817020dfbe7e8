/* Takes from a schedule what threads must know of it. */
#include "jit/entries/pieces.h"

rj_pieces rj_pieces_of(const rj_schedule *schedule) {
    rj_pieces pieces = {
        .units = schedule->units, .chunks = schedule->chunks, .cycles = schedule->cycles};
    if (schedule->units == 0)
        return pieces;
    if (rj_selects(&schedule->plan->recipe)) {
        pieces.workspace_size =
            (schedule->plan->count + 2 * RJ_PAD_KEYS) * rj_scratch_per_element(&schedule->select);
    } else if (schedule->chunks > 1) {
        pieces.state_size = schedule->reduce.strip_state_bytes;
        pieces.state_cells = rj_strip_cells(&schedule->reduce);
    }
    return pieces;
}
