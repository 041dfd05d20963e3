/* How the object model's sections and relocations are said in COFF. */
#include "object/coff/records.h"

#include "object/coff/coff.h"

typedef struct NamedKind {
    const char *keyword, *name;
    CoffSectionKind kind;
} NamedKind;

static const NamedKind kinds[] = {
    {"code", ".text", {SECTION_PROGBITS, SECTION_ALLOC | SECTION_EXECUTE, 16}},
    {"text", NULL, {SECTION_PROGBITS, SECTION_ALLOC | SECTION_EXECUTE, 16}},
    {"data", ".data", {SECTION_PROGBITS, SECTION_ALLOC | SECTION_WRITE, 4}},
    {"rdata", ".rdata", {SECTION_PROGBITS, SECTION_ALLOC, 8}},
    {"bss", ".bss", {SECTION_NOBITS, SECTION_ALLOC | SECTION_WRITE, 4}},
    {"info", NULL, {SECTION_PROGBITS, 0, 1}},
};

/* DJGPP's sections have no alignment unless one is asked for. */
static CoffSectionKind in_dialect(AsmFormat format, CoffSectionKind kind) {
    if (format == ASM_FORMAT_COFF)
        kind.alignment = 1;
    return kind;
}

CoffSectionKind coff_kind_of_name(AsmFormat format, Text name) {
    if (format == ASM_FORMAT_WIN64 && text_equal(name, TEXT(".pdata")))
        return (CoffSectionKind){SECTION_PROGBITS, SECTION_ALLOC, 4};
    if (format == ASM_FORMAT_WIN64 && text_equal(name, TEXT(".xdata")))
        return (CoffSectionKind){SECTION_PROGBITS, SECTION_ALLOC, 8};
    for (const NamedKind *row = kinds; row < kinds + COUNT_OF(kinds); row++)
        if (row->name && text_equal(name, text_of(row->name)))
            return in_dialect(format, row->kind);
    return in_dialect(format, kinds[0].kind);
}

bool coff_kind_of_keyword(AsmFormat format, Text keyword, CoffSectionKind *kind) {
    for (const NamedKind *row = kinds; row < kinds + COUNT_OF(kinds); row++) {
        if (text_equal_ignoring_case(keyword, text_of(row->keyword))) {
            *kind = in_dialect(format, row->kind);
            return true;
        }
    }
    return false;
}

static uint32_t content_flag(const Section *section) {
    if (section->type == SECTION_NOBITS)
        return IMAGE_SCN_CNT_UNINITIALIZED_DATA;
    return section->flags & SECTION_EXECUTE ? IMAGE_SCN_CNT_CODE : IMAGE_SCN_CNT_INITIALIZED_DATA;
}

static uint32_t access_flags(const Section *section) {
    return IMAGE_SCN_MEM_READ | (section->flags & SECTION_WRITE ? IMAGE_SCN_MEM_WRITE : 0) |
           (section->flags & SECTION_EXECUTE ? IMAGE_SCN_MEM_EXECUTE : 0);
}

uint32_t coff_characteristics(AsmFormat format, const Section *section) {
    uint32_t flags = section->comdat ? IMAGE_SCN_LNK_COMDAT : 0;
    uint32_t alignment = IMAGE_SCN_ALIGN_1BYTES * (floor_log2(section->alignment) + 1);
    uint32_t alignment_if_any = section->alignment > 1 ? alignment : 0;
    if (section->coff_flags)
        return flags | section->coff_flags | alignment_if_any;
    if (!(section->flags & SECTION_ALLOC))
        return flags | IMAGE_SCN_LNK_INFO | IMAGE_SCN_LNK_REMOVE | alignment;
    if (format == ASM_FORMAT_COFF)
        return flags | content_flag(section) | alignment_if_any;
    return flags | content_flag(section) | access_flags(section) | alignment;
}

/* A reader takes the first row for a type. ADDR32 may be in a field that is sign-extended. */
static const struct {
    uint8_t kind, width, amd64, x86;
} types[] = {
    {RELOCATE_RELATIVE, 4, 0x04, 0x14},         /* REL32 */
    {RELOCATE_ABSOLUTE, 8, 0x01, 0},            /* ADDR64 */
    {RELOCATE_ABSOLUTE_SIGNED, 4, 0x02, 0x06},  /* ADDR32, DIR32 */
    {RELOCATE_ABSOLUTE, 4, 0x02, 0x06},         /* the same */
    {RELOCATE_IMAGE_RELATIVE, 4, 0x03, 0x07},   /* ADDR32NB, DIR32NB */
    {RELOCATE_SECTION_INDEX, 2, 0x0a, 0x0a},    /* SECTION */
    {RELOCATE_SECTION_RELATIVE, 4, 0x0b, 0x0b}, /* SECREL */
};

uint16_t coff_relocation_type(AsmFormat format, RelocationKind kind, unsigned width) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].kind == kind && types[i].width == width)
            return format == ASM_FORMAT_WIN64 ? types[i].amd64 : types[i].x86;
    return 0;
}

/* REL32 counts from the end of its field, and REL32_1 to REL32_5 from that many bytes further. */
bool coff_relocation_of_type(AsmFormat format, uint16_t type, Relocation *relocation) {
    enum { REL32 = 4, REL32_5 = 9 };
    bool wide = format == ASM_FORMAT_WIN64;
    int further = wide && type > REL32 && type <= REL32_5 ? type - REL32 : 0;
    for (size_t i = 0; i < COUNT_OF(types) && type != 0; i++) {
        if ((wide ? types[i].amd64 : types[i].x86) != type - further)
            continue;
        relocation->kind = types[i].kind;
        relocation->width = types[i].width;
        relocation->addend = types[i].kind == RELOCATE_RELATIVE ? -4 - further : 0;
        return true;
    }
    return false;
}

bool coff_can_relocate(AsmFormat format, RelocationKind kind, unsigned width) {
    return coff_relocation_type(format, kind, width) != 0;
}
