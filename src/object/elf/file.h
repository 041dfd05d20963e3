/* Checked access to the sections of an ELF file, for the readers of objects and shared libraries.
 * Nothing in a file is trusted: whatever does not fit abandons the job with an error. */
#ifndef OBJECT_ELF_FILE_H
#define OBJECT_ELF_FILE_H

#include "object/elf/convert.h"

typedef struct ElfFile {
    Job *job;
    const char *path;
    Span contents;
    const ElfMachine *machine;
    Elf64_Ehdr header;
    uint32_t section_count;
    uint32_t names_section; /* the number of the one that holds the sections' names */
} ElfFile;

/* Reads only the file header. Returns false unless it is for one of the three x86 formats. `type`
 * gets e_type. */
bool elf_identify(Span contents, AsmFormat *format, uint16_t *type);

/* `type` is the e_type that the file must have. */
ElfFile elf_open(Job *job, Span contents, const char *path, uint16_t type);

_Noreturn COLD void elf_corrupt(const ElfFile *file, const char *what);

static inline Elf64_Shdr elf_file_section(const ElfFile *file, uint32_t number) {
    if (UNLIKELY(number >= file->section_count))
        elf_corrupt(file, "a section number is out of range");
    const uint8_t *headers = file->contents.data + file->header.e_shoff;
    return elf_load_section(file->machine, headers + number * ELF_SIZE(file->machine, Shdr));
}

static inline Span elf_file_bytes(const ElfFile *file, const Elf64_Shdr *section) {
    if (UNLIKELY(section->sh_offset > file->contents.size ||
                 section->sh_size > file->contents.size - section->sh_offset))
        elf_corrupt(file, "a section runs past the end of the file");
    return (Span){file->contents.data + section->sh_offset, (size_t)section->sh_size};
}

/* The string table in a section, checked to end in a NUL. */
Span elf_file_strings(const ElfFile *file, uint32_t number);

static inline Text elf_file_string(const ElfFile *file, Span strings, uint64_t offset) {
    if (UNLIKELY(offset >= strings.size))
        elf_corrupt(file, "a name lies outside its string table");
    return text_of((const char *)strings.data + offset);
}

#endif
