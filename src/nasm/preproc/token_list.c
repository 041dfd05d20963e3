#include "nasm/preproc/token_list.h"

enum { LEAST_GROWTH = 8 };

void list_grow(Preproc *pp, TokenList *list, size_t extra) {
    check_limit(pp->unit, LIMIT_MACRO_TOKENS, list->count + extra);
    TokenList longer = list_new(pp, 2 * list->count + extra + LEAST_GROWTH);
    if (list->count > 0)
        memcpy(longer.items, list->items, list->count * sizeof(Token));
    longer.count = list->count;
    *list = longer;
}

void list_append(Preproc *pp, TokenList *list, Tokens tokens) {
    list_reserve(pp, list, tokens.count);
    Token *out = list->items + list->count;
    for (size_t i = 0; i < tokens.count; i++)
        out[i] = tokens.items[i];
    list->count += tokens.count;
}

Tokens as_line(Preproc *pp, Tokens tokens) {
    TokenList list = list_new(pp, tokens.count + 1);
    list_append(pp, &list, tokens);
    return list_close(pp, &list, token_make(TOKEN_END, 0));
}

void list_push_spelled_number(Preproc *pp, TokenList *list, uint64_t number, char radix_letter) {
    Bytes *text = &pp->unit->scratch;
    text->count = 0;
    Radix radix = DECIMAL;
    if (radix_letter) {
        VECTOR_PUSH(pp->job, text, '0');
        VECTOR_PUSH(pp->job, text, (uint8_t)radix_letter);
        radix.base = base_of_letter(radix_letter);
        radix.capitals = radix_letter != ascii_lower(radix_letter);
    }
    append_digits(pp->job, text, number, radix);
    list_append(pp, list, lex_text(pp, bytes_text(text)));
}

Token string_token(Preproc *pp, Text bytes) {
    count_tokens(pp, bytes.length);
    Bytes *text = &pp->unit->scratch;
    text->count = 0;
    append_string_literal(pp->job, text, bytes);
    return token_make(TOKEN_STRING, atom_intern(&pp->unit->atoms, bytes_text(text)));
}

Tokens lex_briefly(Preproc *pp, Text text) {
    Text padded = pad_for_lexer(&pp->unit->line_arena, text);
    lex_line(&pp->unit->atoms, &pp->recent_names, padded, &pp->relexed);
    FOR_EACH (Token, token, &pp->relexed)
        token->column = 0;
    return (Tokens){pp->relexed.items, pp->relexed.count};
}

Tokens lex_text(Preproc *pp, Text text) {
    return as_line(pp, lex_briefly(pp, text));
}
