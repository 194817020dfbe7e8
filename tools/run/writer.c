/* Writes each part of the results at its place in a file, or prints it. */
#include "run/writer.h"

#include "common/interrupt.h"
#include "common/layout.h"
#include "run/print.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool make_folder(writer *out, problem *why) {
    hold_interrupts();
    out->made_folder = mkdir(out->folder, 0777) == 0;
    if (out->made_folder)
        remove_on_interrupt(out->folder);
    allow_interrupts();
    return out->made_folder || errno == EEXIST ||
           fail(why, "cannot make the folder %.400s: %s", out->folder, strerror(errno));
}

static bool join_path(char path[PATH_MAX], const char *folder, const char *name, const char *ending,
                      problem *why) {
    return snprintf(path, PATH_MAX, "%s/%s%s", folder, name, ending) < PATH_MAX ||
           fail(why, "the folder's name is too long: %.80s...", folder);
}

/* What is made of times is times too, but for indices and counts. */
static npy_type output_type(const request *asked, const npy_type *of_data, int index) {
    if (request_copies(asked))
        return *of_data;
    npy_type type = {.dtype = asked->result.dtypes[index]};
    const rj_stat stat = asked->op.stats.at[index];
    if (stat != RJ_ARGMIN && stat != RJ_ARGMAX && stat != RJ_COUNT)
        memcpy(type.time_type, asked->op.time_type, sizeof type.time_type);
    return type;
}

bool writer_open(writer *out, const request *asked, const npy_type *of_data, const char *folder,
                 problem *why) {
    *out = (writer){.asked = asked, .folder = folder};
    const rj_inference *result = &asked->result;
    for (int i = 0; i < result->output_count; i++)
        out->types[i] = output_type(asked, of_data, i);
    if (!folder)
        return true;
    if (strcmp(folder, "-") == 0)
        return fail(why, "-o takes a folder, so '-' cannot mean standard output; leave -o out to "
                         "print the results, or write ./- for a folder of that name");
    TRY(make_folder(out, why));
    for (int i = 0; i < result->output_count; i++) {
        char path[PATH_MAX];
        TRY(join_path(path, folder, request_output_name(asked, i).text, ".npy", why));
        TRY(output_open(&out->files[i], path, why));
        const rj_list shape = request_output(asked, i).shape;
        out->starts[i] = npy_write_header(out->files[i].stream, &out->types[i], &shape);
    }
    return true;
}

static bool open_nameless(output *file, problem *why) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    TRY(join_path(path, folder && *folder ? folder : P_tmpdir, "jit-run", ".XXXXXX", why));
    hold_interrupts();
    const int descriptor = mkstemp(path);
    if (descriptor >= 0)
        unlink(path);
    allow_interrupts();
    return (descriptor >= 0 && (file->stream = fdopen(descriptor, "w+b")) &&
            (file->path = strdup(path))) ||
           cannot_write(path, why);
}

/* Seeks only when it must, so that results in order can go to a named pipe. */
static bool write_box(writer *out, int index, const grid *whole, const box *part, const char *data,
                      problem *why) {
    output *file = &out->files[index];
    const size_t size = rj_dtype_size(out->types[index].dtype);
    const int64_t count = element_count(&part->shape);
    const int64_t run = run_length(whole, &part->shape);
    TRY(file->stream || open_nameless(file, why));
    for (int64_t done = 0; done < count; done += run) {
        const int64_t to = position_of(whole, part, done);
        if ((to != out->next[index] &&
             fseeko(file->stream, out->starts[index] + to * size, SEEK_SET) != 0) ||
            fwrite(data + done * size, size, run, file->stream) != (size_t)run)
            return cannot_write(file->path, why);
        out->next[index] = to + run;
    }
    return true;
}

static void print_whole(const writer *out, const results *found) {
    for (int i = 0; i < out->asked->result.output_count; i++) {
        const rj_list shape = request_output(out->asked, i).shape;
        print_heading(stdout, request_output_name(out->asked, i).text, &out->types[i], &shape);
        print_elements(stdout, &out->types[i], &shape, found->at[i], 0, element_count(&shape));
    }
}

bool writer_add(writer *out, const view *seen, const box *part, const results *found,
                problem *why) {
    if (!out->folder && view_slices(seen, &part->shape) == view_slices(seen, &seen->shape)) {
        print_whole(out, found);
        return true;
    }
    for (int i = 0; i < out->asked->result.output_count; i++) {
        const grid whole = view_result(seen, i);
        const box written = view_result_box(seen, part, i);
        TRY(write_box(out, i, &whole, &written, found->at[i], why));
    }
    return true;
}

static bool print_file(const writer *out, int index, problem *why) {
    const output *file = &out->files[index];
    const npy_type *type = &out->types[index];
    const rj_list shape = request_output(out->asked, index).shape;
    const size_t size = rj_dtype_size(type->dtype);
    TRY(fseeko(file->stream, 0, SEEK_SET) == 0 || cannot_write(file->path, why));
    print_heading(stdout, request_output_name(out->asked, index).text, type, &shape);
    _Alignas(max_align_t) char block[BUFSIZ];
    for (int64_t done = 0, count; done < element_count(&shape) && !ferror(stdout); done += count) {
        if (!(count = fread(block, size, sizeof block / size, file->stream)))
            return fail(why, "cannot read %.400s: %s", file->path, strerror(errno));
        print_elements(stdout, type, &shape, block, done, count);
    }
    return true;
}

bool writer_finish(writer *out, problem *why) {
    const int count = out->asked->result.output_count;
    if (out->folder)
        return output_commit(out->files, count, why);
    for (int i = 0; i < count; i++)
        TRY(!out->files[i].stream || print_file(out, i, why));
    return true;
}

void writer_close(writer *out) {
    for (int i = 0; i < COUNT_OF(out->files); i++)
        output_close(&out->files[i]);
    hold_interrupts();
    if (out->made_folder)
        rmdir(out->folder); /* this fails, as it should, if the folder holds results */
    keep_on_interrupt(out->folder);
    allow_interrupts();
}
