/* An object can add to the linker's command line: its .drectve section holds options such as
 * `/EXPORT:area` or `-aligncomm:"table",5`. A source's `export` lines come to the same. */
#include "base/diagnostic.h"
#include "link/load.h"
#include "link/pe/pe_link.h"
#include "link/resolve.h"
#include "link/search.h"

typedef void Obey(PeLink *pe, Text value, const char *path);

/* Takes what comes before the first `separator` that is not in quotes, and the separator. */
static Text take_until(Text *rest, char separator) {
    Text taken = {rest->data, 0};
    for (bool is_quoted = false; taken.length < rest->length; taken.length++) {
        char c = rest->data[taken.length];
        if (!is_quoted && ((uint8_t)c < ' ' ? ' ' : c) == separator)
            break;
        is_quoted ^= c == '"';
    }
    *rest = text_from(*rest, MIN(taken.length + 1, rest->length));
    return taken;
}

static Text unquoted(Text text) {
    bool is_quoted = text.length >= 2 && text.data[0] == '"' && text_ends_with(text, TEXT("\""));
    return is_quoted ? (Text){text.data + 1, text.length - 2} : text;
}

/* Microsoft's tools and NASM give the symbol, and MinGW the name in C. Either way a cdecl function
 * is exported without its underscore. */
static void export(PeLink *pe, Text value, const char *path) {
    DefEntry entry = coff_read_export_directive(pe->job, value, path);
    Text name = entry.name;
    if (!pe->wide && find_symbol(pe->linker, name) && !memchr(name.data, '@', name.length))
        entry.public_name = coff_without_prefix(name);
    VECTOR_PUSH(pe->job, &pe->exports, (ExportRequest){entry, path});
}

static void include(PeLink *pe, Text value, const char *path) {
    (void)path;
    require_symbol(pe->linker, unquoted(value))->is_root = true;
}

static void alternate_name(PeLink *pe, Text value, const char *path) {
    (void)path;
    Text name = unquoted(take_until(&value, '='));
    VECTOR_PUSH(pe->job, &pe->fallbacks, (Fallback){name, unquoted(value)});
}

/* Compilers name their C library whether or not it is used. If one that is needed is missing, its
 * symbols are reported. */
static void default_library(PeLink *pe, Text value, const char *path) {
    (void)path;
    Text name = unquoted(value);
    Text file = text_format(&pe->job->arena, "%.*s%s", TEXT_ARGS(name),
                            memchr(name.data, '.', name.length) ? "" : ".lib");
    const char *found = find_in_folders(pe->linker, file.data);
    if (found && !read_input(pe->linker, found)->library)
        load_path(pe->linker, found, (AsmInputMode){0});
}

/* The value is a name, a comma and the alignment's logarithm. */
static void align_common(PeLink *pe, Text value, const char *path) {
    LinkSymbol *common = find_symbol(pe->linker, unquoted(take_until(&value, ',')));
    unsigned log = 0;
    for (size_t i = 0; i < value.length && log < 64; i++)
        log = log * 10 + (uint8_t)(value.data[i] - '0');
    if (log > floor_log2(COFF_MAX_ALIGNMENT))
        report_fatal(pe->job, path, "COFF cannot align a common symbol to more than 8192 bytes");
    if (!common || common->state != STATE_COMMON)
        return;
    Symbol *aligned = arena_copy(&pe->job->arena, common->symbol, sizeof(Symbol));
    aligned->value = MAX(aligned->value, 1U << log);
    common->symbol = aligned;
}

/* Those with no function are hints and checks that leave a program's behaviour alone. */
static const struct {
    const char *name;
    Obey *obey;
} directives[] = {
    {"export", export},
    {"include", include},
    {"alternatename", alternate_name},
    {"defaultlib", default_library},
    {"aligncomm", align_common},
    {"failifmismatch", NULL},
    {"exclude-symbols", NULL},
    {"editandcontinue", NULL},
    {"guardsym", NULL},
    {"throwingnew", NULL},
};

static void obey(PeLink *pe, Text option, const char *path) {
    Text value = text_from(option, 1), name = take_until(&value, ':');
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (!text_equal_ignoring_case(name, text_of(directives[i].name)))
            continue;
        if (directives[i].obey)
            directives[i].obey(pe, value, path);
        return;
    }
    report(pe->job, ASM_ERROR, path, "the linker directive '%.*s' is not supported",
           TEXT_ARGS(option));
}

static void obey_object(PeLink *pe, const Object *object) {
    FOR_EACH (const Text, name, &object->exports)
        export(pe, *name, object->path);
    VECTOR_APPEND(pe->job, &pe->fallbacks, object->fallbacks.items, object->fallbacks.count);
    FOR_EACH (const Section, section, &object->sections) {
        if (!section->bytes || !text_equal(section->name, TEXT(".drectve")))
            continue;
        for (Text rest = {(const char *)section->bytes, section->size}; rest.length > 0;) {
            Text option = take_until(&rest, ' ');
            if (option.length > 0)
                obey(pe, option, object->path);
        }
    }
}

void pe_settle(PeLink *pe) {
    Linker *linker = pe->linker;
    do {
        while (pe->inputs_obeyed < linker->inputs.count)
            obey_object(pe, linker->inputs.items[pe->inputs_obeyed++]->object);
        search_all_libraries(linker);
    } while (pe->inputs_obeyed < linker->inputs.count);
}

static bool fall_back(PeLink *pe, Fallback fallback) {
    if (!pe_find_undefined(pe, fallback.name))
        return false;
    const LinkSymbol *other = require_symbol(pe->linker, fallback.other);
    pe_settle(pe);
    LinkSymbol *symbol = pe_find_undefined(pe, fallback.name);
    if (!symbol || !is_defined(other) || other->state == STATE_COMMON)
        return false;
    define_symbol(pe->linker, symbol, other->chunk, other->address);
    return true;
}

/* One may lead to another. */
void pe_apply_fallbacks(PeLink *pe) {
    pe_settle(pe);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < pe->fallbacks.count; i++)
            has_changed |= fall_back(pe, pe->fallbacks.items[i]);
    }
}
