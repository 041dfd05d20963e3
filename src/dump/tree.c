/* What is in a binary, at a glance: its sections with their symbols, its imports and its exports.
 */
#include "dump/views.h"

#include <inttypes.h>

enum { SHORT_LIST = 8, NAME_COLUMN = 24 };

typedef struct Tree {
    Printer *printer;
    const Binary *binary;
    size_t longest_list;
    size_t branches_left;
} Tree;

static void start_branch(Tree *tree, Text name) {
    print_text(tree->printer, COLOUR_FAINT, text_of(--tree->branches_left ? "├─ " : "└─ "));
    print_text(tree->printer, COLOUR_HEADING, name);
}

/* Returns false, after saying how many are left, if the list has grown too long. */
static bool start_leaf(const Tree *tree, size_t number, size_t count) {
    bool is_cut = number == tree->longest_list && number + 1 < count;
    print_format(tree->printer, COLOUR_FAINT, "%s%s", tree->branches_left ? "│  " : "   ",
                 is_cut || number + 1 == count ? "└─ " : "├─ ");
    if (is_cut) {
        print_format(tree->printer, COLOUR_FAINT, "%zu more", count - number);
        print_line_end(tree->printer);
    }
    return !is_cut;
}

static void pad(const Tree *tree, Text name, size_t column) {
    print_format(tree->printer, COLOUR_NONE, "%*s", (int)(column - MIN(name.length, column) + 1),
                 "");
}

static void print_symbol(const Tree *tree, const Symbol *symbol, uint64_t address) {
    static const char *const bindings[] = {"local", "global", "weak", "unique"};
    static const char *const visibilities[] = {"", " internal", " hidden", " protected"};
    static const char *const types[] = {[SYMBOL_PLAIN] = "",
                                        [SYMBOL_DATA] = " data",
                                        [SYMBOL_TLS] = " thread-local",
                                        [SYMBOL_FUNCTION] = " function",
                                        [SYMBOL_INDIRECT] = " indirect function"};
    print_format(tree->printer, COLOUR_FAINT, "%04" PRIx64 " ", address);
    print_text(tree->printer, COLOUR_NAME, symbol->name);
    pad(tree, symbol->name, NAME_COLUMN);
    print_format(tree->printer, COLOUR_NONE, "%s%s%s", bindings[symbol->binding],
                 visibilities[symbol->visibility], types[symbol->type]);
    if (symbol->size > 0)
        print_format(tree->printer, COLOUR_NONE, ", %" PRIu64 " byte%s", symbol->size,
                     plural(symbol->size));
    print_line_end(tree->printer);
}

static bool is_listed(const Tree *tree, const Landmark *landmark) {
    return landmark->symbol && (tree->longest_list > SHORT_LIST || !is_inner(landmark));
}

static void print_symbols_in(const Tree *tree, SectionId id) {
    const Landmark *first = landmark_from(tree->binary, (Spot){id, 0});
    const Landmark *end = landmark_from(tree->binary, (Spot){id + 1, 0});
    size_t count = 0, number = 0;
    for (const Landmark *landmark = first; landmark < end; landmark++)
        count += is_listed(tree, landmark);
    for (const Landmark *landmark = first; landmark < end; landmark++) {
        if (!is_listed(tree, landmark))
            continue;
        if (!start_leaf(tree, number++, count))
            return;
        print_symbol(tree, landmark->symbol, tree->binary->addresses[id] + landmark->spot.offset);
    }
}

static const char *describe_section(const Section *section) {
    if (!(section->flags & SECTION_ALLOC))
        return "not loaded";
    if (section->flags & SECTION_EXECUTE)
        return section->flags & SECTION_WRITE ? "writable code" : "code";
    if (section->flags & SECTION_TLS)
        return "thread-local data";
    return section->type == SECTION_NOBITS  ? "zeros"
           : section->flags & SECTION_WRITE ? "data"
                                            : "read-only data";
}

static void print_section(Tree *tree, SectionId id) {
    const Section *section = binary_section(tree->binary, id);
    Printer *printer = tree->printer;
    start_branch(tree, section->name);
    pad(tree, section->name, NAME_COLUMN);
    print_format(printer, COLOUR_NONE, "%s, %" PRIu64 " byte%s", describe_section(section),
                 section->size, plural(section->size));
    if (tree->binary->kind == BINARY_OBJECT)
        print_format(printer, COLOUR_NONE, ", align %" PRIu64, section->alignment);
    else if (section->flags & SECTION_ALLOC)
        print_format(printer, COLOUR_NONE, " at 0x%" PRIx64, tree->binary->addresses[id]);
    if (section->relocations.count > 0)
        print_format(printer, COLOUR_NONE, ", %zu relocation%s", section->relocations.count,
                     plural(section->relocations.count));
    if (section->comdat)
        print_text(printer, COLOUR_NONE, TEXT(", COMDAT"));
    print_line_end(printer);
    print_symbols_in(tree, id);
}

static void print_remark(const Tree *tree, const Item *item) {
    if (item->remark.length > 0) {
        pad(tree, item->name, NAME_COLUMN);
        print_text(tree->printer, COLOUR_NONE, item->remark);
    }
    print_line_end(tree->printer);
}

static void print_items(Tree *tree, Text heading, const Items *items) {
    if (items->count == 0)
        return;
    start_branch(tree, heading);
    print_line_end(tree->printer);
    for (size_t i = 0; i < items->count && start_leaf(tree, i, items->count); i++) {
        print_text(tree->printer, COLOUR_NAME, items->items[i].name);
        print_remark(tree, &items->items[i]);
    }
}

/* The symbols that are in no section. A short tree leaves out the local ones. */
static Items gather_loose(const Binary *binary, SectionId kind, bool is_short) {
    Items items = {0};
    FOR_EACH (const Symbol, symbol, &binary->object.symbols) {
        if (symbol->section != kind || !is_label(symbol) ||
            (is_short && symbol->binding == BINDING_LOCAL))
            continue;
        Arena *arena = &binary->job->arena;
        Text remark = kind == SECTION_COMMON ? text_format(arena, "%" PRIu64 " byte%s",
                                                           symbol->size, plural(symbol->size))
                                             : text_format(arena, "0x%" PRIx64, symbol->value);
        VECTOR_PUSH(binary->job, &items, (Item){symbol->name, remark});
    }
    return items;
}

void print_tree(Printer *printer, const Binary *binary, bool is_short) {
    Items common = gather_loose(binary, SECTION_COMMON, is_short);
    Items constants = gather_loose(binary, SECTION_ABSOLUTE, is_short);
    const struct {
        const char *heading;
        const Items *items;
    } lists[] = {{"common", &common},
                 {"constants", &constants},
                 {"imports", &binary->imports},
                 {"exports", &binary->exports}};
    Tree tree = {printer, binary, is_short ? SHORT_LIST : SIZE_MAX,
                 binary->facts.count + binary->object.sections.count};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        tree.branches_left += lists[i].items->count > 0;

    FOR_EACH (const Item, fact, &binary->facts) {
        start_branch(&tree, fact->name);
        print_remark(&tree, fact);
    }
    for (SectionId id = 0; id < binary->object.sections.count; id++)
        print_section(&tree, id);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        print_items(&tree, text_of(lists[i].heading), lists[i].items);
}
