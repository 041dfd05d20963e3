/* Where a program starts, and the little of a C runtime that it may need. Windows passes a program
 * no arguments, so `main` and `WinMain` are called by start-up code that fetches them. */
#include "base/diagnostic.h"
#include "link/explain.h"
#include "link/layout.h"
#include "link/pe/pe_link.h"
#include "link/resolve.h"
#include "link/synthetic.h"

/* In each routine, the first reference is to the user's function. */

/* __getmainargs(&argc, &argv, &envp, 0, &zero); exit(main(argc, argv, envp)) */
static const Routine main_64 = {
    "mainCRTStartup",
    TEXT_INIT("\x48\x83\xec\x58"     /* sub rsp, 88 */
              "\x48\x8d\x4c\x24\x30" /* lea rcx, [rsp + 48] */
              "\x48\x8d\x54\x24\x38" /* lea rdx, [rsp + 56] */
              "\x4c\x8d\x44\x24\x40" /* lea r8, [rsp + 64] */
              "\x45\x31\xc9"         /* xor r9d, r9d */
              "\x48\x8d\x44\x24\x48" /* lea rax, [rsp + 72] */
              "\x4c\x89\x08"         /* mov [rax], r9 */
              "\x48\x89\x44\x24\x20" /* mov [rsp + 32], rax */
              "\xff\x15\0\0\0\0"     /* call [rel __imp___getmainargs] */
              "\x8b\x4c\x24\x30"     /* mov ecx, [rsp + 48] */
              "\x48\x8b\x54\x24\x38" /* mov rdx, [rsp + 56] */
              "\x4c\x8b\x44\x24\x40" /* mov r8, [rsp + 64] */
              "\xe8\0\0\0\0"         /* call main */
              "\x89\xc1"             /* mov ecx, eax */
              "\xff\x15\0\0\0\0"     /* call [rel __imp_exit] */
              "\xcc"),               /* int3 */
    {{NULL, 56, RELOCATE_RELATIVE, -4},
     {"__imp___getmainargs", 37, RELOCATE_RELATIVE, -4},
     {"__imp_exit", 64, RELOCATE_RELATIVE, -4}},
};

static const Routine main_32 = {
    "_mainCRTStartup",
    TEXT_INIT("\x83\xec\x0c\x89\xe0" /* sub esp, 12 | mov eax, esp */
              "\x6a\0\x54\x6a\0"     /* push 0 | push esp | push 0 */
              "\x8d\x48\x08\x51"     /* lea ecx, [eax + 8] | push ecx */
              "\x8d\x48\x04\x51\x50" /* lea ecx, [eax + 4] | push ecx | push eax */
              "\xff\x15\0\0\0\0"     /* call [__imp____getmainargs] */
              "\x83\xc4\x18"         /* add esp, 24, which leaves the three as arguments */
              "\xe8\0\0\0\0\x50"     /* call _main | push eax */
              "\xff\x15\0\0\0\0"     /* call [__imp__exit] */
              "\xcc"),               /* int3 */
    {{NULL, 29, RELOCATE_RELATIVE, -4},
     {"__imp____getmainargs", 21, RELOCATE_ABSOLUTE, 0},
     {"__imp__exit", 36, RELOCATE_ABSOLUTE, 0}},
};

/* Moves eax or rax, by way of `increment`, past the program's name and the blanks after it. */
#define SKIP_PROGRAM_NAME(increment)                                                               \
    "\x31\xd2"                 /* xor edx, edx */                                                  \
    "\x8a\x08\x84\xc9\x74\x21" /* .name: mov cl, [rax] | test cl, cl | jz .done */                 \
        increment              /* three bytes */                                                   \
    "\x80\xf9\x22\x75\x02"     /* cmp cl, '"' | jne .other */                                      \
    "\xf7\xd2"                 /* not edx, which says whether we are in quotes */                  \
    "\x80\xf9\x20\x77\xeb"     /* .other: cmp cl, ' ' | ja .name */                                \
    "\x85\xd2\x75\xe7"         /* test edx, edx | jnz .name */                                     \
    "\x8a\x08\xff\xc9"         /* .blank: mov cl, [rax] | dec ecx */                               \
    "\x80\xf9\x20\x73\x05"     /* cmp cl, ' ' | jae .done */                                       \
        increment "\xeb\xf2"   /* jmp .blank | .done: */

