/* An archive as a library. Its index becomes a hash table when it is first asked for a name, and a
 * member is read only when it defines a symbol that is wanted. */
#include "link/library.h"

#include "base/diagnostic.h"
#include "link/load.h"
#include "object/archive.h"

typedef struct ArchiveLibrary {
    Library library;
    Archive archive;
    ArchiveSymbols symbols;
    uint32_t *slots; /* indices into `symbols` plus one, by open addressing */
    size_t slot_mask;
    Atoms loaded; /* the members, each as the bytes of its offset */
} ArchiveLibrary;

static uint32_t *find_slot(const ArchiveLibrary *self, Text name, uint32_t hash) {
    for (size_t at = hash;; at++) {
        uint32_t *slot = &self->slots[at & self->slot_mask];
        if (*slot == 0 || text_equal(self->symbols.items[*slot - 1].name, name))
            return slot;
    }
}

/* Of two members that define a name, the first wins. */
static void build_table(ArchiveLibrary *self) {
    const Archive *archive = &self->archive;
    if (!archive->index.data && archive->first_member < archive->contents.size)
        report_fatal(archive->job, archive->path, "the archive has no index; add one with ranlib");
    self->symbols = archive_symbols(archive);
    self->slot_mask = ((size_t)4 << floor_log2(self->symbols.count)) - 1;
    self->slots = job_allocate_zeroed(archive->job, self->slot_mask + 1, sizeof(uint32_t));
    for (size_t i = 0; i < self->symbols.count; i++) {
        Text name = self->symbols.items[i].name;
        uint32_t *slot = find_slot(self, name, text_hash(name));
        if (*slot == 0)
            *slot = (uint32_t)i + 1;
    }
}

static bool mark_loaded(ArchiveLibrary *self, uint64_t offset) {
    size_t count = self->loaded.entries.count;
    atom_intern(&self->loaded, (Text){(const char *)&offset, sizeof offset});
    return self->loaded.entries.count > count;
}

static Span read_thin_member(Linker *linker, const Archive *archive, Text name) {
    Text folder = text_starts_with(name, TEXT("/")) ? TEXT("") : path_folder(archive->path);
    Text path = text_format(&linker->job->arena, "%.*s%.*s", TEXT_ARGS(folder), TEXT_ARGS(name));
    FileId id;
    if (!file_identify(path.data, &id))
        report_fatal(linker->job, archive->path, "the thin archive's member '%s' is missing",
                     path.data);
    return read_input(linker, path.data)->file.contents;
}

/* Returns the offset of the next member. */
static uint64_t load_once(Linker *linker, ArchiveLibrary *self, uint64_t offset) {
    const Archive *archive = &self->archive;
    ArchiveMember member = archive_member(archive, offset);
    if (mark_loaded(self, offset)) {
        Text path =
            text_format(&linker->job->arena, "%s(%.*s)", archive->path, TEXT_ARGS(member.name));
        Span contents =
            archive->is_thin ? read_thin_member(linker, archive, member.name) : member.contents;
        load_member(linker, &(InputFile){path.data, contents, .archive = archive->path});
    }
    return member.next;
}

static void provide(Linker *linker, Library *library, Wanted wanted) {
    ArchiveLibrary *self = (ArchiveLibrary *)library;
    if (!self->slots)
        build_table(self);
    uint32_t found = *find_slot(self, wanted.symbol->symbol->name, wanted.hash);
    if (found)
        load_once(linker, self, self->symbols.items[found - 1].member);
}

static bool name_at(Library *library, size_t index, Text *name) {
    ArchiveLibrary *self = (ArchiveLibrary *)library;
    if (!self->slots)
        build_table(self);
    if (index < self->symbols.count)
        *name = self->symbols.items[index].name;
    return index < self->symbols.count;
}

Library *open_archive(Linker *linker, const InputFile *file, Library *earlier) {
    ArchiveLibrary *self = (ArchiveLibrary *)earlier;
    if (!self) {
        self = ARENA_NEW(&linker->job->arena, ArchiveLibrary);
        self->library = (Library){file->path, provide, name_at, 0};
        self->archive = archive_open(linker->job, file->contents, file->path);
        self->loaded = atoms_new(linker->job, 0);
    }
    if (file->mode.whole_archive)
        for (uint64_t at = self->archive.first_member; at < file->contents.size;)
            at = load_once(linker, self, at);
    return &self->library;
}
