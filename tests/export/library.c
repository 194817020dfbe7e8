#include "tests/export/library.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool succeeds(const char *const *command) {
    pid_t child;
    int status;
    return posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

static bool write_object(trial *t, const char *path) {
    const test_request request = request_to_compile(&t->request);
    rj_options options = request.options;
    options.symbol = JOB_SYMBOL;
    char *object;
    size_t size;
    if (rj_dump(&request.op, &request.input, 1, &options, RJ_STAGE_OBJECT, &object, &size))
        return trial_fail(t, "rj_dump: %s", rj_last_error());
    FILE *file = fopen(path, "wb");
    const bool written = file && fwrite(object, size, 1, file) == 1;
    rj_free(object);
    return (file && fclose(file) == 0 && written) || trial_fail(t, "cannot write %s", path);
}

bool library_make(trial *t, const char *linker, library_path *path) {
    static int made;
    char object[sizeof path->text + 2];
    snprintf(path->text, sizeof path->text, "./kernel-%d-%d.so", getpid(), made++);
    snprintf(object, sizeof object, "%s.o", path->text);
    const char *const link[] = {
        linker, "-shared", "--no-undefined", "-ztext", "--warn-execstack", "--fatal-warnings",
        object, "-o",      path->text,       NULL};
    const bool ok =
        write_object(t, object) && (succeeds(link) || trial_fail(t, "%s failed", linker));
    remove(object);
    return ok;
}
