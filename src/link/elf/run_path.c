/* The run path lists the folders that the loader is to search besides its usual ones.
 *
 * Unless the user chose one, `asm link` names the folders where it found the user's libraries, so
 * that the program finds them too. The C library's folder is not among them: it works only with its
 * own loader, and a program that is linked against an older one runs on the system's. */
#include "base/host/folders.h"
#include "link/elf/system.h"

typedef struct RunPath {
    Job *job;
    Atoms folders;
    Bytes text; /* the folders with colons between them */
} RunPath;

/* Where the loader would have to be told to look for a library, or NULL. It asks for the soname,
 * which may be only beside the file that a symbolic link leads to. */
static const char *folder_to_record(const ElfLink *elf, const SharedLibrary *library) {
    const char *path = library->library.path;
    const char *folder = elf_folder_of(elf, path);
    if (elf_is_loader_folder(elf, folder))
        return NULL;
    FileId id;
    Text beside = text_format(&elf->job->arena, "%s/%.*s", folder, TEXT_ARGS(library->name));
    const char *target = file_identify(beside.data, &id) ? NULL : real_path(elf->job, path);
    folder = target ? elf_folder_of(elf, target) : real_path(elf->job, folder);
    /* A folder of Windows means nothing to the loader. */
    if (!folder || folder[0] != '/')
        return NULL;
    return elf_is_loader_folder(elf, folder) ? NULL : folder;
}

static void add_folder(RunPath *run_path, const char *folder) {
    if (atom_find(&run_path->folders, text_of(folder)) != NO_ATOM)
        return;
    atom_intern(&run_path->folders, text_of(folder));
    if (run_path->text.count > 0)
        bytes_append_text(run_path->job, &run_path->text, TEXT(":"));
    bytes_append_text(run_path->job, &run_path->text, text_of(folder));
}

static void add_library_folders(const ElfLink *elf, RunPath *run_path) {
    const SharedLibrary *libc = elf_linked_libc(elf);
    const char *libc_folder = libc ? folder_to_record(elf, libc) : NULL;
    FOR_EACH (SharedLibrary *, library, &elf->libraries) {
        if (!(*library)->is_needed || *library == libc)
            continue;
        const char *folder = folder_to_record(elf, *library);
        if (!folder)
            continue;
        if (!libc_folder || strcmp(folder, libc_folder) != 0)
            add_folder(run_path, folder);
    }
}

Text elf_run_path(const ElfLink *elf) {
    RunPath run_path = {.job = elf->job, .folders = atoms_new(elf->job, 0)};
    AsmNames chosen = elf->options->run_paths;
    for (size_t i = 0; i < chosen.count; i++)
        add_folder(&run_path, chosen.items[i]);
    if (chosen.count == 0 && !elf->linker->options->gnu_rules)
        add_library_folders(elf, &run_path);
    return bytes_text(&run_path.text);
}
