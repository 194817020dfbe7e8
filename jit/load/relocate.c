/* A kernel is far smaller than the reach of any of these fields, so none can overflow. The two
 * architectures number their types apart. */
#include "jit/load/relocate.h"

#include "shape/base/error.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

/* `count` bits of `value`, from bit `from` up, moved to bit `to`. */
static uint32_t field(int64_t value, int from, int count, int to) {
    return (uint32_t)((uint64_t)value >> from & ((UINT64_C(1) << count) - 1)) << to;
}

/* An AArch64 address is a page, from adrp, and then an offset in units of the access's size. */
static uint32_t offset_in_page(int64_t target, int log2_of_size) {
    return field(target, log2_of_size, 12 - log2_of_size, 10);
}

static bool find_bits(uint32_t type, int64_t place, int64_t target, uint32_t *bits) {
    const int64_t pages = (target >> 12) - (place >> 12);
    switch (type) {
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
    case R_AARCH64_PREL32:
        *bits = field(target - place, 0, 32, 0);
        return true;
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26:
        *bits = field(target - place, 2, 26, 0);
        return true;
    case R_AARCH64_ADR_PREL_PG_HI21:
        *bits = field(pages, 0, 2, 29) | field(pages, 2, 19, 5);
        return true;
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:
        *bits = offset_in_page(target, 0);
        return true;
    case R_AARCH64_LDST16_ABS_LO12_NC:
        *bits = offset_in_page(target, 1);
        return true;
    case R_AARCH64_LDST32_ABS_LO12_NC:
        *bits = offset_in_page(target, 2);
        return true;
    case R_AARCH64_LDST64_ABS_LO12_NC:
        *bits = offset_in_page(target, 3);
        return true;
    case R_AARCH64_LDST128_ABS_LO12_NC:
        *bits = offset_in_page(target, 4);
        return true;
    default:
        return false;
    }
}

/* The assembler has left the field as zeros. */
rj_status rj_relocate(uint32_t type, int64_t place, int64_t target, unsigned char *code) {
    uint32_t bits, word;
    if (!find_bits(type, place, target, &bits))
        return rj_fail(RJ_ERROR_COMPILER,
                       "the kernel has a relocation of type %" PRIu32 ", which redjit cannot link",
                       type);
    memcpy(&word, code + place, sizeof word);
    word |= bits;
    memcpy(code + place, &word, sizeof word);
    return RJ_OK;
}
