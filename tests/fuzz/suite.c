/* Input: a suite file. */
#include "bench/workloads/suite.h"
#include "common/layout.h"
#include "tests/fuzz/fuzz.h"

static void check_workload(const workload *work) {
    REQUIRE(work->name[0] && memchr(work->name, '\0', sizeof work->name));
    for (int i = 0; i < work->asked.input_count; i++) {
        const span reach = span_of(&work->asked.inputs[i]);
        REQUIRE(reach.origin >= 0 && reach.origin <= reach.bytes);
    }
    REQUIRE(element_count(&work->asked.result.shape) >= 0);
    char *arguments = workload_arguments(work);
    REQUIRE(arguments && strstr(arguments, " --shape "));
    free(arguments);
}

/* With a byte order mark, a blank line and CRLF. The caller frees it. */
static char *as_windows_saves(const char *file, size_t size, size_t *new_size) {
    static const char mark[] = "\xef\xbb\xbf";
    char *saved;
    FILE *out = open_memstream(&saved, new_size);
    REQUIRE(out);
    fprintf(out, "%s\r\n", mark);
    const bool has_mark = size >= strlen(mark) && memcmp(file, mark, strlen(mark)) == 0;
    for (size_t i = has_mark ? strlen(mark) : 0; i < size; i++) {
        if (file[i] == '\n')
            fputc('\r', out);
        fputc(file[i], out);
    }
    fclose(out);
    return saved;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *dialect = size % 2 ? NULL : rj_dialect_name((rj_dialect)(size / 2 % 16));
    workload_list list = {0};
    problem why = {""};
    const bool accepted = suite_parse((const char *)data, size, dialect, &list, &why);
    REQUIRE(accepted ? list.count > 0 : why.text[0] != '\0');

    size_t saved_size;
    char *saved = as_windows_saves((const char *)data, size, &saved_size);
    workload_list again = {0};
    REQUIRE(suite_parse(saved, saved_size, dialect, &again, &why) == accepted);
    REQUIRE(again.count == list.count);
    for (int i = 0; i < list.count; i++) {
        check_workload(&list.at[i]);
        REQUIRE(strcmp(list.at[i].name, again.at[i].name) == 0);
        REQUIRE(same_op(&list.at[i].asked.op, &again.at[i].asked.op));
        for (int input = 0; input < list.at[i].asked.input_count; input++)
            REQUIRE(same_tensor(&list.at[i].asked.inputs[input], &again.at[i].asked.inputs[input]));
    }
    free(saved);
    free(again.at);
    free(list.at);
    return 0;
}
