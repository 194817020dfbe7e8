/* Numbered, seeded cases. REDJIT_SEED=N changes the seed, REDJIT_CASE=name:N runs one case alone,
 * and REDJIT_FULL=1 runs the long version. */
#ifndef RJ_TESTS_SWEEP_H
#define RJ_TESTS_SWEEP_H

#include "tests/support/random.h"
#include "tests/support/trial.h"

typedef struct {
    int64_t index;
    random_source rng; /* depends on the seed, the sweep's name and the index alone */
    rj_context *context;
    trial trial;       /* of sweep_open; the sweep frees it */
    rj_kernel *kernel; /* of sweep_compile; the sweep releases it */
} sweep_case;

/* A case that gives false has left the reason in its trial. */
typedef bool (*sweep_body)(sweep_case *c);

bool full_run(void);
/* Runs the first `quick` or `full` cases, prints the first failures, and fails the test at the end
 * if there were any. */
void sweep(const char *name, int64_t quick, int64_t full, sweep_body body);
/* Takes the next digit, in base `count`, off a case's index: a way to walk several tables. */
int take_digit(int64_t *index, int count);

bool sweep_open(sweep_case *c, const test_request *request);
/* Opens the request and compiles it. Unless `form` is NULL, the kernel must have that form. */
bool sweep_compile(sweep_case *c, const test_request *request, const char *form);
/* Opens the request, and gets the policy's first kernel for it and the one for a request that keeps
 * coming. The caller releases `*twin`. */
bool sweep_prepare(sweep_case *c, const test_request *request, rj_kernel **twin);
/* Fills the trial with any kind of data. */
void sweep_fill(sweep_case *c);
/* Runs the kernel on the trial's data at both guards, and checks it against the reference. */
bool sweep_verify(sweep_case *c);
/* Compiles, and verifies on as many kinds of data as the request's size allows. */
bool sweep_try(sweep_case *c, const test_request *request, const char *form);

#endif
