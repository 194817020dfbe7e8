/* A loop for each size of element. NumPy's byteswap is slower, and holds the GIL. */
#include "swap.h"

__attribute__((always_inline)) static inline void swap_each(void *elements, int64_t count,
                                                            size_t size) {
    if (size == sizeof(uint16_t))
        for (uint16_t *at = elements, *end = at + count; at < end; at++)
            *at = __builtin_bswap16(*at);
    else if (size == sizeof(uint32_t))
        for (uint32_t *at = elements, *end = at + count; at < end; at++)
            *at = __builtin_bswap32(*at);
    else
        for (uint64_t *at = elements, *end = at + count; at < end; at++)
            *at = __builtin_bswap64(*at);
}

#ifdef __x86_64__
/* The oldest x86-64 cannot shuffle bytes, so the loops are vectorised only for a later one. */
__attribute__((target("avx2"))) static void swap_with_avx2(void *elements, int64_t count,
                                                           size_t size) {
    swap_each(elements, count, size);
}
#endif

void swap_bytes(void *elements, int64_t count, size_t size) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        swap_with_avx2(elements, count, size);
        return;
    }
#endif
    swap_each(elements, count, size);
}
