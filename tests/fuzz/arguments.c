/* Input: a command line, with a 0 byte between arguments. */
#include "common/layout.h"
#include "common/request_print.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_ARGUMENTS = 64 };

/* Takes the flags that the tools share, and one of each other kind. */
static bool read_request(char *text, size_t size, request *made, problem *why) {
    static const char *const stages[] = {"plan", "ir", NULL};
    static command_line line;
    char *argv[MAX_ARGUMENTS + 1] = {"tool"};
    int argc = 1;
    for (size_t at = 0; at < size && argc < MAX_ARGUMENTS; at += strlen(text + at) + 1)
        argv[argc++] = text + at;

    request_flags typed = {0};
    const char *cpu = NULL;
    const char *path = NULL;
    int64_t threads = 1;
    int64_t piece_bytes = 1;
    int stage = 0;
    bool help = false;
    const flag flags[] = {
        {"emit", FLAG_CHOICE, &stage, .choices = stages},
        {"output", FLAG_TEXT, &path, .letter = 'o'},
        {"piece-bytes", FLAG_SIZE, &piece_bytes, .help = ""},
        {"help", FLAG_SWITCH, &help, .letter = 'h'},
    };
    memset(line.given, 0, sizeof line.given);
    line.flag_count = line.word_count = 0;
    add_input_flags(&line, &typed.inputs);
    add_op_flags(&line, &typed);
    add_cpu_flag(&line, &cpu);
    add_threads_flag(&line, &threads, "");
    add_flags(&line, flags, COUNT_OF(flags));
    TRY(parse_arguments(&line, argc, argv, why));
    REQUIRE(threads >= 1 && stages[stage] && line.word_count < argc && typed.inputs.offset >= 0);
    REQUIRE(piece_bytes >= 1);
    return expect_words(&line, (const char *[]){"the op"}, 1, why) &&
           request_make_open(line.words[0], &typed, made, why);
}

/* Takes off the quotes, and puts a 0 byte between words. Returns the new size. */
static size_t split_as_a_shell(char *text) {
    char *to = text;
    bool quoted = false;
    for (const char *from = text; *from; from++)
        if (*from == '\'')
            quoted = !quoted;
        else if (!quoted && *from == '\\')
            *to++ = *++from;
        else
            *to++ = !quoted && *from == ' ' ? '\0' : *from;
    *to = '\0';
    return (size_t)(to - text);
}

static void check_printed_request_reads_back(const request *asked) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out);
    request_print(out, asked);
    fclose(out);

    request again;
    REQUIRE(read_request(text, split_as_a_shell(text), &again, &(problem){""}));
    REQUIRE(same_op(&asked->op, &again.op) && asked->input_count == again.input_count);
    for (int i = 0; i < asked->input_count; i++) {
        const rj_tensor *input = &asked->inputs[i];
        REQUIRE(same_tensor(input, &again.inputs[i]) && input->role == again.inputs[i].role);
        REQUIRE(input->byte_swapped == again.inputs[i].byte_swapped);
    }
    REQUIRE(asked->offset == again.offset && asked->is_flexible == again.is_flexible);
    free(text);
}

static void check_sizes(const request *asked) {
    for (int i = 0; i < asked->input_count; i++) {
        const span reach = span_of(&asked->inputs[i]);
        REQUIRE(reach.origin >= 0 && reach.origin <= reach.bytes);
    }
    REQUIRE(element_count(&asked->input.shape) >= 0 && element_count(&asked->result.shape) >= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size);
    request asked;
    problem why = {""};
    if (read_request(text, size, &asked, &why)) {
        if (!asked.is_flexible)
            check_sizes(&asked);
        check_printed_request_reads_back(&asked);
    } else {
        REQUIRE(why.text[0]);
    }
    free(text);
    return 0;
}
