/* The types and sizes that symbols get in an object that is to be linked. */
#include "unit/frame/analysed.h"

/* As in "a:data:dword:4 f:function:1". Symbols that say nothing are left out. */
static const char *describe(Job *job, AsmFormat format, const char *lines) {
    static const char *const types[] = {[SYMBOL_PLAIN] = "plain",
                                        [SYMBOL_DATA] = "data",
                                        [SYMBOL_FUNCTION] = "function",
                                        [SYMBOL_TLS] = "tls"};
    static const char *const items[] = {"",       ":byte",  ":word",   ":dword",
                                        ":qword", ":float", ":double", ":extended"};
    const Object *object = assemble_lines(job, format, lines);
    const char *text = "";
    FOR_EACH (const Symbol, symbol, &object->symbols) {
        if (symbol->type == SYMBOL_SECTION || (symbol->type == SYMBOL_PLAIN && symbol->size == 0))
            continue;
        text = text_format(&job->arena, "%s%s%.*s:%s%s:%u", text, *text ? " " : "",
                           TEXT_ARGS(symbol->name), types[symbol->type], items[symbol->item],
                           (unsigned)symbol->size)
                   .data;
    }
    return text;
}

typedef struct Described {
    const char *lines, *symbols;
} Described;

static void check_rows(Job *job, AsmFormat format, const Described *rows, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_string_equal(describe(job, format, rows[i].lines), rows[i].symbols);
}

#define DATA "section .data|"

JOB_TEST(items_follow_the_directive) {
    static const Described rows[] = {
        {DATA "a: db 'hi', 0|b: dw 1|c: dd 1|d: dq a",
         "a:data:byte:3 b:data:word:2 c:data:dword:4 d:data:qword:8"},
        {DATA "a: dd 1.5|b: dq -1.5|c: dt 1.5|d: dw 1.5|e: do 1.5",
         "a:data:float:4 b:data:double:8 c:data:extended:10 d:data:word:2 e:data:byte:16"},
        {"section .bss|a: resd 3|b: resb 4|c: rest 1",
         "a:data:dword:12 b:data:byte:4 c:data:extended:10"},
        {DATA "a: times 10 dw 0|b: dd 3 dup (1.0)", "a:data:word:20 b:data:float:12"},
        {DATA "a: dq 0|dq 1.5, 0|b: dd 1.5, 7|c: dq 1.5|dq a",
         "a:data:double:24 b:data:dword:8 c:data:qword:16"},
        {DATA "a: dd 1|db 1, 2, 3, 4|b: dd 1, word 2, word 3", "a:data:byte:8 b:data:byte:8"},
        {DATA "a: dd 1|times 0 db 0|b: times 0 dd 1", "a:data:dword:4"},
        {"section .tdata|a: dd 1", "a:tls:dword:4"},
    };
    check_rows(job, ASM_FORMAT_ELF64, rows, COUNT_OF(rows));
}

JOB_TEST(a_variable_runs_to_the_next_label) {
    static const Described rows[] = {
        {DATA "a: db 1|n equ $-a|db 2|b equ $|db 3|c equ a+1", "a:data:byte:2 b:data:byte:1"},
        {DATA "a:|b: dd 1|end:", "a:data:dword:4 b:data:dword:4"},
        {DATA "p:|.x: dd 1|.y: dd 2|.end:|q: dw p.x",
         "p:data:dword:8 p.x:data:dword:4 p.y:data:dword:4 q:data:word:2"},
        {DATA "a: db 1|align 8|b: db 1|align 8, db 0|c: db 1|align 4|db 2",
         "a:data:byte:1 b:data:byte:1 c:data:byte:5"},
        {"section .bss|a: resb 1|alignb 8|b: resd 1", "a:data:byte:1 b:data:dword:4"},
        {"%use smartalign|a: dw 1|align 16|b: dw 1", "a:data:word:2 b:data:word:2"},
        {DATA "a: dd 1|section .rodata|b: db 1|section .data|dd 2", "a:data:dword:8 b:data:byte:1"},
        {DATA "a: dd 1|..@1.s: db 'x'", "a:data:dword:4 ..@1.s:data:byte:1"},
        {"struc s|.x: resd 1|endstruc|" DATA
         "a: istruc s|at s.x, dd 1|iend|istruc s|at s.x, dd 2|iend",
         "a:data:dword:8"},
        {"extern b|" DATA "a: dd 1|b: db 1", "b:data:byte:1 a:data:dword:4"},
        {"section .bss|a: resd n|n equ 5", "a:data:dword:20"},
    };
    check_rows(job, ASM_FORMAT_ELF64, rows, COUNT_OF(rows));
}

JOB_TEST(data_among_code_is_told_from_it) {
    static const Described rows[] = {
        {"global f|f: ret|.table: dd 1, 2|s: db 'hi'|align 16|global g|g: ret",
         "f:function:1 f.table:data:dword:8 s:data:byte:2 g:function:1"},
        {"global f|f: dd 0xfa1e0ff3|.next: ret", "f:function:5"},
        {"global f|f: db 0x31, 0xc0, 0xc3", "f:plain:byte:3"},
    };
    check_rows(job, ASM_FORMAT_ELF64, rows, COUNT_OF(rows));
    assert_string_equal(describe(job, ASM_FORMAT_BIN, "start: nop|.s: db 'hi'|n: dw 1"),
                        "start.s:data:byte:2 n:data:word:2");
}

JOB_TEST(functions_take_in_their_local_labels) {
    static const Described rows[] = {
        {"global f|f: call g|jmp done|done: ret|align 16|g: ret", "f:function:8 g:function:1"},
        {"global f|f: call .sub|ret|.sub: ret|global a.b|a.b: ret", "f:function:7 a.b:function:1"},
        {"global f, g|f:|g:|again: ret", "f:function:1 g:function:1"},
    };
    check_rows(job, ASM_FORMAT_ELF64, rows, COUNT_OF(rows));
    check_rows(job, ASM_FORMAT_WIN64, rows, COUNT_OF(rows));
}

JOB_TEST(what_is_declared_is_kept) {
    static const Described rows[] = {
        {"global f:function 9, g:function, h:notype|f: ret|g: ret|h: ret",
         "f:function:9 g:function:1 h:plain:1"},
        {"global a:data 8, b:data, c:data 0|" DATA "a: dd 1|b: dd 1|c: dd 1",
         "a:data:dword:8 b:data:dword:4 c:data:dword:0"},
        {"global f:function|f: db 0xc3", "f:function:0"},
    };
    check_rows(job, ASM_FORMAT_ELF64, rows, COUNT_OF(rows));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_follow_the_directive),
        cmocka_unit_test(a_variable_runs_to_the_next_label),
        cmocka_unit_test(data_among_code_is_told_from_it),
        cmocka_unit_test(functions_take_in_their_local_labels),
        cmocka_unit_test(what_is_declared_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
