/* Maps, fills, protects and unmaps a kernel's pages. */
#include "jit/load/pages.h"

#include "jit/load/object.h"
#include "shape/base/error.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static rj_status refused(void) {
    return rj_fail(RJ_ERROR_MEMORY, "the system refused executable memory: %s", strerror(errno));
}

static rj_status fill(const char *object, rj_pages pages) {
    RJ_TRY(rj_object_link(object, pages.start));
    if (mprotect(pages.start, pages.size, PROT_READ | PROT_EXEC) != 0)
        return refused();
    __builtin___clear_cache((char *)pages.start, (char *)pages.start + pages.size);
    return RJ_OK;
}

rj_status rj_pages_load(const char *object, rj_pages *pages) {
    size_t size = rj_object_linked_size(object);
    size += -size % (size_t)sysconf(_SC_PAGESIZE);
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return refused();
    const rj_pages mapped = {start, size};
    const rj_status status = fill(object, mapped);
    if (status == RJ_OK)
        *pages = mapped;
    else
        rj_pages_free(mapped);
    return status;
}

void rj_pages_free(rj_pages pages) {
    if (pages.start)
        munmap(pages.start, pages.size);
}
