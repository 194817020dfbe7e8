/* jit-bench: how near to the memory roof a request, a suite or a random sweep runs. */
#include "bench/series.h"
#include "bench/workloads/sizes.h"
#include "bench/workloads/suite.h"
#include "bench/workloads/sweep.h"
#include "common/tool.h"

#include <stdlib.h>

enum {
    VERSUS_NOTHING = -1,
    VERSUS_THREADS,
    VERSUS_CPU,
    VERSUS_FLEXIBLE,
    VERSUS_POLICY,
    VERSUS_WARM,
    VERSUS_NOISE,
    VERSUS_NATIVE
};
enum { SWEEP_MILLISECONDS = 30, OTHER_MILLISECONDS = 200 };

static const char *const versus_names[] = {
    [VERSUS_THREADS] = "threads",   [VERSUS_CPU] = "cpu",
    [VERSUS_FLEXIBLE] = "flexible", [VERSUS_POLICY] = "policy",
    [VERSUS_WARM] = "warm",         [VERSUS_NOISE] = "noise",
    [VERSUS_NATIVE] = "native",     NULL};

/* The kind of kernel that a choice of --versus sets against the exact one, if it does. */
static kernel_kind versus_kernel(int versus) {
    return versus == VERSUS_FLEXIBLE ? KERNEL_FLEXIBLE
           : versus == VERSUS_POLICY ? KERNEL_POLICY
           : versus == VERSUS_WARM   ? KERNEL_WARM
                                     : KERNEL_AS_STATED;
}

typedef struct {
    request_flags typed;
    rj_list sizes;
    const char *cpu;
    int64_t candidate;
    int data;
    int64_t threads;
    const char *suite;
    int64_t sweep;
    int64_t seed;
    const char *filter;
    bool list;
    int versus;
    bool cache_hit;
    bool regret;
    int64_t milliseconds;
    bool json;
    const char *path;
} settings;

static bool read_suite(const char *path, const char *dialect, workload_list *list, problem *why) {
    mapping file = {0};
    const bool ok =
        map_file(path, &file, why) && suite_parse(file.data, file.size, dialect, list, why);
    unmap(&file);
    return ok || fail_in(why, "%s", path);
}

/* A given flag that is for one request alone, or NULL. */
static const char *stray_flag(const command_line *line, const settings *chosen) {
    const request_flags *typed = &chosen->typed;
    for (int i = 0; i < line->flag_count; i++) {
        const void *target = line->flags[i].target;
        const bool suits_many = target == &typed->inputs.byte_swapped ||
                                target == &typed->in_place ||
                                (chosen->suite && target == &typed->dialect);
        if (line->given[i] && !suits_many && (uintptr_t)target - (uintptr_t)typed < sizeof *typed)
            return line->flags[i].name;
    }
    return NULL;
}

static bool find_workloads(const command_line *line, const settings *chosen, workload_list *list,
                           problem *why) {
    if ((line->word_count > 0) + (chosen->suite != NULL) + (chosen->sweep > 0) != 1)
        return fail(why, "give exactly one of an op, --suite FILE and --sweep N; see --help");
    if (!chosen->sweep && flag_given_in(line, &chosen->seed, sizeof chosen->seed))
        return fail(why, "--seed is for --sweep");
    if (line->word_count > 0) {
        request stated;
        request asked;
        return expect_words(line, (const char *[]){"the op"}, 1, why) &&
               request_make_open(line->words[0], &chosen->typed, &stated, why) &&
               apply_sizes(&stated, &chosen->typed.inputs, &chosen->sizes, &asked, why) &&
               add_flexible_workload(list, "request", &stated, &asked, why);
    }
    if (chosen->sizes.set)
        return fail(why, "--sizes is for one request; for many, use --versus flexible");
    const char *stray = stray_flag(line, chosen);
    if (stray)
        return fail(why, "--%s is for one request; to pick among many, use --filter", stray);
    TRY(chosen->suite ? read_suite(chosen->suite, chosen->typed.dialect, list, why)
                      : sweep_make(chosen->sweep, chosen->seed, list, why));
    if (chosen->typed.inputs.byte_swapped)
        swap_workloads(list);
    if (chosen->typed.in_place)
        put_workloads_in_place(list);
    return true;
}

static bool choose_method(const settings *chosen, method *how, problem *why) {
    if (chosen->versus == VERSUS_THREADS && chosen->threads == 1)
        return fail(why, "--versus threads needs --threads 2 or more, to set against one thread");
    if (chosen->versus == VERSUS_CPU && !chosen->cpu)
        return fail(why, "--versus cpu needs --cpu NAME, to set against the native code");
    if (chosen->versus == VERSUS_NATIVE && !chosen->typed.inputs.byte_swapped)
        return fail(why, "--versus native needs --byte-swapped, to set against native byte order");
    if (chosen->list && chosen->json)
        return fail(why, "give --list or --json, not both");
    const int usual = chosen->sweep ? SWEEP_MILLISECONDS : OTHER_MILLISECONDS;
    const kernel_kind versus = versus_kernel(chosen->versus);
    *how = (method){
        .tested = {chosen->cpu, chosen->threads,
                   versus == KERNEL_AS_STATED ? KERNEL_AS_STATED : KERNEL_EXACT,
                   .candidate = (int)chosen->candidate},
        .has_versus = chosen->versus != VERSUS_NOTHING,
        .versus = {chosen->versus == VERSUS_CPU ? NULL : chosen->cpu,
                   chosen->versus == VERSUS_THREADS ? 1 : chosen->threads, versus,
                   .reads_noise = chosen->versus == VERSUS_NOISE,
                   .reads_native = chosen->versus == VERSUS_NATIVE},
        .times_cache_hit = chosen->cache_hit,
        .finds_regret = chosen->regret,
        .seconds = 1e-3 * (double)(chosen->milliseconds ? chosen->milliseconds : usual),
    };
    if (versus == KERNEL_AS_STATED)
        how->versus.candidate = how->tested.candidate;
    return true;
}

