/* The fields that every reader and writer of COFF needs: the machine, and names. */
#include "object/coff/records.h"

static const struct {
    uint16_t number;
    AsmFormat format;
} machines[] = {
    {IMAGE_FILE_MACHINE_AMD64, ASM_FORMAT_WIN64},
    {IMAGE_FILE_MACHINE_I386, ASM_FORMAT_WIN32},
};

uint16_t coff_machine(const Target *target) {
    return target->bits == 64 ? IMAGE_FILE_MACHINE_AMD64 : IMAGE_FILE_MACHINE_I386;
}

bool coff_format_of_machine(uint16_t machine, AsmFormat *format) {
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (machines[i].number == machine) {
            *format = machines[i].format;
            return true;
        }
    }
    return false;
}

void coff_set_padded_text(uint8_t *field, size_t size, Text text) {
    if (text.length > 0)
        memcpy(field, text.data, MIN(text.length, size));
}

Text coff_padded_text(Span field) {
    return text_before(span_text(field), '\0');
}

uint32_t coff_add_string(Job *job, Bytes *strings, Text name) {
    if (strings->count == 0)
        bytes_append_zeros(job, strings, sizeof(Le32));
    size_t offset = strings->count;
    bytes_append_text(job, strings, name);
    bytes_append_le(job, strings, '\0', 1);
    store_le(strings->items, strings->count, sizeof(Le32));
    return (uint32_t)offset;
}
