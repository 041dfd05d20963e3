/* Says why the processor cannot go on: what is at cs:ip is not for a 186, or nothing is there. */
#include "run/pc/access.h"
#include "x86/restate.h"
#include "x86/spell.h"

void pc_refuse_bytes(Pc *pc) {
    PcPointer place = pc_next_instruction(pc);
    pc_stop_because(pc, PC_BAD_INSTRUCTION, "the bytes %02x %02x do not begin an instruction",
                    pc_read_byte(pc, place), pc_read_byte(pc, pc_beyond(place, 1)));
}

static bool is_never_valid(const X86Decoded *decoded) {
    const X86DecodedOperand *target = &decoded->operands[0];
    bool loads_cs = target->reg == X86_ES + CPU_CS && target->access & X86_WRITES;
    return loads_cs || x86_flow_of(decoded) == X86_FLOW_STOP;
}

/* The table gives a processor, such as 286, a coprocessor, such as 387, or a feature's name. */
static const char *describe_need(Arena *arena, const X86Decoded *decoded) {
    const char *feature = x86_strings + decoded->form->feature;
    if (text_ends_with(text_of(feature), TEXT("87")))
        return text_format(arena, "an x87 coprocessor (the %s or later)", feature).data;
    if (!text_ends_with(text_of(feature), TEXT("86")))
        return text_format(arena, "a processor with %s", feature).data;
    /* An old instruction is refused only for a size or a register that came with the 386. */
    bool is_old = decoded->form->level <= X86_LEVEL_186;
    bool is_wide = decoded->form->level == X86_LEVEL_386;
    return text_format(arena, "a %s", is_old || is_wide ? "386" : feature).data;
}

void pc_refuse_instruction(Pc *pc, const X86Decoded *decoded) {
    Arena *arena = &pc->step_arena;
    X86Instruction instruction;
    x86_restate(decoded, 16, pc_ip(pc), &instruction);
    Text spelling = x86_spell_instruction(arena, &instruction);
    if (is_never_valid(decoded)) {
        pc_stop_because(pc, PC_BAD_INSTRUCTION, "'%.*s' is an invalid instruction",
                        TEXT_ARGS(spelling));
        return;
    }
    pc_stop_because(pc, PC_BAD_INSTRUCTION,
                    "'%.*s' needs %s, and asm runs 16-bit programs with only the 186's integer "
                    "instructions; QEMU or DOSBox can run it",
                    TEXT_ARGS(spelling), describe_need(arena, decoded));
}

static bool is_after_boot_sector(const Pc *pc, uint32_t address) {
    uint32_t start = pc_load_address(pc);
    return pc->kind == PC_BOOT_SECTOR && address >= start + PC_SECTOR_SIZE &&
           address - start < pc->image_size;
}

void pc_refuse_running_on(Pc *pc) {
    const char *advice = "end it with 'mov ax, 4c00h' and 'int 21h'";
    if (pc->kind == PC_BOOT_SECTOR)
        advice = "end its code with 'jmp $'";
    if (pc->kind == PC_BOOT_SECTOR && pc->image_size > PC_SECTOR_SIZE)
        advice = "the BIOS loads only the first 512 bytes of a disk";
    pc_stop_because(pc, PC_REFUSED,
                    "the program runs on past its end, into memory where nothing was loaded; %s",
                    advice);
}

void pc_refuse_destination(Pc *pc) {
    enum { RESET_ADDRESS = 0xffff0 };
    PcPointer place = pc_next_instruction(pc);
    const char *reason = "where nothing was loaded or written";
    if (is_after_boot_sector(pc, pc_linear(place)))
        reason = "which is beyond the first 512 bytes; the BIOS loads only those";
    else if (pc_linear(place) == RESET_ADDRESS)
        reason = "which would restart a PC; that is not provided";
    pc_stop_because(pc, PC_REFUSED, "the program goes to %04x:%04x, %s", place.segment,
                    place.offset, reason);
}
