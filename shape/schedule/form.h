/* A kernel's form names the layout of its input, for dumps and profiles. Nothing is decided by it:
 * the search may choose any panel for any form. */
#ifndef RJ_SHAPE_SCHEDULE_FORM_H
#define RJ_SHAPE_SCHEDULE_FORM_H

#include "shape/plan/plan.h"
#include "shape/target/tuning.h"

typedef enum {
    RJ_FORM_ROW,
    RJ_FORM_COLUMN,
    RJ_FORM_NARROW_COLUMN,
    RJ_FORM_SHORT_ROW,
    RJ_FORM_STRIDED,
    RJ_FORM_COPY,
    RJ_FORM_END
} rj_form;

typedef struct {
    const char *name;
    const char *layout;
} rj_form_row;

extern const rj_form_row rj_forms[RJ_FORM_END];

rj_form rj_form_of(const rj_plan *plan, const rj_tuning *tuning);

#endif
