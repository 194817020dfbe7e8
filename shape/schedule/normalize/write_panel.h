/* Chooses the panel of a normalisation's write. */
#ifndef RJ_SCHEDULE_NORMALIZE_WRITE_PANEL_H
#define RJ_SCHEDULE_NORMALIZE_WRITE_PANEL_H

#include "shape/schedule/normalize/normalize_schedule.h"

/* Takes a schedule with its reduction and its terms. */
void rj_choose_write_panel(const rj_reduce_schedule *reduce, rj_normalize_schedule *s);

/* The innermost loop that the panel does not cover, or else the count of loops. */
int rj_write_loop(const rj_normalize_schedule *s, const rj_write_panel *panel);

#endif
