/* Looks at each instruction of the first pass for clues to the source's kind; see clues.h.
 *
 * The first sure sign of 64-bit code ends the search. That is nearly always in the first few lines
 * of such code, which therefore pays next to nothing. */
#include "core/seek_clues.h"

#include "object/foreign.h"
#include "x86/mnemonics.h"
#include "x86/registers.h"

enum {
    X86_ECX = X86_EAX + X86_NUMBER_CX,
    X86_ESP = X86_EAX + X86_NUMBER_SP,
    X86_EBP = X86_EAX + X86_NUMBER_BP,
    X86_EDI = X86_EAX + X86_NUMBER_DI,
};

enum { BOOT_SECTOR_SIZE = 512, BOOT_SIGNATURE = 0xaa55 };

static void note_clue(Core *core, Clue clue) {
    Clues *clues = &core->clues;
    if (has_clue(clues->found, clue))
        return;
    Where where = messages_where(core->unit);
    clues->found |= clue_bit(clue);
    clues->places[clue] = sources_outermost_call(&core->unit->sources, where.place, where.site);
}

static bool encodes_in(const Core *core, const Instruction *instruction, uint8_t bits) {
    X86Mode mode = core->settings.mode;
    mode.bits = bits;
    X86Encoding encoding;
    return x86_encode(&instruction->x86, &mode, &encoding);
}

/* Operands */

/* X86_NO_REGISTER if that operand is something else, or is not there. */
static X86Register register_at(const X86Instruction *instruction, size_t index) {
    if (index >= instruction->operand_count || instruction->operands[index].kind != X86_REGISTER)
        return X86_NO_REGISTER;
    return instruction->operands[index].reg;
}

static bool address_has(const X86Operand *memory, X86Register reg) {
    return memory->terms[0] == reg || memory->terms[1] == reg;
}

static bool names_64_bit_register(const X86Operand *operand) {
    unsigned traits = 0;
    if (operand->kind == X86_REGISTER)
        traits = x86_registers[operand->reg].traits;
    else if (operand->kind == X86_MEMORY)
        traits = x86_registers[operand->terms[0]].traits | x86_registers[operand->terms[1]].traits;
    return traits & (X86_NEEDS_REX | X86_NEEDS_64_BITS | X86_IS_64_BITS);
}

/* The import that the first operand names, or NULL. */
static const Label *import_named_by(const Core *core, const Instruction *instruction) {
    if (instruction->x86.operand_count == 0 || instruction->expressions[0].count == 0)
        return NULL;
    Postfix code = code_of(core, instruction->expressions[0]);
    for (const Op *op = code.ops; op < code.ops + code.count; op++)
        if (op->code == OP_LABEL && label_is_imported(label_by_id(core, op->id)))
            return label_by_id(core, op->id);
    return NULL;
}

/* Instructions */

static bool is_64_bit_code(const Core *core, const Instruction *instruction) {
    const X86Instruction *x86 = &instruction->x86;
    if (core->settings.has_chosen_mode || x86->mnemonic == X86_SYSCALL)
        return true;
    bool has_register = false;
    bool has_qword = false;
    for (const X86Operand *at = x86->operands; at < x86->operands + x86->operand_count; at++) {
        if (names_64_bit_register(at))
            return true;
        has_register |= at->kind == X86_REGISTER;
        has_qword |= at->size == sizeof(uint64_t);
    }
    /* Encoding takes time, so it is only for the likes of `cdqe` and `push qword [x]`. */
    if (has_register && !has_qword)
        return false;
    return !encodes_in(core, instruction, 32) && encodes_in(core, instruction, 64);
}

static void seek_in_interrupt(Core *core, const X86Instruction *instruction) {
    static const struct {
        uint8_t number;
        Clue clue;
    } interrupts[] = {
        {0x80, CLUE_INT_80},    {0x20, CLUE_DOS_CALL},  {0x21, CLUE_DOS_CALL},
        {0x10, CLUE_BIOS_CALL}, {0x13, CLUE_BIOS_CALL}, {0x16, CLUE_BIOS_CALL},
    };
    const X86Operand *operand = &instruction->operands[0];
    if (instruction->mnemonic != X86_INT || instruction->operand_count != 1 ||
        operand->kind != X86_IMMEDIATE || operand->value_kind != X86_CONSTANT)
        return;
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        if (operand->value == interrupts[i].number)
            note_clue(core, interrupts[i].clue);
}

static void seek_in_address(Core *core, X86Mnemonic mnemonic, const X86Operand *memory) {
    if (core->settings.mode.default_rel || (memory->flags & X86_REL))
        note_clue(core, CLUE_64_BIT_HABIT);
    if (address_has(memory, X86_ESP))
        note_clue(core, CLUE_STACK_IS_ESP);
    if (address_has(memory, X86_EBP) && mnemonic != X86_LEA && !core->clue_search.ebp_is_ordinary)
        note_clue(core, CLUE_FRAME_IS_EBP);
}

