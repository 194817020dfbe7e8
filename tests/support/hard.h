/* Slices that libraries are known to get wrong, with their right values. */
#ifndef RJ_TESTS_HARD_H
#define RJ_TESTS_HARD_H

#include "tests/support/layout.h"
#include "tests/support/trial.h"

enum { HARD_MOST_RUNS = 6, HARD_MOST_RESULTS = 2 };

typedef struct {
    rj_dtype dtype;
    bool skip_nan;
    struct {
        long double value;
        int64_t times;
    } runs[HARD_MOST_RUNS];
    struct {
        rj_stat stat;
        long double value;
        long double scale; /* as in exact_result; 0: the size of the value */
    } results[HARD_MOST_RESULTS];
    rj_dtype out_dtype; /* an integer type, in which the results are exact; or unset */
} hard_input;

/* The last one needs gigabytes. */
extern const hard_input hard_inputs[];
extern const int hard_input_count;

int64_t hard_count(const hard_input *hard);
/* With no layout yet. */
test_request hard_request(const hard_input *hard);
/* Writes the slice into every slice of a fresh trial. */
void hard_fill(trial *t, const hard_input *hard);
exact_result hard_result(const hard_input *hard, int output);
bool hard_check(trial *t, const hard_input *hard);

#endif
