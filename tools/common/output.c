/* Writes to a draft file, and renames it when it is complete. */
#include "common/output.h"

#include "common/interrupt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool cannot_write(const char *path, problem *why) {
    return fail(why, "cannot write %.400s: %s", path ? path : "to standard output",
                strerror(errno));
}

static mode_t new_file_mode(void) {
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool open_draft(output *out, mode_t mode) {
    char *draft;
    TRY(asprintf(&draft, "%s.XXXXXX", out->path) >= 0);
    hold_interrupts();
    const int file = mkstemp(draft);
    if (file >= 0)
        remove_on_interrupt(draft);
    allow_interrupts();
    if (file < 0) {
        free(draft);
        return false;
    }
    out->draft = draft;
    (void)fchmod(file, mode); /* some file systems have no modes */
    if (!(out->stream = fdopen(file, "wb")))
        close(file);
    return out->stream;
}

static bool open_file(output *out, const char *path) {
    struct stat old;
    if (stat(path, &old) != 0)
        return (out->path = strdup(path)) && open_draft(out, new_file_mode());
    if (!S_ISREG(old.st_mode))
        return (out->path = strdup(path)) && (out->stream = fopen(path, "wb"));
    /* A link stays a link, and a read-only file stays as it is. */
    return access(path, W_OK) == 0 && (out->path = realpath(path, NULL)) &&
           open_draft(out, old.st_mode & 0777);
}

bool output_open(output *out, const char *path, problem *why) {
    const bool is_standard = !path || strcmp(path, "-") == 0;
    *out = (output){.stream = is_standard ? stdout : NULL};
    return is_standard || open_file(out, path) || cannot_write(path, why);
}

bool output_flush(output *out, problem *why) {
    return (fflush(out->stream) == 0 && !ferror(out->stream)) || cannot_write(out->path, why);
}

static void forget_draft(output *out) {
    keep_on_interrupt(out->draft);
    free(out->draft);
    out->draft = NULL;
}

static bool rename_drafts(output *outs, int count, problem *why) {
    for (output *out = outs; out < outs + count; out++) {
        if (out->draft && rename(out->draft, out->path) != 0)
            return cannot_write(out->path, why);
        forget_draft(out);
    }
    return true;
}

bool output_commit(output *outs, int count, problem *why) {
    for (output *out = outs; out < outs + count; out++) {
        TRY(output_flush(out, why));
        if (out->draft && fsync(fileno(out->stream)) != 0)
            return cannot_write(out->path, why);
    }
    hold_interrupts();
    const bool ok = rename_drafts(outs, count, why);
    allow_interrupts();
    return ok;
}

void output_close(output *out) {
    if (out->stream && out->stream != stdout)
        fclose(out->stream);
    hold_interrupts();
    if (out->draft)
        unlink(out->draft);
    forget_draft(out);
    allow_interrupts();
    free(out->path);
    *out = (output){0};
}
