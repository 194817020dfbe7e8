/* Input: a .npy file. */
#include "run/npy.h"
#include "common/layout.h"
#include "run/times.h"
#include "tests/fuzz/fuzz.h"

static void check_written_header_reads_back(const npy_header *header) {
    char file[NPY_MAX_START];
    FILE *out = fmemopen(file, sizeof file, "w");
    REQUIRE(out);
    const size_t offset = npy_write_header(out, &header->type, &header->shape);
    REQUIRE(ftell(out) == (long)offset && offset % 64 == 0);
    fclose(out);

    npy_header again;
    problem why;
    REQUIRE(npy_parse(file, offset + header->data_size, &again, &why));
    REQUIRE(strcmp(npy_type_name(&again.type), npy_type_name(&header->type)) == 0);
    REQUIRE(same_list(&again.shape, &header->shape));
    REQUIRE(again.data_offset == offset && !again.swapped && !again.fortran_order);
}

static void check_times_print(const char *time_type) {
    static const int64_t ticks[] = {INT64_MIN, -INT64_MAX, -1, INT64_MAX};
    for (int i = 0; i < COUNT_OF(ticks); i++) {
        char text[64] = "";
        FILE *out = fmemopen(text, sizeof text, "w");
        REQUIRE(out);
        print_time(out, time_type, ticks[i]);
        REQUIRE(fclose(out) == 0 && text[0] && (strcmp(text, "NaT") == 0) == (i == 0));
    }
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
    REQUIRE(header.data_size == element_count(&header.shape) * rj_dtype_size(header.type.dtype));
    REQUIRE(!npy_parse(file, header.data_offset + header.data_size - 1, &(npy_header){0}, &why));
    check_written_header_reads_back(&header);
    if (*header.type.time_type)
        check_times_print(header.type.time_type);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_file((const char *)data, size);

    /* The parser looks no further than this, so it can stand for a file of any size. */
    char start[NPY_MAX_START] = "";
    memcpy(start, data, size < sizeof start ? size : sizeof start);
    check_file(start, INT64_MAX);
    return 0;
}
