#include "run/array.h"

static bool check_dtype(rj_dtype found, rj_dtype stated, problem *why) {
    if (found == RJ_BF16 && stated != RJ_BF16)
        return fail(why, "it holds 2-byte void data; if they are bf16, give --dtype bf16");
    if (stated && stated != found)
        return fail(why, "it holds %s, but --dtype is %s; --out-dtype sets the results' type",
                    rj_dtype_name(found), rj_dtype_name(stated));
    return true;
}

static bool find_data(array *opened, problem *why) {
    const npy_header *header = &opened->header;
    const size_t size = rj_dtype_size(header->dtype);
    const char *stored = opened->file.data + header->data_offset;
    opened->data = stored;
    if (!header->swapped && header->data_offset % size == 0)
        return true;

    TRY(reserve_memory(header->data_size, &opened->copy, why));
    const size_t mirror = header->swapped ? size - 1 : 0;
    for (size_t i = 0; i < header->data_size; i++)
        opened->copy.data[i] = stored[i ^ mirror];
    opened->data = opened->copy.data;
    return true;
}

bool array_open(array *opened, const char *path, rj_dtype stated, problem *why) {
    *opened = (array){0};
    return (map_file(path, &opened->file, why) &&
            npy_parse(opened->file.data, opened->file.size, &opened->header, why) &&
            check_dtype(opened->header.dtype, stated, why) && find_data(opened, why)) ||
           fail_in(why, "%s", path);
}

void array_close(array *opened) {
    unmap(&opened->file);
    unmap(&opened->copy);
}
