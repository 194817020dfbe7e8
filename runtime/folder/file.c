/* Digests, names, writes and checks the files of the kernel folder. */
#include "runtime/folder/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static rj_digest digest_of(const void *data, size_t size) {
    const XXH128_hash_t hash = XXH3_128bits(data, size);
    return (rj_digest){hash.low64, hash.high64};
}

static rj_digest digest_of_text(const char *text) {
    return digest_of(text, strlen(text));
}

rj_digest rj_digest_of_maker(const rj_maker *maker) {
    const rj_host *host = &maker->host;
    const rj_digest parts[] = {digest_of(maker->build_id, maker->build_id_size),
                               digest_of(host->llvm_version, sizeof host->llvm_version),
                               digest_of_text(host->target.cpu), digest_of_text(host->features)};
    return digest_of(parts, sizeof parts);
}

/* The seed tells the host from the named CPU that it is. */
rj_digest rj_digest_of_key(rj_digest maker, const rj_key *key) {
    const rj_digest parts[] = {
        maker, {.low = key->target->seed}, digest_of(&key->plan, rj_plan_size(&key->plan))};
    return digest_of(parts, sizeof parts);
}

rj_file_name rj_file_name_of(rj_digest digest) {
    rj_file_name name;
    (void)snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64 ".kernel", digest.high,
                   digest.low);
    return name;
}

bool rj_is_file_name(const char *name) {
    return strspn(name, "0123456789abcdef") == 32 &&
           strncmp(name + 32, ".kernel", strlen(".kernel")) == 0;
}

bool rj_file_write(int file, rj_digest digest, const rj_image *image) {
    rj_digest head[] = {digest, digest_of(image->bytes, image->size)};
    const struct iovec parts[] = {{head, sizeof head}, {image->bytes, image->size}};
    return writev(file, parts, 2) == (ssize_t)(sizeof head + image->size);
}

/* The image is read and not mapped, so what was checked is what gets linked. */
static bool read_and_check(int file, rj_digest digest, const rj_image *image) {
    rj_digest head[2];
    const struct iovec parts[] = {{head, sizeof head}, {image->bytes, image->size}};
    if (readv(file, parts, 2) != (ssize_t)(sizeof head + image->size))
        return false;
    const rj_digest expected[] = {digest, digest_of(image->bytes, image->size)};
    return memcmp(head, expected, sizeof head) == 0;
}

bool rj_file_read(int file, rj_digest digest, rj_image *image) {
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_size <= RJ_FILE_HEAD_SIZE ||
        status.st_size > RJ_MAX_FILE_SIZE)
        return false;
    image->size = (size_t)status.st_size - RJ_FILE_HEAD_SIZE;
    image->bytes = malloc(image->size);
    if (image->bytes && read_and_check(file, digest, image))
        return true;
    free(image->bytes);
    return false;
}
