/* Finds the build ID of the file that this code is in: the library, the Python module or a program.
 */
#include "runtime/folder/maker.h"

#include <elf.h>
#include <link.h>
#include <string.h>

static bool holds_this_code(const struct dl_phdr_info *file) {
    const uintptr_t here = (uintptr_t)holds_this_code - file->dlpi_addr;
    for (const Elf64_Phdr *at = file->dlpi_phdr; at < file->dlpi_phdr + file->dlpi_phnum; at++)
        if (at->p_type == PT_LOAD && here - at->p_vaddr < at->p_memsz)
            return true;
    return false;
}

static size_t round_up(size_t size, size_t step) {
    return (size + step - 1) / step * step;
}

static void search_notes(const char *notes, size_t size, size_t alignment, rj_maker *maker) {
    Elf64_Nhdr note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        const size_t value = round_up(at + sizeof note + note.n_namesz, alignment);
        if (value + note.n_descsz <= size && note.n_type == NT_GNU_BUILD_ID &&
            note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + at + sizeof note, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            maker->build_id = notes + value;
            maker->build_id_size = note.n_descsz;
        }
        at = round_up(value + note.n_descsz, alignment);
    }
}

static int search_file(struct dl_phdr_info *file, size_t size, void *maker) {
    (void)size;
    if (!holds_this_code(file))
        return 0;
    for (const Elf64_Phdr *at = file->dlpi_phdr; at < file->dlpi_phdr + file->dlpi_phnum; at++)
        if (at->p_type == PT_NOTE)
            search_notes((const char *)(file->dlpi_addr + at->p_vaddr), at->p_memsz,
                         at->p_align == 8 ? 8 : 4, maker);
    return 1;
}

bool rj_maker_find(rj_maker *maker) {
    *maker = (rj_maker){.host = *rj_host_get()};
    dl_iterate_phdr(search_file, maker);
    return maker->build_id_size > 0;
}
