#include "tests/export/library.h"

#include "jit/load/object.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool succeeds(const char *const *command) {
    pid_t child;
    int status;
    return posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

static bool write_file(trial *t, const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    const bool written = file && fwrite(bytes, size, 1, file) == 1;
    return (file && fclose(file) == 0 && written) || trial_fail(t, "cannot write %s", path);
}

static bool dump_object(trial *t, char **object, size_t *size) {
    const test_request request = request_to_compile(&t->request);
    rj_options options = request.options;
    options.symbol = JOB_SYMBOL;
    const test_inputs inputs = request_inputs(&request);
    return rj_dump(&request.op, inputs.at, inputs.count, &options, RJ_STAGE_OBJECT, object, size) ==
               RJ_OK ||
           trial_fail(t, "rj_dump: %s", rj_last_error());
}

typedef struct {
    char text[sizeof(library_path) + 2];
} part_path;

static part_path name_library(library_path *path, char suffix) {
    static int made;
    part_path part;
    snprintf(path->text, sizeof path->text, "./kernel-%d-%d.so", getpid(), made++);
    snprintf(part.text, sizeof part.text, "%s.%c", path->text, suffix);
    return part;
}

bool library_make(trial *t, const char *linker, library_path *path) {
    const part_path part = name_library(path, 'o');
    const char *const link[] = {
        linker,    "-shared", "--no-undefined", "-ztext", "--warn-execstack", "--fatal-warnings",
        part.text, "-o",      path->text,       NULL};
    char *object = NULL;
    size_t size;
    const bool ok = dump_object(t, &object, &size) && write_file(t, part.text, object, size) &&
                    (succeeds(link) || trial_fail(t, "%s failed", linker));
    rj_free(object);
    remove(part.text);
    return ok;
}

static bool write_linked_bytes(trial *t, const char *object, const char *path) {
    const size_t size = rj_object_linked_size(object);
    rj_object_function function = {0};
    while (rj_object_next_function(object, &function) && strcmp(function.name, JOB_SYMBOL) != 0)
        continue;
    unsigned char *code = calloc(size, 1);
    FILE *file = fopen(path, "w");
    const bool ok = code && file && rj_object_link(object, code) == RJ_OK;
    for (size_t i = 0; ok && i < size; i++)
        fprintf(file, "%s%s.byte %d\n", i == 0 ? ".text\n.balign 4096\n" : "",
                i == function.offset ? ".globl " JOB_SYMBOL "\n" JOB_SYMBOL ":\n" : "", code[i]);
    free(code);
    return (file && fclose(file) == 0 && ok) || trial_fail(t, "no link: %s", rj_last_error());
}

bool library_make_linked(trial *t, const char *compiler, library_path *path) {
    const part_path part = name_library(path, 's');
    const char *const wrap[] = {compiler,  "-shared", "-nostdlib", "-Wl,-znoexecstack",
                                part.text, "-o",      path->text,  NULL};
    char *object = NULL;
    size_t size;
    const bool ok = dump_object(t, &object, &size) && write_linked_bytes(t, object, part.text) &&
                    (succeeds(wrap) || trial_fail(t, "%s failed", compiler));
    rj_free(object);
    remove(part.text);
    return ok;
}
