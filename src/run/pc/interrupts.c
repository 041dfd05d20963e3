/* An interrupt pushes the flags, cs and ip, and goes where its entry in the vector table points.
 *
 * At first, entry n points to byte n of the ROM, and arriving there runs our service. So a program
 * can put its own handler in the table, and pass calls on to the old one, just as on a PC. */
#include "run/pc/access.h"

static PcPointer entry_of(uint8_t vector) {
    return (PcPointer){0, (uint16_t)(vector * 2 * PC_WORD)};
}

static PcPointer rom_handler_of(uint8_t vector) {
    return (PcPointer){PC_ROM_SEGMENT, vector};
}

PcPointer pc_handler_of(const Pc *pc, uint8_t vector) {
    return pc_read_pointer(pc, entry_of(vector));
}

void pc_set_handler(Pc *pc, uint8_t vector, PcPointer handler) {
    pc_write(pc, entry_of(vector), PC_WORD, handler.offset);
    pc_write(pc, pc_beyond(entry_of(vector), PC_WORD), PC_WORD, handler.segment);
}

bool pc_has_own_handler(const Pc *pc, uint8_t vector) {
    return pc_handler_of(pc, vector).segment != PC_ROM_SEGMENT;
}

void pc_install_vectors(Pc *pc) {
    enum { IRET = 0xcf };
    for (unsigned vector = 0; vector < PC_VECTOR_COUNT; vector++) {
        PcPointer handler = rom_handler_of((uint8_t)vector);
        pc_set_handler(pc, (uint8_t)vector, handler);
        pc->memory[pc_linear(handler)] = IRET;
    }
    /* The table is not code, so a jump to address 0 should be caught. */
    memset(pc->is_set, false, PC_VECTOR_COUNT * 2 * PC_WORD);
}

void pc_interrupt(Pc *pc, uint8_t vector) {
    PcPointer handler = pc_handler_of(pc, vector);
    pc_push(pc, pc->cpu.flags);
    pc_push_far_return(pc);
    pc_set_flags(pc, CPU_INTERRUPTS | CPU_TRAP, 0);
    pc_jump_far(pc, handler);
    pc->skips_trap = true;
}

void pc_fault(Pc *pc, uint8_t vector) {
    pc_set_ip(pc, (unsigned)pc->before.ip);
    pc_interrupt(pc, vector);
}

void pc_return_from_interrupt(Pc *pc) {
    pc_pop_far_return(pc);
    pc_set_flags(pc, PC_ALL_FLAGS, pc_pop(pc));
}

/* The BIOS's own handler does nothing. */
void pc_trap(Pc *pc) {
    if (!pc->skips_trap && !pc_has_stopped(pc) && pc_has_own_handler(pc, PC_TRAP_VECTOR))
        pc_interrupt(pc, PC_TRAP_VECTOR);
}

/* It returns before it serves, so that a service can leave a result in the caller's flags. */
void pc_enter_rom(Pc *pc) {
    uint16_t vector = pc_ip(pc);
    if (vector >= PC_VECTOR_COUNT || pc_has_stopped(pc))
        return;
    pc_return_from_interrupt(pc);
    pc_serve(pc, (uint8_t)vector, pc_high(pc, X86_NUMBER_AX));
}
