#include "tests/support/sweep.h"

#include "tests/support/check.h"
#include "tests/support/run.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_REPORTS = 20,
    FEWEST_KINDS = 2,
    /* Values that the reference reads for one kernel: about the time of a compile. */
    QUICK_BUDGET = 60000,
    FULL_BUDGET = 600000
};

bool full_run(void) {
    const char *text = getenv("REDJIT_FULL");
    return text && strcmp(text, "1") == 0;
}

int take_digit(int64_t *index, int count) {
    const int digit = (int)(*index % count);
    *index /= count;
    return digit;
}

static int64_t parse_number(const char *variable, const char *text) {
    char *end;
    const int64_t number = strtoll(text, &end, 10);
    if (end == text || *end || number < 0)
        fail_msg("%s is \"%s\", which does not end in a whole number", variable, getenv(variable));
    return number;
}

static void close_case(sweep_case *c) {
    rj_kernel_release(c->kernel);
    c->kernel = NULL;
    trial_free(&c->trial);
}

/* Narrows the cases to the one that REDJIT_CASE names, which may be in another sweep. */
static void choose_cases(const char *name, int64_t full, int64_t *first, int64_t *end) {
    const char *only = getenv("REDJIT_CASE");
    if (!only)
        return;
    const char *colon = strchr(only, ':');
    if (!colon)
        fail_msg("REDJIT_CASE is \"%s\", but takes name:number", only);
    else if (strlen(name) != (size_t)(colon - only) || strncmp(only, name, strlen(name)) != 0)
        skip();
    else
        *first = parse_number("REDJIT_CASE", colon + 1);
    assert_in_range(*first, 0, full - 1);
    *end = *first + 1;
}

void sweep(const char *name, int64_t quick, int64_t full, sweep_body body) {
    const char *seed_text = getenv("REDJIT_SEED");
    const int64_t seed = seed_text ? parse_number("REDJIT_SEED", seed_text) : 1;
    int64_t first = 0, end = full_run() ? full : quick, failures = 0;
    choose_cases(name, full, &first, &end);

    sweep_case c = {0};
    assert_int_equal(rj_context_create(&RJ_CONTEXT_OPTIONS(.max_kernels = 16), &c.context), RJ_OK);
    for (c.index = first; c.index < end; c.index++) {
        char heading[128];
        snprintf(heading, sizeof heading, "REDJIT_SEED=%" PRId64 " REDJIT_CASE=%s:%" PRId64, seed,
                 name, c.index);
        c.rng.state = hash_bytes(0, heading, strlen(heading));
        c.trial = (trial){.request = request_of(RJ_F32)};
        run_blame(&c.trial, heading);
        if (!body(&c) && failures++ < MOST_REPORTS) {
            fprintf(stderr, "%s%s %s\n", full_run() ? "REDJIT_FULL=1 " : "", heading,
                    c.kernel ? rj_kernel_name(c.kernel) : "");
            trial_print(&c.trial, stderr);
        }
        run_blame(NULL, NULL);
        close_case(&c);
    }
    rj_context_destroy(c.context);
    if (failures)
        fail_msg("%s: %" PRId64 " of %" PRId64 " cases failed", name, failures, end - first);
}

bool sweep_open(sweep_case *c, const test_request *request) {
    close_case(c); /* a case may try several requests */
    return trial_make(&c->trial, request);
}

bool sweep_compile(sweep_case *c, const test_request *request, const char *form) {
    if (!sweep_open(c, request))
        return false;
    const test_request open = request_to_compile(request);
    const test_inputs inputs = request_inputs(&open);
    if (rj_compile(c->context, &open.op, inputs.at, inputs.count, &open.options, &c->kernel))
        return trial_fail(&c->trial, "rj_compile: %s", rj_last_error());
    return !form || strcmp(rj_kernel_form(c->kernel), form) == 0 ||
           trial_fail(&c->trial, "the form is %s, not %s", rj_kernel_form(c->kernel), form);
}

bool sweep_prepare(sweep_case *c, const test_request *request, rj_kernel **twin) {
    if (!sweep_open(c, request))
        return false;
    const test_inputs inputs = request_inputs(request);
    rj_options often = request->options;
    often.expected_calls = UINT32_MAX;
    if (rj_prepare(c->context, &request->op, inputs.at, inputs.count, &request->options,
                   &c->kernel) ||
        rj_prepare(c->context, &request->op, inputs.at, inputs.count, &often, twin))
        return trial_fail(&c->trial, "rj_prepare: %s", rj_last_error());
    return true;
}

void sweep_fill(sweep_case *c) {
    const uint32_t seed = (uint32_t)random_bits(&c->rng);
    const int kinds = data_kind_count(c->trial.request.input.dtype);
    trial_fill(&c->trial, (data_kind)random_below(&c->rng, kinds), seed);
}

bool sweep_verify(sweep_case *c) {
    c->trial.flexible_function = rj_kernel_flexible_function(c->kernel);
    return run_at_both_guards(&c->trial, rj_kernel_function(c->kernel)) && check_outputs(&c->trial);
}

static int64_t affordable_kinds(const trial *t) {
    enum { COST_OF_AN_OUTPUT = 4 };
    const int64_t per_output = view_count(&t->slices.slice) + COST_OF_AN_OUTPUT;
    const int64_t cost = 1 + view_count(&t->out_view) * per_output * t->inference.output_count;
    const int64_t kinds = (full_run() ? FULL_BUDGET : QUICK_BUDGET) / cost;
    return kinds < FEWEST_KINDS ? FEWEST_KINDS : kinds;
}

bool sweep_try(sweep_case *c, const test_request *request, const char *form) {
    if (!sweep_compile(c, request, form))
        return false;
    trial *t = &c->trial;
    if (is_copy(&request->op)) {
        trial_fill(t, DATA_ANY_BITS, random_bits(&c->rng));
        return sweep_verify(c);
    }
    const int kinds = data_kind_count(request->input.dtype);
    int order[DATA_KINDS];
    random_order(&c->rng, kinds, order);
    for (int i = 0; i < kinds && i < affordable_kinds(t); i++) {
        trial_fill(t, (data_kind)order[i], (uint32_t)random_bits(&c->rng));
        if (!sweep_verify(c))
            return false;
    }
    return true;
}