/* exit(WinMain(the image's base, NULL, the command line's tail, SW_SHOWDEFAULT)) */
static const Routine win_main_64 = {
    "WinMainCRTStartup",
    TEXT_INIT("\x48\x83\xec\x58"                /* sub rsp, 88 */
              "\xff\x15\0\0\0\0"                /* call [rel __imp_GetCommandLineA] */
              SKIP_PROGRAM_NAME("\x48\xff\xc0") /* inc rax */
              "\x48\x8d\x0d\0\0\0\0"            /* lea rcx, [rel __ImageBase] */
              "\x31\xd2\x49\x89\xc0"            /* xor edx, edx | mov r8, rax */
              "\x41\xb9\x0a\0\0\0"              /* mov r9d, 10 */
              "\xe8\0\0\0\0"                    /* call WinMain */
              "\x89\xc1"                        /* mov ecx, eax */
              "\xff\x15\0\0\0\0"                /* call [rel __imp_exit] */
              "\xcc"),                          /* int3 */
    {{NULL, 70, RELOCATE_RELATIVE, -4},
     {"__imp_GetCommandLineA", 6, RELOCATE_RELATIVE, -4},
     {"__ImageBase", 54, RELOCATE_RELATIVE, -4},
     {"__imp_exit", 78, RELOCATE_RELATIVE, -4}},
};

static const Routine win_main_32 = {
    "_WinMainCRTStartup",
    TEXT_INIT("\xff\x15\0\0\0\0"                /* call [__imp__GetCommandLineA@0] */
              SKIP_PROGRAM_NAME("\x83\xc0\x01") /* add eax, 1 */
              "\x6a\x0a\x50\x6a\0"              /* push 10 | push eax | push 0 */
              "\x68\0\0\0\0"                    /* push ___ImageBase */
              "\xe8\0\0\0\0\x50"                /* call _WinMain@16 | push eax */
              "\xff\x15\0\0\0\0"                /* call [__imp__exit] */
              "\xcc"),                          /* int3 */
    {{NULL, 58, RELOCATE_RELATIVE, -4},
     {"__imp__GetCommandLineA@0", 2, RELOCATE_ABSOLUTE, 0},
     {"___ImageBase", 53, RELOCATE_ABSOLUTE, 0},
     {"__imp__exit", 65, RELOCATE_ABSOLUTE, 0}},
};

/* 64-bit Windows unwinds a function by its table, which for both of ours says `sub rsp, 88`. */
static void describe_frame(PeLink *pe, Object *object) {
    static const uint8_t unwind[] = {1, 4, 1, 0, 4, 0xa2, 0, 0}, function[12];
    Linker *linker = pe->linker;
    SectionId code = 0;
    SectionId xdata =
        synthetic_section(linker, object, TEXT(".xdata"), 0, 4, (Span){unwind, sizeof unwind});
    SectionId pdata =
        synthetic_section(linker, object, TEXT(".pdata"), 0, 4, (Span){function, sizeof function});
    pe_point_at(pe, object, pdata, 0, code, 0);
    pe_point_at(pe, object, pdata, 4, code, object->sections.items[code].size);
    pe_point_at(pe, object, pdata, 8, xdata, 0);
}

typedef struct Start {
    const char *name;
    bool only_in_assembly; /* in C it may be any function's name */
    AsmSubsystem subsystem;
    const Routine *callers[2]; /* in 32- and 64-bit code */
} Start;

