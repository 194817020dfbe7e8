/* Chooses the panel of a normalisation's write. */
#ifndef RJ_SCHEDULE_NORMALIZE_WRITE_PANEL_H
#define RJ_SCHEDULE_NORMALIZE_WRITE_PANEL_H

#include "shape/schedule/normalize/normalize_schedule.h"

/* Takes a schedule that has all but that and its prefetches. */
void rj_choose_write_panel(const rj_reduce_schedule *reduce, rj_normalize_schedule *s);

#endif
