#include "tests/support/run.h"

#include "tests/support/check.h"
#include "tests/support/random.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};

typedef struct {
    struct sigaction of[COUNT_OF(fatal_signals)];
} handlers;

static _Thread_local sigjmp_buf *escape;
static _Thread_local const char *fault_address;
static const trial *blamed;
static const char *blamed_heading;

static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    if (escape) {
        fault_address = info->si_addr;
        siglongjmp(*escape, number);
    }
    if (blamed) {
        fprintf(stderr, "%s: %s\n", blamed_heading, strsignal(number));
        trial_print(blamed, stderr);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_crashes(handlers *earlier) {
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO};
    for (int i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &earlier->of[i]);
}

static void restore(const handlers *earlier) {
    for (int i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &earlier->of[i], NULL);
}

void run_blame(const trial *t, const char *heading) {
    static handlers earlier;
    if (t && !blamed)
        catch_crashes(&earlier);
    if (!t && blamed)
        restore(&earlier);
    blamed = t;
    blamed_heading = heading;
}

/* Gives the signal that ended the call, or 0. */
static int call(const trial *t, rj_function function) {
    sigjmp_buf here;
    const int number = sigsetjmp(here, 1);
    if (number == 0) {
        escape = &here;
        const rj_list strides = function ? (rj_list){0} : request_call_strides(&t->request);
        if (function)
            function(t->inputs, t->outputs);
        else
            t->flexible_function(t->inputs, t->outputs, request_call_shape(&t->request)->at,
                                 t->request.unknown_strides ? strides.at : NULL);
    }
    escape = NULL;
    return number;
}

bool run_function(trial *t, rj_function function) {
    handlers earlier;
    catch_crashes(&earlier);
    const int number = call(t, function);
    restore(&earlier);
    const intptr_t address = (intptr_t)fault_address;
    return number == 0 ||
           trial_fail(t, "%s at byte %td of the input's %zu, or byte %td of output 0's %zu",
                      strsignal(number), address - (intptr_t)t->in_buffer.data, t->in_buffer.size,
                      address - (intptr_t)t->out_buffers[0].data, t->out_buffers[0].size);
}

bool run_kernel(trial *t, const rj_kernel *kernel, const rj_run_options *options) {
    rj_run_options with_shape = options ? *options : RJ_RUN_OPTIONS();
    if (t->request.options.flexible) {
        with_shape.shape = *request_call_shape(&t->request);
        with_shape.strides = request_call_strides(&t->request);
        options = &with_shape;
    }
    return rj_kernel_run(kernel, t->inputs, 1 + (size_t)t->request.side_count, t->outputs,
                         (size_t)t->inference.output_count, options) == RJ_OK ||
           trial_fail(t, "rj_kernel_run: %s", rj_last_error());
}

bool run_by_policy(trial *t, rj_context *context, const rj_run_options *options) {
    const test_inputs inputs = request_inputs(&t->request);
    return rj_run(context, &t->request.op, inputs.at, t->inputs, inputs.count, t->outputs,
                  (size_t)t->inference.output_count, &t->request.options, options) == RJ_OK ||
           trial_fail(t, "rj_run: %s", rj_last_error());
}

bool run_at_both_guards(trial *t, rj_function function) {
    trial_place(t, AGAINST_START, 0);
    if (!run_function(t, function) || !check_gaps(t))
        return false;
    const uint64_t digest = trial_digest(t);
    trial_place(t, AGAINST_END, 0);
    if (!run_function(t, function) || !check_gaps(t))
        return false;
    return trial_digest(t) == digest || trial_fail(t, "the bits differ at another address");
}
