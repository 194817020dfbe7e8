/* Parses op text. Each read_ function starts at a token, and stops at the next one or at the token
 * that it refuses, so that an error can give the position. */
#include "shape/base/error.h"
#include "shape/base/sized.h"
#include "shape/op/names.h"
#include "shape/op/text.h"
#include "shape/op/time_type.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    const char *at;
    const char *end; /* before any trailing spaces */
} reader;

/* Tokens */

static void advance(reader *in, size_t length) {
    in->at += length;
    while (in->at < in->end && rj_is_space(*in->at))
        in->at++;
}

/* A name or a number; empty at anything else. */
static rj_token next_word(const reader *in) {
    size_t length = 0;
    while (isalnum((unsigned char)in->at[length]) ||
           (in->at[length] && strchr("_+-.", in->at[length])))
        length++;
    return (rj_token){in->at, length};
}

static rj_status cut_off(reader *in, const char *expected) {
    in->at = in->end;
    return rj_fail(RJ_ERROR_ARGUMENT, "it is cut off; expected %s", expected);
}

static rj_status unexpected(reader *in, const char *expected) {
    const rj_token word = next_word(in);
    if (word.start + word.length == in->end)
        return cut_off(in, expected);
    if (!isprint((unsigned char)*in->at))
        return rj_fail(RJ_ERROR_ARGUMENT, "expected %s, not the byte 0x%02x", expected,
                       (unsigned char)*in->at);
    return rj_fail(RJ_ERROR_ARGUMENT, "expected %s, not '%.*s'", expected,
                   word.length ? rj_shown_length(word) : 1, in->at);
}

/* A whole text ends with a bracket, so a word that runs to the end of the text was cut off. */
static rj_status peek_word(reader *in, const char *expected, rj_token *word) {
    *word = next_word(in);
    return word->length > 0 && in->at + word->length < in->end ? RJ_OK : unexpected(in, expected);
}

static bool take(reader *in, char mark) {
    const bool found = *in->at == mark;
    if (found)
        advance(in, 1);
    return found;
}

static bool take_word(reader *in, const char *name) {
    const bool found = rj_spells(next_word(in), name);
    if (found)
        advance(in, strlen(name));
    return found;
}

static rj_status read_mark(reader *in, char mark) {
    return take(in, mark) ? RJ_OK : unexpected(in, (char[]){'\'', mark, '\'', '\0'});
}

/* After an entry of a list that ends with `closer`. A comma may trail. */
static rj_status read_comma(reader *in, char closer) {
    if (*in->at == closer || take(in, ','))
        return RJ_OK;
    return unexpected(in, closer == ']' ? "',' or ']'" : "',' or ')'");
}

/* Values */

static rj_status read_integer(reader *in, int bits, int64_t *value) {
    const char *expected = bits == 32 ? "a 32-bit whole number" : "a 64-bit whole number";
    rj_token word;
    RJ_TRY(peek_word(in, expected, &word));
    char *end;
    errno = 0;
    *value = strtoll(word.start, &end, 10);
    if (errno || end != word.start + word.length || (bits == 32 && *value != (int32_t)*value))
        return unexpected(in, expected);
    advance(in, word.length);
    return RJ_OK;
}

static rj_status read_real(reader *in, double *value) {
    const char *expected = "a finite number";
    rj_token word;
    RJ_TRY(peek_word(in, expected, &word));
    char *end;
    errno = 0;
    *value = strtod(word.start, &end);
    if (end != word.start + word.length || !isfinite(*value) || (errno && *value == 0))
        return unexpected(in, expected);
    advance(in, word.length);
    return RJ_OK;
}

/* Digits alone make an integer, which keeps all 64 bits. */
static rj_status read_number(reader *in, rj_number *number) {
    const char *expected = "a float, or a whole number of 64 bits";
    rj_token word;
    RJ_TRY(peek_word(in, expected, &word));
    const size_t sign = *word.start == '-' || *word.start == '+';
    char *end;
    errno = 0;
    if (sign + strspn(word.start + sign, "0123456789") < word.length) {
        number->dtype = RJ_F64;
        number->real = strtod(word.start, &end);
    } else if (*word.start == '-') {
        number->dtype = RJ_I64;
        number->whole = strtoll(word.start, &end, 10);
    } else {
        number->whole = (int64_t)strtoull(word.start, &end, 10);
        number->dtype = number->whole < 0 ? RJ_U64 : RJ_I64;
    }
    if (end != word.start + word.length || (errno && fpclassify(number->real) != FP_SUBNORMAL))
        return unexpected(in, expected);
    advance(in, word.length);
    return RJ_OK;
}

static rj_status read_bool(reader *in, bool *value) {
    *value = take_word(in, "true");
    return *value || take_word(in, "false") ? RJ_OK : unexpected(in, "true or false");
}

