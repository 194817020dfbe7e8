/* Checks the files' headers against each other, and reads boxes of their data. */
#include "run/source.h"

#include "common/layout.h"
#include "common/mapping.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool shrank(problem *why) {
    return fail(why, "it shrank while it was being read");
}

static bool read_bytes(int descriptor, char *data, size_t size, off_t offset, problem *why) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = pread(descriptor, data + done, size - done, offset + done);
        if (count <= 0)
            return count == 0 ? shrank(why) : fail(why, "%s", strerror(errno));
        done += count;
    }
    return true;
}

static bool read_header(source_file *file, problem *why) {
    int descriptor;
    TRY(open_regular_file(file->path, &descriptor, &file->status, why));
    char start[NPY_MAX_START];
    const size_t size = file->status.st_size;
    const bool ok =
        read_bytes(descriptor, start, size < sizeof start ? size : sizeof start, 0, why);
    close(descriptor);
    return ok && npy_parse(start, size, &file->header, why);
}

bool source_file_open(source_file *file, const char *path, problem *why) {
    *file = (source_file){.path = path};
    return read_header(file, why) || fail_in(why, "%s", path);
}

static bool check_type(const npy_type *found, rj_dtype stated, problem *why) {
    if (found->dtype == RJ_BF16 && stated != RJ_BF16)
        return fail(why, "it holds 2-byte void data; if they are bf16, give --dtype bf16");
    if (stated && (stated != found->dtype || *found->time_type))
        return fail(why, "it holds %s, but --dtype is %s; --out-dtype sets the results' type",
                    npy_type_name(found), rj_dtype_name(stated));
    return true;
}

bool source_open(source *input, const char *const *paths, int count, rj_dtype stated,
                 problem *why) {
    *input = (source){.files = calloc(count, sizeof(source_file)), .file_count = count};
    if (!input->files)
        return fail(why, "no memory for %d files", count);
    for (int i = 0; i < count; i++) {
        source_file *file = &input->files[i];
        TRY(source_file_open(file, paths[i], why));
        TRY(check_type(&file->header.type, stated, why) || fail_in(why, "%s", file->path));
    }
    input->type = input->files->header.type;
    input->shape = input->files->header.shape;
    return true;
}

static bool check_batch(const npy_header *batch, const source_file *first, int joined,
                        problem *why) {
    const npy_header *model = &first->header;
    if (strcmp(npy_type_name(&batch->type), npy_type_name(&model->type)) != 0)
        return fail(why, "it holds %s, but %.300s holds %s", npy_type_name(&batch->type),
                    first->path, npy_type_name(&model->type));
    if (batch->shape.count != model->shape.count)
        return fail(why, "it has rank %d, but %.300s has rank %d", batch->shape.count, first->path,
                    model->shape.count);
    for (int axis = 0; axis < batch->shape.count; axis++)
        if (axis != joined && batch->shape.at[axis] != model->shape.at[axis])
            return fail(why,
                        "its axis %d has extent %" PRId64 ", but that of %.300s has %" PRId64
                        "; files may differ only along axis %d, the first that is reduced",
                        axis, batch->shape.at[axis], first->path, model->shape.at[axis], joined);
    return true;
}

bool source_join(source *input, int axis, problem *why) {
    input->joined_axis = axis;
    int64_t *extent = &input->shape.at[axis];
    *extent = 0;
    for (source_file *file = input->files; file < input->files + input->file_count; file++) {
        TRY(check_batch(&file->header, input->files, axis, why) || fail_in(why, "%s", file->path));
        file->start = *extent;
        if (__builtin_add_overflow(*extent, file->header.shape.at[axis], extent))
            return fail(why, "%.400s: the joined extent of axis %d overflows", file->path, axis);
    }
    return true;
}

static bool read_runs(int descriptor, const npy_header *header, const grid *stored,
                      const box *piece, char *data, problem *why) {
    const size_t size = rj_dtype_size(header->type.dtype);
    const int64_t count = element_count(&piece->shape);
    const int64_t run = run_length(stored, &piece->shape);
    for (int64_t done = 0; done < count; done += run)
        TRY(read_bytes(descriptor, data + done * size, run * size,
                       header->data_offset + position_of(stored, piece, done) * size, why));
    return true;
}

static bool check_same_file(const struct stat *now, const struct stat *before, problem *why) {
    if (now->st_dev != before->st_dev || now->st_ino != before->st_ino)
        return fail(why, "it was replaced while it was being read");
    return now->st_size >= before->st_size || shrank(why);
}

/* The file is opened for each piece, as there may be more files than descriptors. */
bool source_read(const source_file *file, const grid *stored, const box *piece, void *data,
                 problem *why) {
    int descriptor;
    struct stat status;
    TRY(open_regular_file(file->path, &descriptor, &status, why) || fail_in(why, "%s", file->path));
    const bool ok = check_same_file(&status, &file->status, why) &&
                    read_runs(descriptor, &file->header, stored, piece, data, why);
    close(descriptor);
    return ok || fail_in(why, "%s", file->path);
}

void source_close(source *input) {
    free(input->files);
}
