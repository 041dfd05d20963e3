/* Which output section each input section goes to, and in what order those lie. */
#include "base/diagnostic.h"
#include "link/elf/elf_link.h"
#include "link/explain.h"
#include "link/layout.h"
#include "link/resolve.h"

#include <stdlib.h>

/* Each takes the sections with its name, or with its name and then a dot and more. */
static const Text families[] = {
    TEXT_INIT(".text"),       TEXT_INIT(".rodata"),     TEXT_INIT(".data.rel.ro"),
    TEXT_INIT(".data"),       TEXT_INIT(".bss"),        TEXT_INIT(".gcc_except_table"),
    TEXT_INIT(".init_array"), TEXT_INIT(".fini_array"), TEXT_INIT(".ldata"),
    TEXT_INIT(".lrodata"),    TEXT_INIT(".lbss"),
};

/* Written to only by the loader. Sources seldom mark them writable. */
static const Text relocated_data[] = {
    TEXT_INIT(".data.rel.ro"),   TEXT_INIT(".init_array"), TEXT_INIT(".fini_array"),
    TEXT_INIT(".preinit_array"), TEXT_INIT(".dynamic"),    TEXT_INIT(".got"),
};

/* These speak of one object, and would be false or repeated in the output. */
static const Text dropped[] = {
    TEXT_INIT(".note.GNU-stack"),       TEXT_INIT(".note.gnu.property"),
    TEXT_INIT(".note.GNU-split-stack"), TEXT_INIT(".comment"),
    TEXT_INIT(".gnu.warning"),          TEXT_INIT(".gnu.glibc-stub"),
    TEXT_INIT(".note.gnu.build-id"),
};

/* Run or read at start-up, though nothing refers to them. */
static const Text roots[] = {
    TEXT_INIT(".init"),       TEXT_INIT(".fini"),          TEXT_INIT(".init_array"),
    TEXT_INIT(".fini_array"), TEXT_INIT(".preinit_array"),
};

static const Text old_constructors[] = {TEXT_INIT(".ctors"), TEXT_INIT(".dtors")};

static ALWAYS_INLINE const Text *find_family(const Text *list, size_t count, Text name) {
    for (const Text *family = list; family < list + count; family++)
        if (name.length >= family->length && name.data[1] == family->data[1] &&
            (name.length == family->length || name.data[family->length] == '.') &&
            text_starts_with(name, *family))
            return family;
    return NULL;
}

#define FIND_FAMILY(list, name) find_family(list, COUNT_OF(list), name)

static bool is_stripped(const ElfLink *elf, const Section *section) {
    if (elf->options->is_flat)
        return !(section->flags & SECTION_ALLOC) || section->type == SECTION_NOTE;
    return elf->linker->options->strip != ASM_STRIP_NOTHING && !(section->flags & SECTION_ALLOC) &&
           (text_starts_with(section->name, TEXT(".debug")) ||
            text_starts_with(section->name, TEXT(".stab")));
}

static void inspect_unloaded(ElfLink *elf, const Chunk *chunk) {
    const Section *section = chunk->section;
    if (text_equal(section->name, TEXT(".note.GNU-stack")))
        elf->has_executable_stack |= (section->flags & SECTION_EXECUTE) != 0;
    else if ((section->flags & SECTION_COMPRESSED) && !is_stripped(elf, section))
        report_fatal(
            elf->job, chunk->input->object->path,
            "compressed sections such as %.*s are not supported; compile with -gz=none, or "
            "link with -S",
            TEXT_ARGS(section->name));
}

static void inspect_loaded(ElfLink *elf, Chunk *chunk) {
    const Section *section = chunk->section;
    const char *path = chunk->input->object->path;
    if ((section->flags & SECTION_WRITE) && (section->flags & SECTION_EXECUTE) &&
        !elf->options->is_flat) {
        bool is_allowed = elf->linker->options->gnu_rules;
        report(elf->job, is_allowed ? warning_severity(elf->linker) : ASM_ERROR, path,
               "section %.*s is both writable and executable; keep code and data apart, or call "
               "mprotect",
               TEXT_ARGS(section->name));
    }

    if (text_starts_with(section->name, TEXT(".text"))) /* as most are */
        return;
    if (FIND_FAMILY(old_constructors, section->name) && section->size > 0)
        report(elf->job, ASM_ERROR, path, "%.*s is not supported; use .init_array or .fini_array",
               TEXT_ARGS(section->name));
    chunk->is_root = section->type == SECTION_NOTE || FIND_FAMILY(roots, section->name);
    chunk->is_passive = text_equal(section->name, TEXT(".eh_frame"));
    if (chunk->is_passive)
        VECTOR_PUSH(elf->job, &elf->unwind_chunks, chunk);
    if (section->name.length > 0 && section->name.data[0] != '.')
        VECTOR_PUSH(elf->job, &elf->plainly_named_chunks, chunk);
}

