/* `asm link`: sources, objects and libraries in any order, with the C library added if it is
 * wanted. */
#include "base/host/path.h"
#include "cli/link_command.h"
#include "cli/verbs.h"
#include "object/target.h"

static const char help[] =
    "Usage: asm link hello.asm -o hello            a program with main or _start\n"
    "       asm link main.o util.asm -lm -o app    objects, sources and libraries, in any order\n"
    "       asm link -shared lib.asm -o libx.so    a shared library\n"
    "       asm link hello.asm -o hello.exe        a Windows program; .dll and .efi likewise\n"
    "       asm run hello.asm [-- ARGS]            link in memory and run; see asm help run\n"
    "\n"
    "  -o FILE            the output; a.out or a.exe by default\n"
    "  -l NAME, -L DIR    use libNAME; look for libraries in DIR too\n"
    "  -f FORMAT          how to assemble sources: elf64, elf32, win64 or win32\n"
    "  -I -D -U -P -g     as for assembling\n"
    "  -static -pie -static-pie -shared    the kind of output\n"
    "  -soname NAME, -rpath DIR, --version-script FILE\n"
    "  -e SYMBOL          start there rather than at _start\n"
    "  -s, -S             leave out all symbols; only debug information\n"
    "  -Map FILE          write where everything went\n"
    "  --gc-sections      leave out the sections that nothing uses\n"
    "  -Ttext ADDRESS     put the code there; --oformat binary writes no headers\n"
    "  --subsystem NAME   for Windows: console, windows or efi_application\n"
    "\n"
    "Most of GNU ld's other options work too.\n";

static bool is_windows_object(const AsmInput *input) {
    if (input->kind != ASM_INPUT_FILE)
        return false;
    const Target *target = target_of_extension(text_of(path_extension(input->name)));
    return target && target->system == SYSTEM_WINDOWS;
}

static bool is_for_windows(const AsmLink *link) {
    for (size_t i = 0; i < link->input_count; i++)
        if (is_windows_object(&link->inputs[i]))
            return true;
    return target_of(link->source.format)->system == SYSTEM_WINDOWS;
}

static const char *default_image_path(const AsmLink *link) {
    if (!is_for_windows(link))
        return "a.out";
    return link->kind == ASM_IMAGE_SHARED ? "a.dll" : "a.exe";
}

/* The name of a Windows output says what it is, where the options do not. */
static void apply_output_name(AsmLink *link) {
    Text extension = text_of(path_extension(link->output.path));
    bool is_exe = text_equal_ignoring_case(extension, TEXT(".exe"));
    bool is_dll = text_equal_ignoring_case(extension, TEXT(".dll"));
    bool is_efi = text_equal_ignoring_case(extension, TEXT(".efi"));
    if (!link->source.format_name && (is_exe || is_dll || is_efi))
        link->source.format = ASM_FORMAT_WIN64;
    if (is_dll)
        link->kind = ASM_IMAGE_SHARED;
    if (is_efi && link->pe.subsystem == ASM_SUBSYSTEM_DEFAULT)
        link->pe.subsystem = ASM_SUBSYSTEM_EFI_APPLICATION;
}

int link_main(Job *job, Words words) {
    LinkCommand command = {0};
    parse_link_command(job, &command, (OptionTable){0}, words);
    if (command.wants_help)
        return print_information(help);
    if (!command.link.output.path)
        command.link.output.path = default_image_path(&command.link);
    apply_output_name(&command.link);
    return run_link_command(job, &command);
}
