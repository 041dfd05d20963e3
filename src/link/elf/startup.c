/* The little that a dynamic program needs besides libc.so.6, so that it links on a machine with no
 * development files. All of it is position-independent. */
#include "link/elf/elf_link.h"
#include "link/layout.h"
#include "link/resolve.h"
#include "link/synthetic.h"

/* The kernel leaves argc on the stack with argv above it, and the loader leaves its own clean-up
 * function in rdx. The call is __libc_start_main(main, argc, argv, 0, 0, clean_up, stack_end). */
static const Routine start_64 = {
    "_start",
    TEXT_INIT("\x31\xed"             /* xor ebp, ebp */
              "\x49\x89\xd1"         /* mov r9, rdx */
              "\x5e"                 /* pop rsi */
              "\x48\x89\xe2"         /* mov rdx, rsp */
              "\x48\x83\xe4\xf0"     /* and rsp, -16 */
              "\x50\x54"             /* push rax | push rsp */
              "\x45\x31\xc0\x31\xc9" /* xor r8d, r8d | xor ecx, ecx */
              "\x48\x8d\x3d\0\0\0\0" /* lea rdi, [rel main] */
              "\xff\x15\0\0\0\0"     /* call [rel __libc_start_main wrt ..got] */
              "\xf4"),               /* hlt */
    {{"main", 23, RELOCATE_RELATIVE, -4}, {"__libc_start_main", 29, RELOCATE_GOT_LOAD, -4}},
};

static const Routine start_32 = {
    "_start",
    TEXT_INIT("\x31\xed"         /* xor ebp, ebp */
              "\x5e\x89\xe1"     /* pop esi | mov ecx, esp */
              "\x83\xe4\xf0"     /* and esp, -16 */
              "\x50\x54\x52"     /* push eax | push esp | push edx */
              "\xe8\0\0\0\0\x5b" /* call .here | .here: pop ebx */
              "\x81\xc3\0\0\0\0" /* add ebx, the GOT - .here */
              "\x6a\0\x6a\0"     /* push 0 | push 0 */
              "\x51\x56"         /* push ecx | push esi */
              "\x8d\x83\0\0\0\0" /* lea eax, [ebx + main wrt ..gotoff] */
              "\x50"             /* push eax */
              "\xe8\0\0\0\0"     /* call __libc_start_main wrt ..plt */
              "\xf4"),           /* hlt */
    {{NULL, 19, RELOCATE_GOT_RELATIVE, 3},
     {"main", 31, RELOCATE_FROM_GOT, 0},
     {"__libc_start_main", 37, RELOCATE_PLT, -4}},
};

/* atexit(function) is __cxa_atexit(function, 0, 0). */
static const Routine atexit_64 = {
    "atexit",
    TEXT_INIT("\x31\xf6\x31\xd2" /* xor esi, esi | xor edx, edx */
              "\xe9\0\0\0\0"),   /* jmp __cxa_atexit wrt ..plt */
    {{"__cxa_atexit", 5, RELOCATE_PLT, -4}},
};

static const Routine atexit_32 = {
    "atexit",
    TEXT_INIT("\x53"             /* push ebx */
              "\xe8\0\0\0\0\x5b" /* call .here | .here: pop ebx */
              "\x81\xc3\0\0\0\0" /* add ebx, the GOT - .here */
              "\x83\xec\x0c"     /* sub esp, 12 */
              "\x6a\0\x6a\0"     /* push 0 | push 0 */
              "\xff\x74\x24\x1c" /* push dword [esp + 28] */
              "\xe8\0\0\0\0"     /* call __cxa_atexit wrt ..plt */
              "\x83\xc4\x18"     /* add esp, 24 */
              "\x5b\xc3"),       /* pop ebx | ret */
    {{NULL, 9, RELOCATE_GOT_RELATIVE, 3}, {"__cxa_atexit", 25, RELOCATE_PLT, -4}},
};

static void add_routine(ElfLink *elf, const Routine *routine) {
    add_object(elf->linker, synthetic_routine(elf->linker, "the start-up code", routine), NULL);
}

void elf_add_startup_code(ElfLink *elf) {
    add_routine(elf, elf->machine->wide ? &start_64 : &start_32);
}

/* Without this symbol, i386's glibc takes a program to be from 1997 and gives it that year's stdio.
 */
static void declare_modern_stdio(ElfLink *elf) {
    static const uint8_t version[] = {1, 0, 2, 0};
    Linker *linker = elf->linker;
    LinkSymbol *symbol = find_symbol(linker, TEXT("_IO_stdin_used"));
    if (symbol && is_defined(symbol))
        return;
    Chunk *chunk =
        new_chunk(linker, (Section){TEXT(".rodata"), SECTION_PROGBITS, SECTION_ALLOC,
                                    .alignment = 4, .size = sizeof version, .bytes = version});
    VECTOR_PUSH(elf->job, &linker->own_chunks, chunk);
    define_symbol(linker, intern_symbol(linker, TEXT("_IO_stdin_used")), chunk, 0);
}

void elf_add_missing_libc_parts(ElfLink *elf) {
    if (elf->is_shared)
        return;
    const LinkSymbol *at_exit = find_symbol(elf->linker, TEXT("atexit"));
    if (at_exit && at_exit->state == STATE_UNDEFINED)
        add_routine(elf, elf->machine->wide ? &atexit_64 : &atexit_32);
    if (!elf->machine->wide && elf->linker->residents.count > 0)
        declare_modern_stdio(elf);
}
