/* The procedure linkage table. A call of a function that only the loader can find goes to an entry
 * here, which jumps through the function's slot in .got.plt:
 *
 *     header:  push [the module's slot]        entry:  jmp [the function's slot]
 *              jmp [the binder's slot]                 push the entry's number
 *                                                      jmp header
 *
 * With lazy binding, the slot at first leads back to the entry's `push`, and so to the loader,
 * which finds the function and sets the slot. An IFUNC has an entry too, whose slot gets whatever
 * its resolver returns. */
#include "link/elf/elf_link.h"
#include "link/resolve.h"

#include <assert.h>

/* The slots of .got.plt. The loader fills in the second and the third. */
enum { SLOT_DYNAMIC_SECTION, SLOT_MODULE, SLOT_BINDER, FIRST_FUNCTION_SLOT };

enum {
    OPCODE_POP_EAX = 0x58,
    OPCODE_PUSH_NUMBER = 0x68,
    OPCODE_INT3 = 0xcc,
    OPCODE_CALL = 0xe8,
    OPCODE_JMP = 0xe9,
    OPCODE_INDIRECT = 0xff,
};

/* The ModRM byte after OPCODE_INDIRECT has an operation, and what a displacement counts from. */
enum {
    INDIRECT_JMP = 0x20,
    INDIRECT_PUSH = 0x30,
    FROM_RIP_OR_ZERO = 0x05,
    FROM_EAX = 0x80,
    FROM_EBX = 0x83,
};

/* Every operand here has 32 bits, and ends its instruction. */
enum { OPERAND_SIZE = 4 };

/* Where the next instruction goes. */
typedef struct PltCursor {
    const ElfLink *elf;
    uint8_t *to;
    uint64_t address;
} PltCursor;

/* The header is the size of an entry. */
static uint64_t entry_offset(const ElfLink *elf, size_t index) {
    return (1 + index) * plt_entry_size(elf);
}

static uint64_t slot_address(const ElfLink *elf, size_t slot) {
    return table_address(elf, TABLE_PLT_GOT) + slot * elf->machine->pointer_size;
}

void elf_add_plt_entry(ElfLink *elf, LinkSymbol *symbol) {
    uint32_t *entry = &symbol_linkage(elf->linker, symbol)->entries[ENTRY_PLT];
    if (*entry != 0)
        return;
    *entry = (uint32_t)entry_offset(elf, elf->plt.count) + 1;
    VECTOR_PUSH(elf->job, &elf->plt, symbol);
    if (symbol->is_preemptible)
        elf_add_dynamic_symbol(elf, symbol);
}

/* The loader relocates a library before the executable, so it cannot call the executable's resolver
 * for the library. Such an IFUNC is exported as its entry, which is its address everywhere. */
static void add_entries_for_exports(ElfLink *elf) {
    FOR_EACH (LinkSymbol *, symbol, &elf->exported_ifuncs)
        if (is_placed(*symbol))
            elf_add_plt_entry(elf, *symbol);
}

void elf_plan_plt(ElfLink *elf) {
    add_entries_for_exports(elf);
    const ElfMachine *machine = elf->machine;
    size_t count = elf->plt.count;
    table_extend(elf, TABLE_PLT_RELOCATIONS, count * machine->relocation_size);
    if (count > 0)
        table_extend(elf, TABLE_PLT, entry_offset(elf, count));
    if (count > 0 || elf->uses_got_origin)
        table_extend(elf, TABLE_PLT_GOT, (FIRST_FUNCTION_SLOT + count) * machine->pointer_size);
}

/* An IFUNC's entry stands for its address, as a canonical one does for an import's. */
void elf_redirect_to_plt(Linker *linker) {
    const ElfLink *elf = elf_link(linker);
    for (size_t i = 0; i < elf->plt.count; i++) {
        LinkSymbol *symbol = elf->plt.items[i];
        if (!symbol->is_preemptible || symbol->linkage->is_canonical)
            symbol->address = table_address(elf, TABLE_PLT) + entry_offset(elf, i);
    }
}

/* Writing the code */

static PltCursor cursor_at(const ElfLink *elf, uint64_t offset) {
    return (PltCursor){
        .elf = elf,
        .to = table_bytes(elf, TABLE_PLT) + offset,
        .address = table_address(elf, TABLE_PLT) + offset,
    };
}

static void emit(PltCursor *cursor, uint64_t value, size_t size) {
    store_le(cursor->to, value, size);
    cursor->to += size;
    cursor->address += size;
}

static void emit_distance_to(PltCursor *cursor, uint64_t target) {
    emit(cursor, target - (cursor->address + OPERAND_SIZE), OPERAND_SIZE);
}

static bool counts_from_ebx(const ElfLink *elf) {
    return !elf->machine->is_64_bit && elf->is_pic;
}

