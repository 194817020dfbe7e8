/* The names that C, C++ and their compilers keep for themselves. */
#include "jit/export/symbol.h"

#include "shape/base/error.h"

#include <string.h>

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Of C23 and C++26. Those like _Bool are among the reserved names. */
static const char KEYWORDS[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue contract_assert decltype default delete do double dynamic_cast else enum "
    "explicit export extern false float for friend goto if inline int long mutable namespace new "
    "noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid typename "
    "typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq";

/* A compiler gives these a meaning before it has read any header. */
static const char PREDEFINED[] = "main std linux unix";

static bool is_among(const char *words, const char *name) {
    for (const char *at = words; *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (strncmp(at, name, length) == 0 && name[length] == '\0')
            return true;
        at += length;
    }
    return false;
}

static bool is_identifier(const char *name) {
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz_" CAPITALS DIGITS);
    return length > 0 && name[length] == '\0' && strspn(name, DIGITS) == 0;
}

static bool is_reserved(const char *name) {
    return (name[0] == '_' && strspn(name + 1, "_" CAPITALS) > 0) || is_among(PREDEFINED, name);
}

static rj_status refuse(const char *field, const char *symbol, const char *reason) {
    enum { MOST_SHOWN = 64 };
    const size_t line = strcspn(symbol, "\r\n");
    const int shown = line < MOST_SHOWN ? (int)line : MOST_SHOWN;
    return rj_fail(RJ_ERROR_ARGUMENT, "%s is \"%.*s%s\", which is %s", field, shown, symbol,
                   symbol[shown] ? "..." : "", reason);
}

rj_status rj_symbol_check(const char *field, const char *symbol) {
    if (!is_identifier(symbol))
        return refuse(field, symbol,
                      "no C identifier: use ASCII letters, digits and _, no digit first");
    if (is_among(KEYWORDS, symbol))
        return refuse(field, symbol, "a keyword of C or C++");
    if (is_reserved(symbol))
        return refuse(field, symbol, "reserved by C, C++ or their compilers");
    return RJ_OK;
}
