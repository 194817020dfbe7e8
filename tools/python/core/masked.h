/* What a call on a masked array does before and after its run. */
#ifndef REDJIT_PYTHON_MASKED_H
#define REDJIT_PYTHON_MASKED_H

#include "operands.h"

/* Refuses an op that is no reduction, if the input has masked elements. */
bool masked_check_kind(const rj_op *op, const operands *inputs);
/* Finds the slices with nothing left. It runs first, so that a refusal leaves `out` alone. */
PyObject *masked_survey(const rj_op *op, const operands *inputs, bool has_initial, bool has_out);
/* The run's answer, masked as the survey says. Takes both over; `answer` may be NULL. */
PyObject *masked_answer(PyObject *survey, PyObject *answer);
/* The same for a normalisation that was given no `out`. Takes `answer` over. */
PyObject *masked_normalization(const rj_op *op, const operands *inputs, PyObject *answer);

#endif
