/* jit-dump: one stage of a compile. */
#include "common/output.h"
#include "common/request.h"
#include "common/tool.h"

#include <unistd.h>

typedef struct {
    request_flags typed;
    const char *cpu;
    int64_t candidate;
    const char *symbol;
    const char *parallel_symbol;
    const char *data;
    int stage;
    const char *path;
} settings;

static const char *const stage_names[] = {
    [RJ_STAGE_PLAN] = "plan",        [RJ_STAGE_IR] = "ir",
    [RJ_STAGE_OPTIMIZED_IR] = "opt", [RJ_STAGE_ASSEMBLY] = "asm",
    [RJ_STAGE_OBJECT] = "obj",       [RJ_STAGE_DOT] = "dot",
    [RJ_STAGE_HEADER] = "header",    NULL,
};

static bool write_dump(const settings *chosen, const char *data, size_t size, problem *why) {
    output out;
    bool ok = output_open(&out, chosen->path, why);
    if (ok && chosen->stage == RJ_STAGE_OBJECT && isatty(fileno(out.stream)))
        ok = fail(why, "--emit obj is binary, not for a terminal; give -o FILE");
    if (ok) {
        fwrite(data, 1, size, out.stream);
        ok = output_commit(&out, 1, why);
    }
    output_close(&out);
    return ok;
}

static bool dump(const command_line *line, void *user, problem *why) {
    const settings *chosen = user;
    request asked;
    TRY(expect_words(line, (const char *[]){"the op"}, 1, why));
    TRY(request_make_open(line->words[0], &chosen->typed, &asked, why));

    char *data;
    size_t size;
    const rj_options options =
        RJ_OPTIONS(.cpu = chosen->cpu, .symbol = chosen->symbol,
                   .parallel_symbol = chosen->parallel_symbol, .flexible = asked.is_flexible,
                   .out_strides = asked.out_strides, .candidate = (uint16_t)chosen->candidate);
    TRY(succeeded(
        rj_dump(&asked.op, asked.inputs, asked.input_count, &options, chosen->stage, &data, &size),
        why));
    const bool ok = write_dump(chosen, data, size, why);
    rj_free(data);
    return ok;
}

static const tool jit_dump = {
    .name = "jit-dump",
    .usage =
        "Usage: jit-dump OP --shape LIST [FLAGS]\n"
        "Shows one stage of the compile of a reduction, a normalisation, a quantile or a tile.\n",
    .examples =
        "  jit-dump var_mean --shape 32x64x56x56 --axes 0,2,3\n"
        "  jit-dump argmax --shape 8x1000 --dtype bf16 --axis -1 --cpu haswell --emit asm\n"
        "  jit-dump mean --shape '?x?x384' --axis 1\n"
        "  jit-dump mean --shape 365x180x360 --axes 1,2 --where 180x360 --weights 180x1\n"
        "  jit-dump layer_norm --shape '?x768' --weights 768 --bias 768 --emit header\n"
        "  jit-dump tile --shape 4x5 --multiples 3,3 --emit ir\n"
        "  jit-dump mean --shape 49x8 --axis 0 --cpu neoverse-n1 --symbol pool --emit obj -o pool.o\n",
    .work = dump,
};

int main(int argc, char **argv) {
    settings chosen = {.stage = RJ_STAGE_PLAN};
    const flag flags[] = {
        {"emit", FLAG_CHOICE, &chosen.stage, "STAGE",
         "plan (the default), ir, opt, asm, obj, header or dot", .choices = stage_names},
        {"symbol", FLAG_TEXT, &chosen.symbol, "NAME",
         .help = "the function's name, a C identifier"},
        {"parallel-symbol", FLAG_TEXT, &chosen.parallel_symbol, "NAME",
         .help = "add a function of this name, which runs on the caller's threads"},
        {"data", FLAG_TEXT, &chosen.data, "KIND",
         .help = "ignored, so that jit-bench's requests paste"},
        {"output", FLAG_TEXT, &chosen.path, "FILE", "write to FILE", .letter = 'o'},
    };
    command_line line = {0};
    add_input_flags(&line, &chosen.typed.inputs);
    add_op_flags(&line, &chosen.typed);
    add_result_flags(&line, &chosen.typed);
    add_cpu_flag(&line, &chosen.cpu);
    add_candidate_flag(&line, &chosen.candidate);
    add_flags(&line, flags, COUNT_OF(flags));
    return run_tool(&jit_dump, &line, &chosen, argc, argv);
}
