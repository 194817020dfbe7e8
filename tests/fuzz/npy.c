/* Input: a .npy file. */
#include "run/npy.h"
#include "common/layout.h"
#include "tests/fuzz/fuzz.h"

static void check_written_header_reads_back(const npy_header *header) {
    char file[NPY_MAX_START];
    FILE *out = fmemopen(file, sizeof file, "w");
    REQUIRE(out);
    const size_t offset = npy_write_header(out, header->dtype, &header->shape);
    REQUIRE(ftell(out) == (long)offset && offset % 64 == 0);
    fclose(out);

    npy_header again;
    problem why;
    REQUIRE(npy_parse(file, offset + header->data_size, &again, &why));
    REQUIRE(again.dtype == header->dtype && same_list(&again.shape, &header->shape));
    REQUIRE(again.data_offset == offset && !again.swapped && !again.fortran_order);
}

static void check_file(const char *file, size_t size) {
    npy_header header;
    problem why = {""};
    if (!npy_parse(file, size, &header, &why)) {
        REQUIRE(why.text[0]);
        return;
    }
    REQUIRE(header.data_offset <= NPY_MAX_START && header.data_offset <= size);
    REQUIRE(header.data_size <= size - header.data_offset);
    REQUIRE(header.data_size == element_count(&header.shape) * rj_dtype_size(header.dtype));
    REQUIRE(!npy_parse(file, header.data_offset + header.data_size - 1, &(npy_header){0}, &why));
    check_written_header_reads_back(&header);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_file((const char *)data, size);

    /* The parser looks no further than this, so it can stand for a file of any size. */
    char start[NPY_MAX_START] = "";
    memcpy(start, data, size < sizeof start ? size : sizeof start);
    check_file(start, INT64_MAX);
    return 0;
}