static rj_status read_flag(reader *in, rj_flag *flag) {
    bool value;
    RJ_TRY(read_bool(in, &value));
    *flag = value ? RJ_YES : RJ_NO;
    return RJ_OK;
}

static rj_status read_name(reader *in, rj_attribute_type type, void *value) {
    rj_token word;
    RJ_TRY(peek_word(in, "a name", &word));
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)word.length, word.start);
    RJ_TRY(type == RJ_VALUE_DTYPE    ? rj_dtype_parse(name, value)
           : type == RJ_VALUE_METHOD ? rj_method_parse(name, value)
                                     : rj_dialect_parse(name, value));
    advance(in, word.length);
    return RJ_OK;
}

static rj_status read_list(reader *in, rj_list *list) {
    RJ_TRY(read_mark(in, '['));
    list->set = true;
    while (!take(in, ']')) {
        if (list->count == RJ_MAX_RANK && in->at < in->end)
            return rj_fail(RJ_ERROR_LIMIT, "the list has more than %d entries", RJ_MAX_RANK);
        int64_t entry = RJ_UNKNOWN;
        if (!take(in, '?'))
            RJ_TRY(read_integer(in, 64, &entry));
        list->at[list->count++] = entry;
        RJ_TRY(read_comma(in, ']'));
    }
    return RJ_OK;
}

/* A lone value needs no brackets. */
static rj_status read_quantiles(reader *in, rj_quantiles *q) {
    if (!take(in, '['))
        return read_real(in, &q->at[q->count++]);
    while (!take(in, ']')) {
        if (q->count == RJ_MAX_OUTPUTS)
            return in->at < in->end ? rj_fail(RJ_ERROR_LIMIT, "the list has more than %d entries",
                                              RJ_MAX_OUTPUTS)
                                    : cut_off(in, "']'");
        RJ_TRY(read_real(in, &q->at[q->count++]));
        RJ_TRY(read_comma(in, ']'));
    }
    return RJ_OK;
}

static rj_status read_key(reader *in, const char *name) {
    return take_word(in, name) ? read_mark(in, '=') : unexpected(in, name);
}

static rj_status read_quantization(reader *in, rj_quantization *side) {
    int64_t zero_point;
    RJ_TRY(read_mark(in, '('));
    RJ_TRY(read_key(in, "scale"));
    RJ_TRY(read_real(in, &side->scale));
    RJ_TRY(read_mark(in, ','));
    RJ_TRY(read_key(in, "zero_point"));
    RJ_TRY(read_integer(in, 32, &zero_point));
    side->set = true;
    side->zero_point = (int32_t)zero_point;
    return read_mark(in, ')');
}

static rj_status read_escape(reader *in, char *byte) {
    static const char letters[] = RJ_ESCAPE_LETTERS;
    const bool is_hex = in->at[1] == 'x';
    const int length = is_hex ? 4 : 2;
    if (in->end - in->at < length)
        return cut_off(in, "the rest of an escape");
    const char *letter = strchr(letters, in->at[1]);
    *byte = '\0';
    if (letter)
        *byte = RJ_ESCAPED_BYTES[letter - letters];
    else if (is_hex && isxdigit((unsigned char)in->at[2]) && isxdigit((unsigned char)in->at[3]))
        *byte = (char)strtol((char[]){in->at[2], in->at[3], '\0'}, NULL, 16);
    if (*byte == '\0')
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "a backslash must begin \\\\, \\\", \\n, \\r, \\t, or \\x01 to \\xff");
    in->at += length;
    return RJ_OK;
}

static rj_status read_quoted(reader *in, char *text, int size) {
    if (*in->at != '"')
        return read_mark(in, '"');
    in->at++;
    for (int length = 0; !take(in, '"'); length++) {
        if (in->at == in->end)
            return cut_off(in, "the closing quote");
        if (length == size - 1)
            return rj_fail(RJ_ERROR_LIMIT, "it is longer than %d bytes", length);
        if (*in->at == '\\')
            RJ_TRY(read_escape(in, &text[length]));
        else
            text[length] = *in->at++;
    }
    return RJ_OK;
}

static rj_status read_value(reader *in, rj_attribute_type type, void *value) {
    switch (type) {
    case RJ_VALUE_DIALECT:
    case RJ_VALUE_DTYPE:
    case RJ_VALUE_METHOD:
        return read_name(in, type, value);
    case RJ_VALUE_BOOL:
        return read_bool(in, value);
    case RJ_VALUE_FLAG:
        return read_flag(in, value);
    case RJ_VALUE_REAL:
        ((rj_real *)value)->set = true;
        return read_real(in, &((rj_real *)value)->value);
    case RJ_VALUE_QUANTILES:
        return read_quantiles(in, value);
    case RJ_VALUE_FACTOR:
        return read_real(in, value);
    case RJ_VALUE_LIST:
    case RJ_VALUE_AXES:
        return read_list(in, value);
    case RJ_VALUE_QUANTIZATION:
        return read_quantization(in, value);
    case RJ_VALUE_NUMBER:
        return read_number(in, value);
    case RJ_VALUE_TIME_TYPE:
        RJ_TRY(read_quoted(in, value, RJ_TIME_TYPE_SIZE));
        return rj_check_time_type(value);
    case RJ_VALUE_LABEL:
        break;
    }
    return read_quoted(in, value, RJ_LABEL_SIZE);
}

