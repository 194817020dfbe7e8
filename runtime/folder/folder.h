/* The kernel folder keeps images between processes. It is only ever a help: whatever goes wrong in
 * it, a load finds nothing and a store does nothing. docs/kernel-folder.md has the promises. */
#ifndef RJ_RUNTIME_FOLDER_FOLDER_H
#define RJ_RUNTIME_FOLDER_FOLDER_H

#include "runtime/folder/file.h"

/* It never changes, and holds no descriptor, since a daemon closes those that it does not know. */
typedef struct {
    rj_digest maker;
    size_t max_bytes;
    char path[]; /* absolute */
} rj_folder;

/* Touches no file. The caller frees the folder. It is NULL if the path is NULL or empty, or if this
 * build has no ID to tell its kernels by. */
rj_status rj_folder_create(const char *path, size_t max_bytes, rj_folder **folder);

/* The caller frees the image's bytes, if there is one. */
bool rj_folder_load(const rj_folder *folder, const rj_key *key, rj_image *image);
void rj_folder_store(const rj_folder *folder, const rj_key *key, const rj_image *image);

#endif