/* --data wins over what a suite or a sweep has. */
static bool choose_data(const command_line *line, const settings *chosen, workload_list *list) {
    for (int i = 0; i < list->count && flag_given_in(line, &chosen->data, sizeof chosen->data); i++)
        list->at[i].data = (data_kind)chosen->data;
    return true;
}

static bool list_workloads(const workload_list *list, output *out, problem *why) {
    for (int i = 0; i < list->count; i++) {
        fprintf(out->stream, "%s\t", list->at[i].name);
        print_workload(out->stream, &list->at[i]);
        fputc('\n', out->stream);
    }
    return output_commit(out, 1, why);
}

static bool benchmark(const command_line *line, void *user, problem *why) {
    const settings *chosen = user;
    const report_format *format = chosen->json ? &json_format : &table_format;
    method how;
    workload_list list = {0};
    output out = {0};
    const bool ok = choose_method(chosen, &how, why) && find_workloads(line, chosen, &list, why) &&
                    choose_data(line, chosen, &list) &&
                    (!chosen->filter || filter_workloads(&list, chosen->filter, why)) &&
                    output_open(&out, chosen->path, why) &&
                    (chosen->list ? list_workloads(&list, &out, why)
                                  : run_series(&list, &how, format, &out, why));
    output_close(&out);
    free(list.at);
    return ok;
}

static const tool jit_bench = {
    .name = "jit-bench",
    .usage =
        "Usage: jit-bench OP --shape LIST [FLAGS]\n"
        "       jit-bench --suite FILE [--dialect NAME] [FLAGS]\n"
        "       jit-bench --sweep N [--seed S] [FLAGS]\n"
        "Checks kernels, and times them beside a loop that only moves their bytes: the roof.\n"
        "The roof of a normalisation is a copy.\n"
        "A suite has the columns name, op, dtype, shape, axes and layout. Under a heading they\n"
        "may come in any order, with data_kind, where, weights, weights_dtype, bias and\n"
        "bias_dtype too. Other columns are ignored.\n",
    .examples = "  jit-bench var_mean --shape 32x64x56x56 --axes 0,2,3\n"
                "  jit-bench sum --shape 4096x1024 --axis 0 --threads 2 --versus threads\n"
                "  jit-bench mean --shape '?x?x384' --sizes 8x100 --axis 1 --versus flexible\n"
                "  jit-bench mean --shape 32x128x384 --axis 1 --where 32x128x1\n"
                "  jit-bench layer_norm --shape 1024x768 --weights 768 --bias 768 --in-place\n"
                "  jit-bench --sweep 10 --seed 7 --cpu haswell --versus cpu --json\n",
    .work = benchmark,
};

int main(int argc, char **argv) {
    settings chosen = {.threads = 1, .seed = 1, .versus = VERSUS_NOTHING};
    const flag flags[] = {
        {"sizes", FLAG_LIST, &chosen.sizes, "LIST", .help = "the number to run each ? at"},
        {"suite", FLAG_TEXT, &chosen.suite, "FILE",
         .help = "the workloads of a file, such as share/redjit/suite.tsv"},
        {"sweep", FLAG_INTEGER, &chosen.sweep, "N", "N random requests of 64 KiB to 64 MiB",
         .least = 1, .most = MAX_WORKLOADS},
        {"seed", FLAG_INTEGER, &chosen.seed, "S", "the sweep's seed (default: 1)",
         .most = INT64_MAX},
        {"filter", FLAG_TEXT, &chosen.filter, "TEXT",
         .help = "only rows whose name or request holds TEXT"},
        {"list", FLAG_SWITCH, &chosen.list, .help = "print the requests, and run nothing"},
        {"versus", FLAG_CHOICE, &chosen.versus, "WHAT",
         "time this too: threads, cpu, flexible, policy, warm, noise or native",
         .choices = versus_names},
        {"data", FLAG_CHOICE, &chosen.data, "KIND",
         "noise, offset, constant, zero, sorted, reversed, organ-pipe, two-valued or mostly-nan",
         .choices = data_kind_names},
        {"regret", FLAG_SWITCH, &chosen.regret, .help = "time every other candidate too"},
        {"cache-hit", FLAG_SWITCH, &chosen.cache_hit, .help = "time a cache hit in rj_compile too"},
        {"time", FLAG_INTEGER, &chosen.milliseconds, "MS",
         "timing for each row (default: 200; in a sweep 30)", .least = 1, .most = 3600000},
        {"json", FLAG_SWITCH, &chosen.json, .help = "report as JSON"},
        {"output", FLAG_TEXT, &chosen.path, "FILE", "write the report to FILE", .letter = 'o'},
    };
    command_line line = {0};
    add_input_flags(&line, &chosen.typed.inputs);
    add_op_flags(&line, &chosen.typed);
    add_result_flags(&line, &chosen.typed);
    add_cpu_flag(&line, &chosen.cpu);
    add_candidate_flag(&line, &chosen.candidate);
    add_threads_flag(&line, &chosen.threads, "the most threads to use (default: 1)");
    add_flags(&line, flags, COUNT_OF(flags));
    return run_tool(&jit_bench, &line, &chosen, argc, argv);
}
