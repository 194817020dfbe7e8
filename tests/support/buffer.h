/* Memory between two guard pages, since sanitizers do not see generated code. */
#ifndef RJ_TESTS_BUFFER_H
#define RJ_TESTS_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

enum { BUFFER_MAX_INSET = 512 };

typedef enum { AGAINST_START, AGAINST_END } guard_side;

typedef struct {
    unsigned char *data;
    size_t size;
    unsigned char *pages; /* all that lies between the guards */
    size_t pages_size;
} guarded_buffer;

/* Zeroed, and against the start. */
guarded_buffer buffer_make(size_t size);
void buffer_free(guarded_buffer *buffer);
/* Moves the contents to `inset` bytes from a guard. */
void buffer_place(guarded_buffer *buffer, guard_side side, size_t inset);

#endif
