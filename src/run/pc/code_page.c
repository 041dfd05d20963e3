/* The middle of the code page is ASCII, so only its two ends need tables. */
#include "run/pc/code_page.h"

enum { FIRST_ASCII = 0x20, FIRST_AFTER_ASCII = 0x7f };

static const uint_least16_t before_ascii[] = u" ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼";
static const uint_least16_t after_ascii[] = u"⌂ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒ"
                                            u"áíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
                                            u"└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀"
                                            u"αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";

uint32_t pc_character_to_unicode(uint8_t character) {
    if (character < FIRST_ASCII)
        return before_ascii[character];
    return character < FIRST_AFTER_ASCII ? character : after_ascii[character - FIRST_AFTER_ASCII];
}

uint8_t pc_character_from_unicode(uint32_t code) {
    for (unsigned character = FIRST_ASCII; character <= UINT8_MAX; character++) {
        if (pc_character_to_unicode((uint8_t)character) == code)
            return (uint8_t)character;
    }
    return '?';
}
