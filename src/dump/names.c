#include "dump/names.h"

#include "base/unicode.h"
#include "nasm/keyword.h"
#include "x86/names.h"

static bool starts_name(char c) {
    return (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') || !is_ascii(c) ||
           (c && strchr("_.?@", c));
}

static bool continues_name(char c) {
    return starts_name(c) || (c && strchr("0123456789$#~", c));
}

size_t name_length(Text text) {
    if (text.length == 0 || !starts_name(text.data[0]))
        return 0;
    size_t length = 1;
    while (length < text.length && continues_name(text.data[length]))
        length++;
    return length;
}

bool is_reserved_name(Text name) {
    /* The standard macros, which would be expanded. */
    static const char macros[][10] = {
        "absolute", "align",  "alignb",   "at",      "bits",    "common",    "cpu",
        "default",  "export", "extern",   "float",   "global",  "iend",      "istruc",
        "org",      "osabi",  "required", "safeseh", "section", "sectalign", "segment",
        "static",   "struc",  "endstruc", "use16",   "use32",   "use64",     "?"};
    char buffer[LONGEST_RESERVED_WORD];
    Text folded = fold_short_name(name, buffer);
    for (size_t i = 0; i < COUNT_OF(macros); i++) {
        if (strcmp(buffer, macros[i]) == 0)
            return true;
    }
    if (text_starts_with(name, TEXT("__")) && text_ends_with(name, TEXT("__")))
        return true;
    return find_keyword(folded).kind != KEYWORD_NONE || x86_find_mnemonic(folded) ||
           x86_find_register(folded) || x86_find_prefix(folded);
}

const char *visibility_word(SymbolVisibility visibility) {
    static const char *const words[] = {[VISIBILITY_DEFAULT] = "",
                                        [VISIBILITY_INTERNAL] = " internal",
                                        [VISIBILITY_HIDDEN] = " hidden",
                                        [VISIBILITY_PROTECTED] = " protected"};
    return words[visibility];
}
