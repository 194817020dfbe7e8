/* jit-run: a request on an array from a file. */
#include "common/output.h"
#include "common/request.h"
#include "common/results.h"
#include "common/tool.h"
#include "run/array.h"
#include "run/print.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    request_flags typed;
    const char *cpu;
    int64_t threads;
    const char *folder;
} settings;

static bool compute(const settings *chosen, const request *asked, const void *data, results *found,
                    problem *why) {
    const rj_options options = RJ_OPTIONS(.cpu = chosen->cpu);
    const rj_run_options run_options = RJ_RUN_OPTIONS(.threads = chosen->threads);
    rj_context *context = NULL;
    rj_kernel *kernel = NULL;
    const bool ok =
        succeeded(rj_context_create(NULL, &context), why) &&
        succeeded(rj_compile(context, &asked->op, &asked->input, 1, &options, &kernel), why) &&
        results_reserve(found, &asked->result, why) &&
        succeeded(
            rj_kernel_run(kernel, &data, 1, found->at, asked->result.output_count, &run_options),
            why);
    rj_kernel_release(kernel);
    rj_context_destroy(context);
    return ok;
}

static bool write_files(const char *folder, const request *asked, const results *found,
                        output *files, problem *why) {
    const rj_inference *result = &asked->result;
    for (int i = 0; i < result->output_count; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s.npy", folder, request_output_name(asked, i)) >=
            PATH_MAX)
            return fail(why, "the folder's name is too long: %.80s...", folder);
        TRY(output_open(&files[i], path, why));
        npy_write(files[i].stream, result->dtypes[i], &result->shape, found->at[i]);
        TRY(output_flush(&files[i], why));
    }
    return output_commit(files, result->output_count, why);
}

static bool save_results(const char *folder, const request *asked, const results *found,
                         problem *why) {
    const bool is_new = mkdir(folder, 0777) == 0;
    if (!is_new && errno != EEXIST)
        return fail(why, "cannot make the folder %.400s: %s", folder, strerror(errno));
    output files[RJ_MAX_OUTPUTS] = {0};
    const bool ok = write_files(folder, asked, found, files, why);
    for (int i = 0; i < COUNT_OF(files); i++)
        output_close(&files[i]);
    if (!ok && is_new)
        rmdir(folder);
    return ok;
}

static bool deliver(const settings *chosen, const request *asked, const results *found,
                    problem *why) {
    if (chosen->folder)
        return save_results(chosen->folder, asked, found, why);
    const rj_inference *result = &asked->result;
    for (int i = 0; i < result->output_count; i++)
        print_array(stdout, request_output_name(asked, i), result->dtypes[i], &result->shape,
                    found->at[i]);
    return true;
}

static bool make_request(const char *word, request_flags typed, const npy_header *header,
                         request *made, problem *why) {
    typed.dtype = header->dtype;
    typed.shape = header->shape;
    typed.layout = header->fortran_order ? "f" : "c";
    return request_make(word, &typed, made, why);
}

static bool run(const command_line *line, void *user, problem *why) {
    const settings *chosen = user;
    TRY(expect_words(line, (const char *[]){"the op", "the .npy file"}, 2, why));
    array input;
    request asked;
    results found = {0};
    const bool ok = array_open(&input, line->words[1], chosen->typed.dtype, why) &&
                    make_request(line->words[0], chosen->typed, &input.header, &asked, why) &&
                    compute(chosen, &asked, input.data, &found, why) &&
                    deliver(chosen, &asked, &found, why);
    unmap(&found.memory);
    array_close(&input);
    return ok;
}

static const tool jit_run = {
    .name = "jit-run",
    .usage = "Usage: jit-run OP FILE.npy [FLAGS]\n"
             "Reduces or tiles an array, and prints or saves the results.\n",
    .examples = "  jit-run var_mean photo.npy --axes 0,1\n"
                "  jit-run nanmin,nanmax readings.npy --axis -1 -o ranges\n"
                "  jit-run tile row.npy --multiples 8,1 -o .\n",
    .work = run,
};

int main(int argc, char **argv) {
    settings chosen = {0};
    const flag flags[] = {
        {"dtype", FLAG_DTYPE, &chosen.typed.dtype, "TYPE",
         .help = "the file's type; needed for bf16, saved as 2-byte void"},
        {"output", FLAG_TEXT, &chosen.folder, "DIR", "write DIR/<statistic>.npy and print nothing",
         .letter = 'o'},
    };
    command_line line = {0};
    add_op_flags(&line, &chosen.typed);
    add_flags(&line, flags, COUNT_OF(flags));
    add_cpu_flag(&line, &chosen.cpu);
    add_threads_flag(&line, &chosen.threads, "the most threads to use (default: all)");
    return run_tool(&jit_run, &line, &chosen, argc, argv);
}