/* A 64-bit stack lies above 4 GB, where neither esp nor a frame pointer in ebp can reach it. */
static void seek_in_stack_use(Core *core, const X86Instruction *instruction) {
    X86Mnemonic mnemonic = instruction->mnemonic;
    X86Register destination = register_at(instruction, 0);
    if (destination == X86_ESP && (mnemonic == X86_ADD || mnemonic == X86_SUB))
        note_clue(core, CLUE_STACK_IS_ESP);
    for (size_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == X86_MEMORY)
            seek_in_address(core, mnemonic, &instruction->operands[i]);
    if (destination == X86_EBP)
        core->clue_search.ebp_is_ordinary = register_at(instruction, 1) != X86_ESP;
}

static bool holds_first_argument(const Core *core, X86Register reg) {
    bool is_windows = core->options.target->system == SYSTEM_WINDOWS;
    return reg == X86_XMM0 || reg == (is_windows ? X86_ECX : X86_EDI);
}

/* How does it pass arguments to the functions that it imports? */
static void seek_in_calls(Core *core, const Instruction *instruction) {
    ClueSearch *search = &core->clue_search;
    X86Mnemonic mnemonic = instruction->x86.mnemonic;
    bool is_call = mnemonic == X86_CALL;
    const Label *import =
        is_call || mnemonic == X86_JMP ? import_named_by(core, instruction) : NULL;
    if (import && is_stdcall_name(unit_text(core->unit, import->name)))
        note_clue(core, CLUE_STDCALL_NAME);
    else if (import && is_call && search->has_just_pushed)
        note_clue(core, CLUE_PUSHED_ARGUMENT);
    if (import && search->has_set_argument)
        note_clue(core, CLUE_64_BIT_HABIT);

    search->has_just_pushed = mnemonic == X86_PUSH;
    if (holds_first_argument(core, register_at(&instruction->x86, 0)))
        search->has_set_argument = true;
}

void seek_clues_in(Core *core, const Instruction *instruction) {
    if (core->unit->messages.muting.is_on)
        return;
    unsigned bits = core->settings.mode.bits;
    if (bits == 32) {
        note_clue(core, CLUE_BITS_32);
    } else if (bits == 16) {
        note_clue(core, CLUE_BITS_16);
        seek_in_interrupt(core, &instruction->x86);
    } else if (is_64_bit_code(core, instruction)) {
        note_clue(core, CLUE_64_BITS);
        core->is_seeking_clues = false;
    } else {
        seek_in_interrupt(core, &instruction->x86);
        seek_in_stack_use(core, &instruction->x86);
        seek_in_calls(core, instruction);
    }
}

bool take_as_32_bit_clue(Core *core, const Instruction *instruction) {
    bool is_clue = core->settings.mode.bits == 64 && !core->unit->messages.muting.is_on &&
                   encodes_in(core, instruction, 32);
    if (is_clue)
        note_clue(core, CLUE_NOT_IN_64_BITS);
    return is_clue;
}

/* What shows only when the whole source has been read */

static bool ends_as_boot_sector(const Core *core, const SectionBuffer *buffer) {
    size_t count = buffer->bytes.count;
    return count >= 2 && load_le(buffer->bytes.items + count - 2, 2) == BOOT_SIGNATURE &&
           address_of(core, end_of(buffer)) >= BOOT_SECTOR_SIZE;
}

static ClueSet clues_in_data(const Core *core) {
    ClueSet found = 0;
    FOR_EACH (SectionBuffer *const, buffer, &core->buffers) {
        const Section *section = &core->object->sections.items[(*buffer)->section];
        if (text_equal(section->name, TEXT(".text")) && ends_as_boot_sector(core, *buffer))
            found |= clue_bit(CLUE_BOOT_SIGNATURE);
    }
    FOR_EACH (const Fixup, fixup, &core->fixups)
        if (fixup->field.width == sizeof(uint64_t))
            found |= clue_bit(CLUE_64_BIT_HABIT);
    return found;
}

static ClueSet clues_in_labels(const Core *core) {
    ClueSet found = 0;
    FOR_EACH (const Label, label, &core->labels) {
        bool is_global = label->linkage == LINKAGE_GLOBAL;
        if (is_global)
            found |= clue_bit(CLUE_HAS_GLOBAL);
        bool is_main = is_global && text_equal(unit_text(core->unit, label->name), TEXT("main"));
        if (is_main || (label_is_imported(label) && label->is_used))
            found |= clue_bit(CLUE_MAY_NEED_LIBRARY);
    }
    return found;
}

Clues core_clues(const Core *core) {
    Clues clues = core->clues;
    /* A boot sector may go on to 64-bit mode. */
    if (!has_clue(clues.found, CLUE_64_BITS) || has_clue(clues.found, CLUE_BITS_16))
        clues.found |= clues_in_data(core) | clues_in_labels(core);
    return clues;
}
