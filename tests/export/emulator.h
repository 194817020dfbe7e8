/* Runs AArch64 kernels on a trial's operands, in one runner under qemu. */
#ifndef RJ_TESTS_EMULATOR_H
#define RJ_TESTS_EMULATOR_H

#include "tests/export/library.h"

/* As run_at_both_guards. A runner that a kernel has crashed is replaced. */
bool emulator_run(trial *t, const library_path *library);
void emulator_stop(void);

#endif