/* In order of preference. The first two are a C runtime's own, if the link has one. */
static const Start program_starts[] = {
    {"mainCRTStartup", .subsystem = ASM_SUBSYSTEM_CONSOLE},
    {"WinMainCRTStartup", .subsystem = ASM_SUBSYSTEM_WINDOWS},
    {"_start", .only_in_assembly = true},
    {"start", .only_in_assembly = true},
    {"efi_main", .subsystem = ASM_SUBSYSTEM_EFI_APPLICATION},
    {"main", .callers = {&main_32, &main_64}},
    {"WinMain", .subsystem = ASM_SUBSYSTEM_WINDOWS, .callers = {&win_main_32, &win_main_64}},
    {.name = "_start"},
    {.name = "start"},
};

static const char *const dll_starts[] = {"_DllMainCRTStartup", "DllMainCRTStartup", "DllMain"};

/* Firmware passes its own arguments, and has no C library to fetch others from. */
static void start_at(PeLink *pe, const Start *start, LinkSymbol *function) {
    Linker *linker = pe->linker;
    check_entry_point(linker, function);
    linker->entry = function;
    if (pe->subsystem == ASM_SUBSYSTEM_DEFAULT)
        pe->subsystem = start->subsystem;
    if (!start->callers[pe->wide] || pe_is_efi(pe))
        return;
    Routine caller = *start->callers[pe->wide];
    caller.references[0].name = text_copy(&pe->job->arena, function->symbol->name).data;
    Object *object = synthetic_routine(linker, "the start-up code", &caller);
    if (pe->wide)
        describe_frame(pe, object);
    linker->entry = add_object(linker, object, NULL)->symbols[0];
}

static bool start_program(PeLink *pe) {
    for (const Start *start = program_starts; start < program_starts + COUNT_OF(program_starts);
         start++) {
        LinkSymbol *function = pe_find_definition(pe, text_of(start->name));
        if (function && !(start->only_in_assembly && function->symbol->type == SYMBOL_FUNCTION)) {
            start_at(pe, start, function);
            return true;
        }
    }
    return false;
}

static void report_no_entry(PeLink *pe) {
    static const char *const usual[] = {"main", "WinMain", "start", "_start"};
    report(pe->job, ASM_ERROR, NULL,
           "there is no entry point: define '%s', 'WinMain' or 'start', or name one with -e",
           pe->wide ? "main" : "_main");
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (explain_missing_name(pe->linker, pe_symbol_name(pe, text_of(usual[i]))))
            return;
}

void pe_choose_entry(PeLink *pe) {
    Linker *linker = pe->linker;
    if (linker->entry) {
        Text name = linker->entry->symbol->name;
        LinkSymbol *decorated = is_defined(linker->entry) ? NULL : pe_seek_definition(pe, name);
        linker->entry = decorated ? decorated : linker->entry;
        check_entry_point(linker, linker->entry);
    } else if (pe->is_dll) {
        for (size_t i = 0; i < COUNT_OF(dll_starts) && !linker->entry; i++)
            linker->entry = pe_find_definition(pe, text_of(dll_starts[i]));
        if (linker->entry)
            check_entry_point(linker, linker->entry);
    } else if (!start_program(pe) && !(pe_seek_definition(pe, TEXT("main")) && start_program(pe))) {
        report_no_entry(pe);
    }
    if (pe->subsystem == ASM_SUBSYSTEM_DEFAULT)
        pe->subsystem = ASM_SUBSYSTEM_CONSOLE;
}

/* The stack grows only a page at a time, so a function that wants rax bytes touches each first. */
#define PROBE_STACK                                                                                \
    TEXT_INIT("\x51\x50"               /* push rcx | push rax */                                   \
              "\x48\x8d\x4c\x24\x18"   /* lea rcx, [rsp + 24] */                                   \
              "\x48\x81\xe9\0\x10\0\0" /* .page: sub rcx, 4096 */                                  \
              "\x85\x09"               /* test [rcx], ecx */                                       \
              "\x48\x2d\0\x10\0\0"     /* sub rax, 4096 */                                         \
              "\x77\xef"               /* ja .page */                                              \
              "\x58\x59\xc3")          /* pop rax | pop rcx | ret */

