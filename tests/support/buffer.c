#include "tests/support/buffer.h"

#include "tests/support/unit.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Wide enough that a stray row lands in it, and not in a neighbour. */
static size_t guard_size(void) {
    return 16 * (size_t)getpagesize();
}

guarded_buffer buffer_make(size_t size) {
    const size_t page = (size_t)getpagesize();
    const size_t pages_size = (size + BUFFER_MAX_INSET + page - 1) / page * page;
    unsigned char *mapping =
        mmap(NULL, pages_size + 2 * guard_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(mapping != MAP_FAILED);
    unsigned char *pages = mapping + guard_size();
    assert_int_equal(mprotect(pages, pages_size, PROT_READ | PROT_WRITE), 0);
    /* Only a hint: large inputs fill several times faster with it. */
    (void)madvise(pages, pages_size, MADV_HUGEPAGE);
    return (guarded_buffer){pages, size, pages, pages_size};
}

void buffer_free(guarded_buffer *buffer) {
    if (buffer->pages)
        munmap(buffer->pages - guard_size(), buffer->pages_size + 2 * guard_size());
    *buffer = (guarded_buffer){0};
}

void buffer_place(guarded_buffer *buffer, guard_side side, size_t inset) {
    assert_true(inset <= BUFFER_MAX_INSET);
    const size_t offset = side == AGAINST_START ? inset : buffer->pages_size - buffer->size - inset;
    if (buffer->data != buffer->pages + offset) /* gigabytes of zeros stay unmapped */
        buffer->data = memmove(buffer->pages + offset, buffer->data, buffer->size);
}
