/* What the machine provides: its library folders, its C library and its loader. A function here
 * that returns a path gives NULL if there is no such file for the link's format. */
#ifndef LINK_ELF_SYSTEM_H
#define LINK_ELF_SYSTEM_H

#include "link/elf/elf_link.h"

void elf_add_system_folders(ElfLink *elf);

/* How to get a C library that is missing: `usual_advice`, unless the output is for another system
 * or processor than this one. */
const char *elf_libc_advice(const Linker *linker, const char *usual_advice);

/* Whether the loader searches it unasked. */
bool elf_is_loader_folder(const ElfLink *elf, const char *folder);

/* The folder that a file is in, with no slash at its end. */
const char *elf_folder_of(const ElfLink *elf, const char *path);

/* Without a library's development files there is no libNAME.so, but there is libNAME.so.N. */
const char *elf_find_versioned_library(Linker *linker, const char *name, AsmInputMode mode);

/* One that comes with GCC, such as libgcc.a. */
const char *elf_find_compiler_library(const ElfLink *elf, const char *name);

/* The one that goes with the libc.so.6 in a folder. */
const char *elf_find_glibc_loader(const ElfLink *elf, const char *folder);

/* musl's shared library. */
const char *elf_find_musl(const ElfLink *elf, const char *folder);

/* The C library among the link's shared libraries, or NULL. */
const SharedLibrary *elf_linked_libc(const ElfLink *elf);

/* Sets ElfLink.interpreter and .interp, if the output is to have them. */
void elf_choose_interpreter(ElfLink *elf);

/* Advice on a well-known library that defines `name`, or NULL. */
const char *elf_suggest_system_library(Linker *linker, Text name);

#endif
