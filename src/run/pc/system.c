/* Instructions that deal with the world outside the program: interrupts, halting and ports. No
 * device here has a port, and none ever interrupts. */
#include "run/pc/access.h"

static void interrupt(Pc *pc, const PcInstruction *instruction) {
    pc_interrupt(pc, (uint8_t)pc_get(pc, instruction, 0));
}

static void interrupt_for_breakpoint(Pc *pc, UNUSED const PcInstruction *instruction) {
    pc_interrupt(pc, PC_BREAKPOINT_VECTOR);
}

static void interrupt_on_overflow(Pc *pc, UNUSED const PcInstruction *instruction) {
    if (pc_flag(pc, CPU_OVERFLOW))
        pc_interrupt(pc, PC_OVERFLOW_VECTOR);
}

static void return_from_interrupt(Pc *pc, UNUSED const PcInstruction *instruction) {
    pc_return_from_interrupt(pc);
}

static void check_bounds(Pc *pc, const PcInstruction *instruction) {
    PcPointer bounds = pc_address_of(pc, instruction, 1);
    int64_t lowest = sign_extend(pc_read_word(pc, bounds), PC_WORD);
    int64_t highest = sign_extend(pc_read_word(pc, pc_beyond(bounds, PC_WORD)), PC_WORD);
    int64_t index = sign_extend(pc_get(pc, instruction, 0), PC_WORD);
    if (index < lowest || index > highest)
        pc_fault(pc, PC_BOUND_VECTOR);
}

/* On a PC, a program that has its own handler for the timer or the keyboard would not be done. */
void pc_wait_for_ever(Pc *pc) {
    static const uint8_t vectors[] = {PC_TIMER_VECTOR, PC_KEY_PRESS_VECTOR, PC_TICK_VECTOR};
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        if (pc_flag(pc, CPU_INTERRUPTS) && pc_has_own_handler(pc, vectors[i])) {
            pc_stop_because(pc, PC_REFUSED,
                            "the program waits for its handler of int %02Xh (%s) to be called, but "
                            "hardware interrupts are not provided; QEMU or DOSBox can run it",
                            vectors[i], pc_interrupt_name(vectors[i]));
            return;
        }
    }
    pc_exit(pc, 0);
}

static bool only_waits(X86Mnemonic mnemonic) {
    Text name = x86_mnemonic_name(mnemonic);
    return mnemonic == X86_HLT || mnemonic == X86_NOP || text_equal(name, TEXT("sti")) ||
           text_equal(name, TEXT("cli"));
}

/* Whether the next few instructions come back to this one, with nothing done on the way. */
static bool is_in_idle_loop(const Pc *pc) {
    enum { LONGEST_IDLE_LOOP = 8 };
    uint16_t ip = pc_ip(pc);
    for (unsigned i = 0; i < LONGEST_IDLE_LOOP; i++) {
        X86Decoded decoded;
        if (!pc_decode_at(pc, ip, &decoded))
            return false;
        if (decoded.mnemonic == X86_JMP && decoded.operands[0].relative)
            ip = (uint16_t)x86_target_of(&decoded, &decoded.operands[0], ip);
        else if (only_waits(decoded.mnemonic))
            ip += decoded.length;
        else
            return false;
        if (ip == pc->before.ip)
            return true;
    }
    return false;
}

/* If interrupts are on, a PC's timer soon wakes the processor, and it goes on. */
static void halt(Pc *pc, UNUSED const PcInstruction *instruction) {
    if (!pc_flag(pc, CPU_INTERRUPTS) || is_in_idle_loop(pc))
        pc_wait_for_ever(pc);
}

static void refuse_port(Pc *pc, const char *verb, unsigned port) {
    pc_stop_because(pc, PC_REFUSED,
                    "the program %s port %02Xh, but ports are not provided; QEMU or DOSBox can "
                    "run it",
                    verb, port);
}

static void read_port(Pc *pc, const PcInstruction *instruction) {
    refuse_port(pc, "reads", pc_get(pc, instruction, 1));
}

static void write_port(Pc *pc, const PcInstruction *instruction) {
    refuse_port(pc, "writes to", pc_get(pc, instruction, 0));
}

static void read_port_to_string(Pc *pc, UNUSED const PcInstruction *instruction) {
    refuse_port(pc, "reads", pc_word(pc, X86_NUMBER_DX));
}

static void write_string_to_port(Pc *pc, UNUSED const PcInstruction *instruction) {
    refuse_port(pc, "writes to", pc_word(pc, X86_NUMBER_DX));
}

void pc_define_system(Pc *pc) {
    pc_define(pc, "int", interrupt);
    pc_define(pc, "int3", interrupt_for_breakpoint);
    pc_define(pc, "into", interrupt_on_overflow);
    pc_define(pc, "iret", return_from_interrupt);
    pc_define(pc, "bound", check_bounds);
    pc_define(pc, "hlt", halt);
    pc_define(pc, "in", read_port);
    pc_define(pc, "out", write_port);
    pc_define(pc, "insb", read_port_to_string);
    pc_define(pc, "insw", read_port_to_string);
    pc_define(pc, "outsb", write_string_to_port);
    pc_define(pc, "outsw", write_string_to_port);
}
