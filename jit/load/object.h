/* Links the ELF objects that LLVM has made for us. They need nothing from outside and have no
 * writable data, so linking only lays their sections end to end, and fills in the distances between
 * those. That takes microseconds, where LLVM's own linker takes a millisecond to start. The objects
 * are trusted. */
#ifndef RJ_JIT_LOAD_OBJECT_H
#define RJ_JIT_LOAD_OBJECT_H

#include "redjit_shape.h"

size_t rj_object_linked_size(const char *object);

/* Writes that many bytes, which then work at the start of any page. */
rj_status rj_object_link(const char *object, unsigned char *code);

typedef struct {
    const char *name;
    size_t offset; /* in the linked code */
    size_t size;
    size_t next_symbol;
} rj_object_function;

/* Moves on to the next function, local ones too, or gives false. Start with all zeros. */
bool rj_object_next_function(const char *object, rj_object_function *function);

#endif
