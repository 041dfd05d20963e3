/* Where a program starts. Windows passes a program no arguments, so `main` and `WinMain` are called
 * by start-up code that fetches them. */
#include "base/diagnostic.h"
#include "link/link_errors.h"
#include "link/pe/pe_link.h"
#include "link/pe/routines.h"

/* A name that makes a function the place where a program starts. */
typedef struct ProgramStart {
    const char *name;
    bool only_in_assembly; /* in C it may be any function's name */
    AsmSubsystem subsystem;
    /* If it needs start-up code: the routine that calls it, and the name for the entry point. */
    const SuppliedCode *caller;
    const char *entry_name;
} ProgramStart;

/* In order of preference. The first two are a C runtime's own, if the link has one. */
static const ProgramStart program_starts[] = {
    {.name = "mainCRTStartup", .subsystem = ASM_SUBSYSTEM_CONSOLE},
    {.name = "WinMainCRTStartup", .subsystem = ASM_SUBSYSTEM_WINDOWS},
    {.name = "_start", .only_in_assembly = true},
    {.name = "start", .only_in_assembly = true},
    {.name = "efi_main", .subsystem = ASM_SUBSYSTEM_EFI_APPLICATION},
    {.name = "main", .caller = &supplied_pe_call_main, .entry_name = "mainCRTStartup"},
    {.name = "WinMain",
     .subsystem = ASM_SUBSYSTEM_WINDOWS,
     .caller = &supplied_pe_call_win_main,
     .entry_name = "WinMainCRTStartup"},
    {.name = "_start"},
    {.name = "start"},
};

static const char *const dll_starts[] = {"_DllMainCRTStartup", "DllMainCRTStartup", "DllMain"};

/* Firmware passes its own arguments, and has no C library to fetch others from. */
static void start_at(PeLink *pe, const ProgramStart *start, LinkSymbol *function) {
    Linker *linker = pe->linker;
    check_entry_point(linker, function);
    linker->entry = function;
    if (pe->subsystem == ASM_SUBSYSTEM_DEFAULT)
        pe->subsystem = start->subsystem;
    if (!start->caller || pe_is_efi(pe))
        return;
    const LinkSymbol *caller =
        pe_add_routine(linker, start->caller, TEXT("__asm_call_main"), function);
    bool is_gui = pe->subsystem == ASM_SUBSYSTEM_WINDOWS;
    const SuppliedCode *entry = is_gui ? &supplied_pe_start_gui : &supplied_pe_start_console;
    Text entry_name = pe_symbol_name(pe, text_of(start->entry_name));
    linker->entry = pe_add_routine(linker, entry, entry_name, caller);
}

/* Returns false if the link defines none of the names. */
static bool start_at_known_name(PeLink *pe) {
    for (size_t i = 0; i < COUNT_OF(program_starts); i++) {
        const ProgramStart *start = &program_starts[i];
        LinkSymbol *function = pe_find_definition(pe, text_of(start->name));
        if (!function ||
            (start->only_in_assembly && declared_type(function->symbol) == SYMBOL_FUNCTION))
            continue;
        start_at(pe, start, function);
        return true;
    }
    return false;
}

static void report_no_entry(PeLink *pe) {
    static const char *const usual[] = {"main", "WinMain", "start", "_start"};
    Text main_name = pe_symbol_name(pe, TEXT("main"));
    report(pe->job, ASM_ERROR, NULL,
           "there is no entry point: define '%.*s', 'WinMain' or 'start', or name one with -e",
           TEXT_ARGS(main_name));
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (explain_missing_name(pe->linker, pe_symbol_name(pe, text_of(usual[i]))))
            return;
}

/* Libraries are searched for `main` only if the objects have no place to start. */
static void choose_program_entry(PeLink *pe) {
    if (start_at_known_name(pe))
        return;
    const LinkSymbol *from_library = pe_seek_definition(pe, TEXT("main"));
    if (from_library)
        start_at_known_name(pe);
    else
        report_no_entry(pe);
}

/* A DLL need not have an entry point. */
static void choose_dll_entry(PeLink *pe) {
    for (size_t i = 0; i < COUNT_OF(dll_starts); i++) {
        LinkSymbol *function = pe_find_definition(pe, text_of(dll_starts[i]));
        if (function) {
            pe->linker->entry = function;
            check_entry_point(pe->linker, function);
            return;
        }
    }
}

/* -e may give the name as C has it, without its decoration. */
static void settle_named_entry(PeLink *pe) {
    Linker *linker = pe->linker;
    if (!is_defined(linker->entry)) {
        LinkSymbol *decorated = pe_seek_definition(pe, linker->entry->symbol->name);
        if (decorated)
            linker->entry = decorated;
    }
    check_entry_point(linker, linker->entry);
}

void pe_choose_entry(PeLink *pe) {
    if (pe->linker->entry)
        settle_named_entry(pe);
    else if (pe->is_dll)
        choose_dll_entry(pe);
    else
        choose_program_entry(pe);
    if (pe->subsystem == ASM_SUBSYSTEM_DEFAULT)
        pe->subsystem = ASM_SUBSYSTEM_CONSOLE;
}