/* The op */

static rj_status refuse_attribute(rj_token name) {
    rj_name_list names = {""};
    for (rj_attribute attribute = 0; attribute < RJ_ATTRIBUTE_END; attribute++)
        rj_name_list_add(&names, rj_attribute_rows[attribute].name);
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown attribute '%.*s'; the attributes are %s",
                   rj_shown_length(name), name.start, names.text);
}

static rj_status read_attribute(reader *in, bool given[RJ_ATTRIBUTE_END], rj_op *op) {
    rj_token name;
    RJ_TRY(peek_word(in, "an attribute or ')'", &name));
    rj_attribute attribute = 0;
    while (attribute < RJ_ATTRIBUTE_END && !rj_spells(name, rj_attribute_rows[attribute].name))
        attribute++;
    if (attribute == RJ_ATTRIBUTE_END)
        return refuse_attribute(name);
    const rj_attribute_row *row = &rj_attribute_rows[attribute];
    if (given[attribute] || rj_attribute_is_set(attribute, op)) /* a nan form has set skip_nan */
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is given twice", row->name);
    given[attribute] = true;
    RJ_TRY(read_key(in, row->name));
    const rj_status status = read_value(in, row->type, (char *)op + row->offset);
    return status == RJ_OK ? RJ_OK : rj_fail(status, "in %s, %s", row->name, rj_last_error());
}

static rj_status read_attributes(reader *in, rj_op *op) {
    bool given[RJ_ATTRIBUTE_END] = {false};
    RJ_TRY(read_mark(in, '('));
    while (!take(in, ')')) {
        RJ_TRY(read_attribute(in, given, op));
        RJ_TRY(read_comma(in, ')'));
    }
    if (in->at < in->end)
        return rj_fail(RJ_ERROR_ARGUMENT, "more text follows the op's closing ')'");
    return RJ_OK;
}

static bool at_version(const reader *in) {
    return rj_lower(*in->at) == 'v' && !isalpha((unsigned char)in->at[1]);
}

static rj_status read_version(reader *in) {
    advance(in, 1);
    const reader number = *in;
    int64_t version;
    RJ_TRY(read_integer(in, 64, &version));
    if (version == RJ_TEXT_VERSION)
        return read_mark(in, ':');
    *in = number;
    return rj_fail(RJ_ERROR_ARGUMENT,
                   "version %" PRId64 " is %s; redjit " RJ_VERSION " reads version %d", version,
                   version > RJ_TEXT_VERSION ? "of a later release" : "unknown", RJ_TEXT_VERSION);
}

static rj_status read_op(reader *in, rj_op *op) {
    const bool has_version = at_version(in);
    if (has_version)
        RJ_TRY(read_version(in));
    const char *bracket = strchr(in->at, '(');
    if (has_version && !bracket)
        return cut_off(in, "the op's type and '('");
    const size_t length = (size_t)((bracket ? bracket : in->end) - in->at);
    RJ_TRY(rj_op_type_parse(rj_trimmed(in->at, length), op));
    advance(in, length);
    return bracket ? read_attributes(in, op) : RJ_OK;
}

rj_status rj_op_parse(const char *text, rj_op *op) {
    if (!text)
        return rj_fail(RJ_ERROR_ARGUMENT, "text is NULL");
    const size_t length = strnlen(text, RJ_OP_TEXT_SIZE);
    if (length == RJ_OP_TEXT_SIZE)
        return rj_fail(RJ_ERROR_LIMIT,
                       "op text, at byte %zu: it is too long; the most is %zu bytes", length,
                       length - 1);
    const size_t mark = strlen(BYTE_ORDER_MARK);
    const size_t skipped = strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    const rj_token body = rj_trimmed(text + skipped, length - skipped);

    reader in = {body.start, body.start + body.length};
    rj_op parsed = RJ_OP(.kind = RJ_REDUCE);
    const locale_t before = rj_enter_c_locale();
    const rj_status status = read_op(&in, &parsed);
    rj_leave_c_locale(before);
    if (status != RJ_OK)
        return rj_fail(status, "op text, at byte %td: %s", in.at - text + 1, rj_last_error());
    RJ_GIVE_OUT(&parsed, op);
    return RJ_OK;
}
