/* The names of time types, which are NumPy's: "datetime64[ns]", "timedelta64[10s]". A kernel reads
 * only ticks. The name lets saved ops and states say what a tick means. */
#ifndef RJ_SHAPE_OP_TIME_TYPE_H
#define RJ_SHAPE_OP_TIME_TYPE_H

#include "redjit_shape.h"

/* `name` has RJ_TIME_TYPE_SIZE bytes. */
rj_status rj_check_time_type(const char *name);

/* For a name that has passed. Dates, unlike spans of time, have no sum. */
static inline bool rj_is_date(const char *name) {
    return name[0] == 'd';
}

#endif
