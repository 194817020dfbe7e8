/* Exports a trial's kernel, and links it into a shared library. */
#ifndef RJ_TESTS_LIBRARY_H
#define RJ_TESTS_LIBRARY_H

#include "tests/export/job.h"
#include "tests/support/trial.h"

typedef struct {
    char text[sizeof((job *)NULL)->library];
} library_path;

/* Each library has a path of its own, and the caller removes it. The link fails on an undefined
 * symbol, a relocation in the code, or an executable stack. */
bool library_make(trial *t, const char *linker, library_path *path);
/* The same, but redjit's own linker does the work, and the compiler only wraps its bytes. */
bool library_make_linked(trial *t, const char *compiler, library_path *path);

#endif