void elf_inspect_sections(ElfLink *elf) {
    const LinkSymbol *lto = find_symbol(elf->linker, TEXT("__gnu_lto_slim"));
    if (lto)
        report_fatal(
            elf->job, lto->input->object->path,
            "LTO objects are not supported; compile without -flto, or with -ffat-lto-objects");
    FOR_EACH_CHUNK (elf->linker, chunk) {
        if (chunk->state != CHUNK_LIVE)
            continue;
        if (chunk->section->flags & SECTION_ALLOC)
            inspect_loaded(elf, chunk);
        else
            inspect_unloaded(elf, chunk);
    }
}

/* .init_array.101 runs before .init_array.1000, and both before plain .init_array. */
static Text priority_key(Linker *linker, Text suffix) {
    if (suffix.length == 0)
        return TEXT("last");
    Arena *arena = &linker->job->arena;
    return text_format(arena, "%020lu", strtoul(text_copy(arena, suffix).data + 1, NULL, 10));
}

Destination elf_place(Linker *linker, const Chunk *chunk) {
    const Section *section = chunk->section;
    Text name = section->name;
    if (is_stripped(elf_link(linker), section))
        return (Destination){0};
    if (section->flags & SECTION_TLS)
        return (Destination){.section =
                                 section->type == SECTION_NOBITS ? TEXT(".tbss") : TEXT(".tdata")};
    const Text *family = FIND_FAMILY(families, name);
    if (family && text_ends_with(*family, TEXT("_array")))
        return (Destination){*family, priority_key(linker, text_from(name, family->length))};
    if (family)
        return (Destination){.section = *family};
    if (FIND_FAMILY(dropped, name) && chunk->input != linker->own_input)
        return (Destination){0};
    return (Destination){.section = name};
}

void elf_make_relocated_data_writable(ElfLink *elf) {
    for (size_t i = 0; i < COUNT_OF(relocated_data); i++) {
        OutputSection *output = find_output_section(elf->linker, relocated_data[i]);
        if (output)
            output->section.flags |= SECTION_WRITE;
    }
}

static Rank writable_rank(const ElfLink *elf, const Section *section) {
    if (section->type == SECTION_NOBITS)
        return RANK_BSS;
    bool is_relro = FIND_FAMILY(relocated_data, section->name) &&
                    !(elf->options->lazy_binding && text_equal(section->name, TEXT(".got.plt")));
    return is_relro ? RANK_RELRO : RANK_DATA;
}

/* What the loader reads first comes first, unless the user wants .text at the front. */
static Rank read_only_rank(const ElfLink *elf, const OutputSection *output) {
    bool is_for_loader = output->section.type == SECTION_NOTE;
    for (TableId table = 0; table <= TABLE_PLT_RELOCATIONS; table++)
        is_for_loader |= elf->tables[table]->output == output;
    return is_for_loader && !elf->options->is_flat && !elf_section_start(elf, TEXT(".text"))
               ? RANK_LOADER_DATA
               : RANK_READ_ONLY;
}

uint32_t elf_rank(const Linker *linker, const OutputSection *output) {
    const Section *section = &output->section;
    bool is_writable = section->flags & SECTION_WRITE;
    if (!(section->flags & SECTION_ALLOC))
        return RANK_UNLOADED;
    if (section->flags & SECTION_TLS)
        return section->type == SECTION_NOBITS ? RANK_TLS_BSS : RANK_TLS_DATA;
    if (section->flags & SECTION_EXECUTE)
        return text_equal(section->name, TEXT(".text")) ? RANK_TEXT
               : is_writable                            ? RANK_WRITABLE_CODE
                                                        : RANK_CODE;
    if (is_writable || section->type == SECTION_NOBITS)
        return writable_rank(elf_link(linker), section);
    return read_only_rank(elf_link(linker), output);
}
