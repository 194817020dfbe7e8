/* Sets an op's label, and tells which of its bytes are printable UTF-8. */
#include "shape/op/label.h"

#include "shape/base/sized.h"

#include <string.h>

rj_status rj_label_check(const char *label) {
    if (strnlen(label, RJ_LABEL_SIZE) == RJ_LABEL_SIZE)
        return rj_fail(RJ_ERROR_LIMIT, "label is longer than %d bytes", RJ_LABEL_SIZE - 1);
    return RJ_OK;
}

rj_status rj_op_set_label(rj_op *op, const char *label) {
    char *own_label = op ? op->label : NULL; /* an op of every released size has one */
    RJ_TAKE_IN(op);
    if (!label)
        return rj_fail(RJ_ERROR_ARGUMENT, "label is NULL");
    RJ_TRY(rj_label_check(label));
    const size_t length = strlen(label);
    memmove(own_label, label, length + 1);
    memset(own_label + length, 0, RJ_LABEL_SIZE - length);
    return RJ_OK;
}

static bool is_printable(uint32_t code) {
    const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
    const bool ends_line = code == 0x2028 || code == 0x2029;
    const bool is_surrogate = code >= 0xd800 && code < 0xe000;
    const bool is_no_character = code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return !(is_control || ends_line || is_surrogate || is_no_character);
}

int rj_printable_length(const char *at) {
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)at;
    if (bytes[0] < 0x80)
        return is_printable(bytes[0]);
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    const int length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & 0x7fU >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    return code >= least_code[length] && is_printable(code) ? length : 0;
}
