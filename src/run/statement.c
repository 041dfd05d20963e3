#include "run/statement.h"

#include "base/digits.h"
#include "x86/names.h"

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool is_quote(char c) {
    return c == '\'' || c == '"' || c == '`';
}

static Text trimmed(Text text) {
    while (text.length > 0 && is_blank(text.data[0]))
        text = text_from(text, 1);
    while (text.length > 0 && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

/* The place of the first `wanted` that is not in quotes, or the length. */
static size_t find_unquoted(Text text, char wanted) {
    char quote = '\0';
    for (size_t at = 0; at < text.length; at++) {
        char c = text.data[at];
        if (quote == '`' && c == '\\')
            at++;
        else if (quote && c == quote)
            quote = '\0';
        else if (!quote && is_quote(c))
            quote = c;
        else if (!quote && c == wanted)
            return at;
    }
    return text.length;
}

Text line_without_comment(Text line) {
    return trimmed((Text){line.data, find_unquoted(line, ';')});
}

static Text first_word(Text text) {
    size_t length = 0;
    while (length < text.length && !is_blank(text.data[length]) && text.data[length] != ':')
        length++;
    return (Text){text.data, length};
}

static bool starts_instruction(Text text) {
    Text word = first_word(text);
    char lower[24];
    if (word.length == 0 || word.length > sizeof lower)
        return false;
    for (size_t i = 0; i < word.length; i++)
        lower[i] = ascii_lower(word.data[i]);
    Text name = {lower, word.length};
    return x86_find_mnemonic(name) || x86_find_prefix(name);
}

Text line_statement(Text line) {
    Text whole = line_without_comment(line);
    Text rest = trimmed(text_from(whole, first_word(whole).length));
    if (text_starts_with(rest, TEXT(":")))
        return trimmed(text_from(rest, 1));
    return !starts_instruction(whole) && starts_instruction(rest) ? rest : whole;
}

Text statement_memory_operand(Text statement) {
    Text rest = text_from(statement, find_unquoted(statement, '['));
    size_t close = find_unquoted(rest, ']');
    return (Text){rest.data, close < rest.length ? close + 1 : 0};
}

static bool is_word_character(char c) {
    return digit_value(c) != NOT_A_DIGIT || c == '_';
}

bool statement_has_hex_number(Text statement) {
    for (size_t start = 0; start < statement.length; start++) {
        size_t end = start;
        while (end < statement.length && is_word_character(statement.data[end]))
            end++;
        const char *word = statement.data + start;
        size_t length = end - start;
        bool is_number = length > 1 && is_decimal_digit(word[0]);
        if (is_number && (ascii_lower(word[1]) == 'x' || ascii_lower(word[length - 1]) == 'h'))
            return true;
        start = end;
    }
    return false;
}

bool statement_has_quotes(Text statement) {
    for (size_t at = 0; at < statement.length; at++)
        if (is_quote(statement.data[at]))
            return true;
    return false;
}
