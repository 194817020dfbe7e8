/* One file of the kernel folder: its name, and its bytes. It holds the digest of its maker and key,
 * the checksum of its image, and the image. Only its own build reads it, so it has no version. */
#ifndef RJ_RUNTIME_FOLDER_FILE_H
#define RJ_RUNTIME_FOLDER_FILE_H

#include "jit/jit.h"
#include "runtime/code/key.h"
#include "runtime/folder/maker.h"

/* Long enough that equal digests mean equal things. */
typedef struct {
    uint64_t low, high;
} rj_digest;

enum { RJ_FILE_HEAD_SIZE = 2 * sizeof(rj_digest), RJ_MAX_FILE_SIZE = 16 << 20 };

rj_digest rj_digest_of_maker(const rj_maker *maker);
rj_digest rj_digest_of_key(rj_digest maker, const rj_key *key);

typedef struct {
    char text[32 + sizeof ".kernel"];
} rj_file_name;

rj_file_name rj_file_name_of(rj_digest digest);
/* Whether the name starts as those do, as a draft's does too. */
bool rj_is_file_name(const char *name);

/* Both take a file that is at its start. */
bool rj_file_write(int file, rj_digest digest, const rj_image *image);
/* True only of a whole file with this digest. The caller then frees the image's bytes. */
bool rj_file_read(int file, rj_digest digest, rj_image *image);

#endif
