/* Reads the ELF objects that LLVM has made for us, so it checks nothing. */
#ifndef RJ_JIT_LLVM_OBJECT_H
#define RJ_JIT_LLVM_OBJECT_H

#include <stdbool.h>
#include <stddef.h>

/* The bytes of the pages that the object takes once it is linked. */
size_t rj_object_mapped_size(const char *object);

typedef struct {
    const char *name;
    size_t offset; /* in the one section of code */
    size_t size;
    size_t next_symbol;
} rj_object_function;

/* Moves on to the next function, local ones too, or gives false. Start with all zeros. */
bool rj_object_next_function(const char *object, rj_object_function *function);

#endif
