/* Turns arguments into an op's attributes. Whether they make sense is the library's to say. */
#ifndef REDJIT_PYTHON_ATTRIBUTES_H
#define REDJIT_PYTHON_ATTRIBUTES_H

#include "arguments.h"

/* What `axis` may be, beside an integer. */
typedef enum { AXES_TUPLE, AXES_SINGLE, AXES_ITERABLE } axes_rule;

/* Sets the attributes whose arguments were given, and leaves the others as they are. */
bool attributes_read(const arguments *bound, axes_rule rule, rj_op *op);
/* Reads an integer or an iterable of them. None leaves the list as it is. */
bool attributes_read_list(PyObject *value, parameter which, rj_list *list);

#endif
