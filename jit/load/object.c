/* Walks an ELF object's sections, symbols and relocations. */
#include "jit/load/object.h"

#include "jit/load/relocate.h"
#include "shape/base/error.h"

#include <elf.h>
#include <string.h>

static Elf64_Ehdr header_of(const char *object) {
    Elf64_Ehdr header;
    memcpy(&header, object, sizeof header);
    return header;
}

static Elf64_Shdr section_at(const char *object, size_t index) {
    Elf64_Shdr section;
    memcpy(&section, object + header_of(object).e_shoff + index * sizeof section, sizeof section);
    return section;
}

static Elf64_Sym symbol_at(const char *object, const Elf64_Shdr *table, size_t index) {
    Elf64_Sym symbol;
    memcpy(&symbol, object + table->sh_offset + index * sizeof symbol, sizeof symbol);
    return symbol;
}

/* Where a section lies in the linked code. One past the last gives the end. */
static size_t start_of(const char *object, size_t index) {
    size_t start = 0;
    for (size_t i = 0; i <= index && i < header_of(object).e_shnum; i++) {
        const Elf64_Shdr section = section_at(object, i);
        if (!(section.sh_flags & SHF_ALLOC))
            continue;
        start += section.sh_addralign ? -start % section.sh_addralign : 0;
        start += i < index ? section.sh_size : 0;
    }
    return start;
}

size_t rj_object_linked_size(const char *object) {
    return start_of(object, header_of(object).e_shnum);
}

static rj_status relocate(const char *object, const Elf64_Shdr *relocations, unsigned char *code) {
    const Elf64_Shdr table = section_at(object, relocations->sh_link);
    const size_t start = start_of(object, relocations->sh_info);
    Elf64_Rela entry;
    for (size_t at = 0; at < relocations->sh_size; at += sizeof entry) {
        memcpy(&entry, object + relocations->sh_offset + at, sizeof entry);
        const Elf64_Sym symbol = symbol_at(object, &table, ELF64_R_SYM(entry.r_info));
        const int64_t target =
            (int64_t)(start_of(object, symbol.st_shndx) + symbol.st_value) + entry.r_addend;
        if (symbol.st_shndx == SHN_UNDEF)
            return rj_fail(RJ_ERROR_COMPILER, "the kernel needs %s, which it does not contain",
                           object + section_at(object, table.sh_link).sh_offset + symbol.st_name);
        RJ_TRY(rj_relocate(ELF64_R_TYPE(entry.r_info), (int64_t)(start + entry.r_offset), target,
                           code));
    }
    return RJ_OK;
}

rj_status rj_object_link(const char *object, unsigned char *code) {
    const size_t count = header_of(object).e_shnum;
    for (size_t i = 0; i < count; i++) {
        const Elf64_Shdr section = section_at(object, i);
        if (section.sh_flags & SHF_ALLOC)
            memcpy(code + start_of(object, i), object + section.sh_offset, section.sh_size);
    }
    for (size_t i = 0; i < count; i++) {
        const Elf64_Shdr section = section_at(object, i);
        if (section.sh_type == SHT_RELA)
            RJ_TRY(relocate(object, &section, code));
    }
    return RJ_OK;
}

static Elf64_Shdr symbol_table(const char *object) {
    size_t index = 0;
    while (section_at(object, index).sh_type != SHT_SYMTAB)
        index++;
    return section_at(object, index);
}

bool rj_object_next_function(const char *object, rj_object_function *function) {
    const Elf64_Shdr table = symbol_table(object);
    const char *names = object + section_at(object, table.sh_link).sh_offset;
    for (size_t i = function->next_symbol; i < table.sh_size / sizeof(Elf64_Sym); i++) {
        const Elf64_Sym symbol = symbol_at(object, &table, i);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
            *function = (rj_object_function){names + symbol.st_name,
                                             start_of(object, symbol.st_shndx) + symbol.st_value,
                                             symbol.st_size, i + 1};
            return true;
        }
    }
    return false;
}
