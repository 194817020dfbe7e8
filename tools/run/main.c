/* jit-run: a request on an array from files. */
#include "common/tool.h"
#include "run/compute.h"

#include <unistd.h>

typedef struct {
    request_flags typed;
    rj_dtype dtype;
    operand_flags operands;
    compute_options compute;
    const char *folder;
} settings;

/* The files are joined along the first reduced axis. The whole shape is known only after that, so
 * the op is first inferred on extents of 1. */
static bool join_files(const char *word, request_flags typed, source *input,
                       const operand_list *operands, problem *why) {
    for (int axis = 0; axis < input->shape.count; axis++)
        typed.inputs.data.shape.at[axis] = 1; /* the first file alone may be empty */
    operand_list scalars = *operands;
    for (int i = 0; i < scalars.count; i++)
        scalars.at[i].file.header.shape.count = 0;
    TRY(operands_describe(&scalars, &typed.inputs, why));
    request one_element;
    TRY(request_make(word, &typed, &one_element, why));
    if (request_normalises(&one_element))
        return fail(why, "%.400s: a normalisation takes one file", input->files[1].path);
    const rj_list *reduced = &one_element.result.reduced_axes;
    if (reduced->count > 0)
        return source_join(input, (int)reduced->at[0], why);
    return fail(why, "%.400s: several files are joined along a reduced axis, and '%.80s' has none",
                input->files[1].path, word);
}

static bool check_quantiles_differ(const rj_quantiles *q, problem *why) {
    for (int i = 0; i < q->count; i++)
        for (int j = 0; j < i; j++)
            if (q->at[i] == q->at[j])
                return fail(why, "q has %g twice, but each result needs a name of its own",
                            q->at[i]);
    return true;
}

static bool make_request(const char *word, request_flags typed, source *input,
                         const operand_list *operands, request *made, problem *why) {
    typed.inputs.data = (array_flags){.dtype = input->type.dtype, .shape = input->shape};
    typed.time_type = *input->type.time_type ? input->type.time_type : NULL;
    TRY(input->file_count == 1 || join_files(word, typed, input, operands, why));
    typed.inputs.data.shape = input->shape;
    return operands_describe(operands, &typed.inputs, why) &&
           request_make(word, &typed, made, why) && check_quantiles_differ(&made->op.q, why);
}

/* "min max x.npy" and "x.npy min" would otherwise be told only that a file is missing. */
static bool check_no_op_among_files(const command_line *line, problem *why) {
    for (int i = 1; i < line->word_count; i++)
        if (access(line->words[i], F_OK) != 0 &&
            rj_op_parse(line->words[i], &RJ_OP(.kind = RJ_REDUCE)) == RJ_OK)
            return fail(why,
                        "'%.80s' is an op and no file; the op is one argument before the files, "
                        "such as min,max",
                        line->words[i]);
    return true;
}

static bool run(const command_line *line, void *user, problem *why) {
    const settings *chosen = user;
    if (line->word_count < 2)
        return expect_words(line, (const char *[]){"the op", "the .npy file"}, 2, why);
    TRY(check_no_op_among_files(line, why));
    source input;
    operand_list operands;
    request asked;
    writer out = {0};
    const bool ok =
        source_open(&input, line->words + 1, line->word_count - 1, chosen->dtype, why) &&
        operands_open(&operands, &chosen->operands, why) &&
        make_request(line->words[0], chosen->typed, &input, &operands, &asked, why) &&
        writer_open(&out, &asked, &input.type, chosen->folder, why) &&
        compute(&asked, &input, &operands, &out, &chosen->compute, why) && writer_finish(&out, why);
    writer_close(&out);
    source_close(&input);
    return ok;
}

static const tool jit_run = {
    .name = "jit-run",
    .usage =
        "Usage: jit-run OP FILE.npy... [FLAGS]\n"
        "Reduces, normalises or tiles an array, and prints or saves the results.\n"
        "A reduction, a median or a quantile joins several files along the first reduced axis.\n"
        "Neither a file nor DIR can be '-': pipes are not read, and results print without -o.\n",
    .examples = "  jit-run var_mean photo.npy --axes 0,1\n"
                "  jit-run nanmin,nanmax readings.npy --axis -1 -o ranges\n"
                "  jit-run nanquantile readings.npy --q 0.1,0.5,0.9 --axis 0\n"
                "  jit-run layer_norm photo.npy --axes 0,1 --with-stats -o standard\n"
                "  jit-run tile row.npy --multiples 8,1 -o .\n",
    .work = run,
};

int main(int argc, char **argv) {
    settings chosen = {0};
    const flag flags[] = {
        {"dtype", FLAG_DTYPE, &chosen.dtype, "TYPE",
         .help = "the file's type; needed for bf16, saved as 2-byte void"},
        {"where", FLAG_TEXT, &chosen.operands.mask, "FILE",
         .help = "bools that broadcast; only elements where they are true count"},
        {"weights", FLAG_TEXT, &chosen.operands.weights, "FILE",
         .help = "weights that broadcast, for sums, mean, var, std and norms"},
        {"weights-dtype", FLAG_DTYPE, &chosen.operands.weights_dtype, "TYPE",
         .help = "that file's type; needed for bf16"},
        {"bias", FLAG_TEXT, &chosen.operands.bias, "FILE",
         .help = "a bias that broadcasts, for layer_norm"},
        {"bias-dtype", FLAG_DTYPE, &chosen.operands.bias_dtype, "TYPE",
         .help = "that file's type; needed for bf16"},
        {"output", FLAG_TEXT, &chosen.folder, "DIR",
         "write DIR/<name>.npy for each result, and print nothing", .letter = 'o'},
        {"piece-bytes", FLAG_SIZE, &chosen.compute.piece_bytes, "SIZE",
         .help =
             "the most input to hold at once, such as 512k (default: 32M, up to 1G for whole slices)"},
    };
    command_line line = {0};
    add_op_flags(&line, &chosen.typed);
    add_flags(&line, flags, COUNT_OF(flags));
    add_cpu_flag(&line, &chosen.compute.cpu);
    add_threads_flag(&line, &chosen.compute.threads, "the most threads to use (default: all)");
    return run_tool(&jit_run, &line, &chosen, argc, argv);
}
