/* Walks an ELF object's sections and symbols. */
#include "jit/llvm/object.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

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

static size_t round_up(size_t size, size_t step) {
    return step ? (size + step - 1) / step * step : size;
}

/* Sections with the same protection share pages. */
size_t rj_object_mapped_size(const char *object) {
    enum { PROTECTION = SHF_WRITE | SHF_EXECINSTR };
    size_t segments[PROTECTION + 1] = {0};
    for (size_t i = 0; i < header_of(object).e_shnum; i++) {
        const Elf64_Shdr section = section_at(object, i);
        size_t *segment = &segments[section.sh_flags & PROTECTION];
        if (section.sh_flags & SHF_ALLOC)
            *segment = round_up(*segment, section.sh_addralign) + section.sh_size;
    }
    size_t total = 0;
    for (int i = 0; i <= PROTECTION; i++)
        total += round_up(segments[i], (size_t)sysconf(_SC_PAGESIZE));
    return total;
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
    Elf64_Sym symbol;
    for (size_t i = function->next_symbol; i < table.sh_size / sizeof symbol; i++) {
        memcpy(&symbol, object + table.sh_offset + i * sizeof symbol, sizeof symbol);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
            *function = (rj_object_function){names + symbol.st_name, symbol.st_value,
                                             symbol.st_size, i + 1};
            return true;
        }
    }
    return false;
}
