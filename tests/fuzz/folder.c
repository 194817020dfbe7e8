/* Input: eight bytes that say where and how to damage a file of the kernel folder, and then its
 * image. The reader must take the file as it was written, and nothing else: not the damaged
 * file, and the bare input only if the writer would have written just that. What it takes is not
 * linked, as the linker trusts it. */
#include "runtime/folder/file.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    uint32_t place;
    uint16_t extra; /* bytes at the end */
    uint8_t flipped;
    uint8_t other_key;
} damage;

static const rj_digest digest = {1, 2};

/* If the file is taken, it must give the image. */
static bool is_taken(int file, rj_digest wanted, const rj_image *image) {
    rj_image got;
    REQUIRE(lseek(file, 0, SEEK_SET) == 0);
    if (!rj_file_read(file, wanted, &got))
        return false;
    REQUIRE(got.size == image->size && memcmp(got.bytes, image->bytes, got.size) == 0);
    free(got.bytes);
    return true;
}

static void flip(int file, off_t place, uint8_t bits) {
    uint8_t byte;
    REQUIRE(pread(file, &byte, 1, place) == 1);
    byte ^= bits;
    REQUIRE(pwrite(file, &byte, 1, place) == 1);
}

static void check_damage(int file, const damage *how, const rj_image *image) {
    const off_t size = (off_t)(RJ_FILE_HEAD_SIZE + image->size);
    const off_t place = how->place % size;
    REQUIRE(ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0);
    REQUIRE(rj_file_write(file, digest, image));
    REQUIRE(is_taken(file, (rj_digest){digest.low, digest.high + how->other_key}, image) ==
            !how->other_key);
    flip(file, place, how->flipped);
    REQUIRE(is_taken(file, digest, image) == !how->flipped);
    flip(file, place, how->flipped);
    REQUIRE(ftruncate(file, size + how->extra) == 0);
    REQUIRE(is_taken(file, digest, image) == !how->extra);
    REQUIRE(ftruncate(file, place) == 0);
    REQUIRE(!is_taken(file, digest, image));
}

/* libFuzzer can make such a file, by copying the digests that it sees compared. */
static bool is_well_formed(const uint8_t *data, const rj_image *image) {
    uint8_t head[RJ_FILE_HEAD_SIZE];
    const int file = memfd_create("written", MFD_CLOEXEC);
    REQUIRE(file >= 0 && rj_file_write(file, digest, image));
    REQUIRE(pread(file, head, sizeof head, 0) == sizeof head);
    close(file);
    return image->size > 0 && memcmp(head, data, sizeof head) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size);
    REQUIRE(!rj_is_file_name(text) || strlen(text) >= strlen(rj_file_name_of(digest).text));
    const int file = memfd_create("kernel", MFD_CLOEXEC);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    const size_t head = size < RJ_FILE_HEAD_SIZE ? size : RJ_FILE_HEAD_SIZE;
    const rj_image rest = {text + head, size - head};
    REQUIRE(is_taken(file, digest, &rest) == is_well_formed(data, &rest));
    damage how;
    if (size > sizeof how) {
        memcpy(&how, data, sizeof how);
        check_damage(file, &how, &(rj_image){text + sizeof how, size - sizeof how});
    }
    close(file);
    free(text);
    return 0;
}
