#include "assemble/foreign.h"

typedef enum Origin { GNU, MASM } Origin;

typedef struct Translation {
    char word[14];
    uint8_t origin; /* Origin */
    char mend[56];
} Translation;

static const Translation translations[] = {
    {".text", GNU, "write 'section .text'"},
    {".data", GNU, "write 'section .data'"},
    {".bss", GNU, "write 'section .bss'"},
    {".section", GNU, "write 'section'"},
    {".globl", GNU, "write 'global'"},
    {".global", GNU, "write 'global'"},
    {".extern", GNU, "write 'extern'"},
    {".byte", GNU, "write 'db'"},
    {".word", GNU, "write 'dw'"},
    {".short", GNU, "write 'dw'"},
    {".long", GNU, "write 'dd'"},
    {".int", GNU, "write 'dd'"},
    {".quad", GNU, "write 'dq'"},
    {".ascii", GNU, "write 'db \"text\"'"},
    {".asciz", GNU, "write 'db \"text\", 0'"},
    {".string", GNU, "write 'db \"text\", 0'"},
    {".align", GNU, "write 'align'"},
    {".p2align", GNU, "write 'align', with the boundary itself"},
    {".equ", GNU, "write 'NAME equ VALUE'"},
    {".set", GNU, "write 'NAME equ VALUE'"},
    {".include", GNU, "write '%include'"},
    {".macro", GNU, "write '%macro NAME COUNT'"},
    {".intel_syntax", GNU, "leave it out: this is Intel syntax already"},
    {".code", MASM, "write 'section .text'"},
    {".model", MASM, "leave it out: -f chooses the format"},
    {".stack", MASM, "write 'resb' in section .bss"},
    {"assume", MASM, "leave it out"},
    {"proc", MASM, "write a label, as in 'main:'"},
    {"endp", MASM, "leave the line out"},
    {"ends", MASM, "leave the line out"},
    {"end", MASM, "leave the line out"},
    {"public", MASM, "write 'global'"},
    {"extrn", MASM, "write 'extern'"},
    {"include", MASM, "write '%include'"},
    {"macro", MASM, "write '%macro NAME COUNT'"},
    {"endm", MASM, "write '%endmacro'"},
    {"invoke", MASM, "put the arguments in place, and then 'call'"},
    {"offset", MASM, "leave it out: a label alone is its address"},
    {"ptr", MASM, "put the address in brackets, as in 'dword [total]'"},
};

static const Translation *find_translation(Text name) {
    for (size_t i = 0; i < COUNT_OF(translations); i++)
        if (text_equal_ignoring_case(name, text_of(translations[i].word)))
            return &translations[i];
    return NULL;
}

bool is_foreign_word(Text name) {
    return find_translation(name) != NULL;
}

bool report_foreign_word(Assembler *as, Token token) {
    const Translation *found =
        token.kind == TOKEN_NAME ? find_translation(unit_text(as->unit, token.value)) : NULL;
    if (found)
        error_at(as->unit, at_token(token), "'%s' is %s syntax; %s", found->word,
                 found->origin == GNU ? "GNU as" : "MASM", found->mend);
    return found != NULL;
}

static bool is_att_register(Assembler *as, Token token) {
    char buffer[LONGEST_RESERVED_WORD];
    return token.kind == TOKEN_DIRECTIVE &&
           x86_find_register(
               fold_short_name(text_from(unit_text(as->unit, token.value), 1), buffer));
}

bool report_att_register(Assembler *as, const Token *at) {
    while (at->kind != TOKEN_END && !is_att_register(as, *at))
        at++;
    if (at->kind == TOKEN_END)
        return false;
    error_at(as->unit, at_token(*at), "this is AT&T syntax, and asm reads NASM's");
    note_at(as->unit, NO_PLACE,
            "the destination comes first, with no %%, $ or size suffix: "
            "'movl $1, 8(%%rbx)' is 'mov dword [rbx+8], 1'");
    return true;
}

bool report_att_suffix(Assembler *as, Token token) {
    Text stem = unit_text(as->unit, token.value);
    char suffix = stem.data[--stem.length];
    /* After a shorter stem, the letter is more likely a slip. */
    if (stem.length < 3 || !strchr("bwlq", suffix) || !x86_find_mnemonic(stem))
        return false;
    error_at(as->unit, at_token(token),
             "'%.*s%c' is AT&T syntax; write '%.*s', which takes its size from the operands",
             TEXT_ARGS(stem), suffix, TEXT_ARGS(stem));
    return true;
}
