/* The lexer cuts one line into tokens. It never fails: what makes no sense becomes a token too, and
 * is an error only if it reaches someone who needs it to. */
#ifndef SYNTAX_LEXER_H
#define SYNTAX_LEXER_H

#include "syntax/token.h"

typedef enum TextLifetime {
    TEXT_LASTS,  /* as long as the atoms, which then point into it */
    TEXT_PASSES, /* new atoms get copies */
} TextLifetime;

/* Replaces the contents of `tokens` with those of `line`, and puts a TOKEN_END after them. The byte
 * after the line must be a newline or a NUL. Returns whether a macro call would replace any. */
bool lex_line(Atoms *atoms, Text line, TextLifetime lifetime, TokenVector *tokens);

/* The length of the token at the start of `text`, as near as a message needs. */
size_t rough_token_length(Text text);

#endif