/* What compilers call unasked. MinGW's `main` calls __main to run constructors. */
static const struct {
    bool wide;
    Routine routine;
} helpers[] = {
    {true, {"__main", .code = TEXT_INIT("\xc3")}},
    {false, {"___main", .code = TEXT_INIT("\xc3")}},
    {true, {"___chkstk_ms", .code = PROBE_STACK}},
    {true, {"__chkstk", .code = PROBE_STACK}},
};

/* All but the first two are there only to be defined, or mark both ends of an empty list. */
static const char *const names_of_base[] = {"__ImageBase", "__image_base__", "_fltused",
                                            "__RUNTIME_PSEUDO_RELOC_LIST__",
                                            "__RUNTIME_PSEUDO_RELOC_LIST_END__"};

static void define_at_base(PeLink *pe, Text name) {
    LinkSymbol *symbol = pe_find_undefined(pe, name);
    if (symbol)
        define_symbol(pe->linker, symbol, pe->image_start, 0);
}

/* MinGW's runtime expects a list of functions between a -1 and a 0. pe_place keeps that order.
 * libgcc has an empty list of the same name, which this replaces. */
static void define_list(PeLink *pe, Text name, const char *section) {
    static const uint8_t ends[2][8] = {{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}, {0}};
    Linker *linker = pe->linker;
    LinkSymbol *list = find_symbol(linker, pe_symbol_name(pe, name));
    for (size_t i = 0; list && i < COUNT_OF(ends); i++) {
        Section end = {text_format(&pe->job->arena, "%s%s", section, i == 0 ? "$" : ".~"),
                       SECTION_PROGBITS,
                       SECTION_ALLOC,
                       .alignment = linker->word_size,
                       .size = linker->word_size,
                       .bytes = ends[i]};
        VECTOR_PUSH(pe->job, &linker->own_chunks, new_chunk(linker, end));
        if (i == 0)
            define_symbol(linker, list, VECTOR_LAST(&linker->own_chunks), 0);
    }
}

void pe_add_runtime(PeLink *pe) {
    Linker *linker = pe->linker;
    for (size_t i = 0; i < COUNT_OF(helpers); i++) {
        const Routine *routine = &helpers[i].routine;
        if (helpers[i].wide == pe->wide && pe_find_undefined(pe, text_of(routine->name)))
            add_object(linker, synthetic_routine(linker, "the start-up code", routine), NULL);
    }
    pe->image_start = new_chunk(linker, (Section){.name = TEXT("the headers")});
    pe->image_start->output = ARENA_NEW(&pe->job->arena, OutputSection);
    for (size_t i = 0; i < COUNT_OF(names_of_base); i++) {
        define_at_base(pe, text_of(names_of_base[i]));
        define_at_base(pe, pe_symbol_name(pe, text_of(names_of_base[i])));
    }
    define_list(pe, TEXT("__CTOR_LIST__"), ".ctors");
    define_list(pe, TEXT("__DTOR_LIST__"), ".dtors");
}

/* A runtime that calls the functions in a section knows it by a symbol. */
void pe_check_constructors(PeLink *pe) {
    static const struct {
        Text section, symbol;
    } lists[] = {{TEXT_INIT(".ctors"), TEXT_INIT("__CTOR_LIST__")},
                 {TEXT_INIT(".dtors"), TEXT_INIT("__DTOR_LIST__")},
                 {TEXT_INIT(".CRT$X"), TEXT_INIT("__xc_a")}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (pe_find_definition(pe, lists[i].symbol))
            continue;
        FOR_EACH_CHUNK (pe->linker, chunk) {
            Text name = chunk->section->name;
            if (chunk->output && text_starts_with(name, lists[i].section) &&
                !text_starts_with(name, TEXT(".CRT$XL"))) /* which the loader calls */
                report(pe->job, ASM_ERROR, chunk->input->object->path,
                       "nothing would call the constructors or destructors in %.*s: link the "
                       "compiler's own start-up code and libraries",
                       TEXT_ARGS(name));
        }
    }
}