/* x86-64 counts from rip. i386 counts from zero, or from ebx if it may be loaded anywhere. */
static void emit_through_slot(PltCursor *cursor, uint8_t operation, size_t slot) {
    const ElfLink *elf = cursor->elf;
    uint64_t address = slot_address(elf, slot);
    emit(cursor, OPCODE_INDIRECT, 1);
    emit(cursor, operation | (counts_from_ebx(elf) ? FROM_EBX : FROM_RIP_OR_ZERO), 1);
    if (elf->machine->is_64_bit)
        emit_distance_to(cursor, address);
    else if (counts_from_ebx(elf))
        emit(cursor, address - table_address(elf, TABLE_PLT_GOT), OPERAND_SIZE);
    else
        emit(cursor, address, OPERAND_SIZE);
}

/* An IFUNC's entry is also its address, and a call through a pointer makes no promise about ebx. So
 * this finds its own way: call .here | .here: pop eax | jmp [eax + slot - .here] */
static void emit_jump_without_ebx(PltCursor *cursor, size_t slot) {
    emit(cursor, OPCODE_CALL, 1);
    emit(cursor, 0, OPERAND_SIZE);
    uint64_t here = cursor->address;
    emit(cursor, OPCODE_POP_EAX, 1);
    emit(cursor, OPCODE_INDIRECT, 1);
    emit(cursor, INDIRECT_JMP | FROM_EAX, 1);
    emit(cursor, slot_address(cursor->elf, slot) - here, OPERAND_SIZE);
}

/* With IBT, an indirect jump may land only on one of these. */
static void emit_endbr(PltCursor *cursor) {
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    static const uint8_t endbr32[] = {0xf3, 0x0f, 0x1e, 0xfb};
    const uint8_t *code = cursor->elf->machine->is_64_bit ? endbr64 : endbr32;
    if (cursor->elf->tracks_branches)
        emit(cursor, load_le(code, sizeof endbr64), sizeof endbr64);
}

/* i386 numbers an entry by the offset of its relocation. */
static void emit_call_of_binder(PltCursor *cursor, size_t index) {
    const ElfMachine *machine = cursor->elf->machine;
    emit_endbr(cursor);
    emit(cursor, OPCODE_PUSH_NUMBER, 1);
    emit(cursor, machine->is_64_bit ? index : index * machine->relocation_size, OPERAND_SIZE);
    emit(cursor, OPCODE_JMP, 1);
    emit_distance_to(cursor, table_address(cursor->elf, TABLE_PLT));
}

/* Returns what the entry's slot is to hold until the loader sets it. */
static uint64_t write_entry(const ElfLink *elf, size_t index) {
    const LinkSymbol *symbol = elf->plt.items[index];
    size_t slot = FIRST_FUNCTION_SLOT + index;
    PltCursor cursor = cursor_at(elf, entry_offset(elf, index));
    emit_endbr(&cursor);
    if (counts_from_ebx(elf) && !symbol->is_preemptible) {
        emit_jump_without_ebx(&cursor, slot);
        return defined_address(symbol);
    }
    emit_through_slot(&cursor, INDIRECT_JMP, slot);
    uint64_t lazy_address = cursor.address;
    emit_call_of_binder(&cursor, index);
    assert(cursor.address <= table_address(elf, TABLE_PLT) + entry_offset(elf, index + 1));
    return symbol->is_preemptible ? lazy_address : defined_address(symbol);
}

static void write_slot(const ElfLink *elf, size_t slot, uint64_t value) {
    size_t size = elf->machine->pointer_size;
    store_le(table_bytes(elf, TABLE_PLT_GOT) + slot * size, value, size);
}

static void write_relocation(const ElfLink *elf, size_t index) {
    const LinkSymbol *symbol = elf->plt.items[index];
    ElfRelocation record = {.offset = slot_address(elf, FIRST_FUNCTION_SLOT + index)};
    if (symbol->is_preemptible) {
        record.type = elf_dynamic_type_number(elf, DYNAMIC_JUMP_SLOT);
        record.symbol = symbol->linkage->dynamic_number;
    } else {
        record.type = elf_dynamic_type_number(elf, DYNAMIC_IRELATIVE);
        record.addend = (int64_t)defined_address(symbol);
    }
    uint8_t *to = table_bytes(elf, TABLE_PLT_RELOCATIONS) + index * elf->machine->relocation_size;
    elf_store_relocation(elf->machine, to, record);
}

void elf_write_plt(ElfLink *elf) {
    if (elf->is_dynamic && table_size(elf, TABLE_PLT_GOT) > 0)
        write_slot(elf, SLOT_DYNAMIC_SECTION, table_address(elf, TABLE_DYNAMIC));
    if (elf->plt.count == 0)
        return;
    memset(table_bytes(elf, TABLE_PLT), OPCODE_INT3, (size_t)table_size(elf, TABLE_PLT));
    PltCursor header = cursor_at(elf, 0);
    emit_through_slot(&header, INDIRECT_PUSH, SLOT_MODULE);
    emit_through_slot(&header, INDIRECT_JMP, SLOT_BINDER);
    for (size_t i = 0; i < elf->plt.count; i++) {
        uint64_t initial = write_entry(elf, i);
        write_slot(elf, FIRST_FUNCTION_SLOT + i, initial);
        write_relocation(elf, i);
    }
}
