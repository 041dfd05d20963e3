/* Jumps, loops, calls and returns. A near one changes ip, and a far one cs as well. */
#include "run/pc/access.h"

static bool has_far_target(const PcInstruction *instruction) {
    return x86_shapes[instruction->form->shape].parameters[0].required_marks &
           (X86_FAR | X86_COLON);
}

static PcPointer far_target(const Pc *pc, const PcInstruction *instruction) {
    if (instruction->operands[0].place == PC_IN_MEMORY)
        return pc_read_pointer(pc, pc_address_of(pc, instruction, 0));
    return (PcPointer){instruction->operands[0].value, instruction->operands[1].value};
}

/* A target that is written in the instruction is a distance from its end. */
static inline unsigned near_target(const Pc *pc, const PcInstruction *instruction) {
    unsigned value = pc_get(pc, instruction, 0);
    return instruction->operands[0].place == PC_IN_CODE ? pc_ip(pc) + value : value;
}

/* A jump changes nothing else, so one that goes to itself will always do so. */
static inline void jump(Pc *pc, const PcInstruction *instruction) {
    if (has_far_target(instruction))
        pc_jump_far(pc, far_target(pc, instruction));
    else
        pc_set_ip(pc, near_target(pc, instruction));
    if (pc->cpu.ip == pc->before.ip && pc->cpu.segments[CPU_CS] == pc->before.segments[CPU_CS])
        pc_wait_for_ever(pc);
}

/* The low four bits of the opcode are the condition: three choose a test, and one reverses it. */
static bool condition_holds(const Pc *pc, unsigned opcode) {
    enum { LESS = 1 << 15 }; /* a flag that the processor does not keep */
    static const uint16_t flags_tested[] = {
        CPU_OVERFLOW,         /* jo */
        CPU_CARRY,            /* jb */
        CPU_ZERO,             /* je */
        CPU_CARRY | CPU_ZERO, /* jbe */
        CPU_SIGN,             /* js */
        CPU_PARITY,           /* jp */
        LESS,                 /* jl */
        LESS | CPU_ZERO,      /* jle */
    };
    unsigned flags = pc->cpu.flags;
    if (pc_flag(pc, CPU_SIGN) != pc_flag(pc, CPU_OVERFLOW))
        flags |= LESS;
    bool is_any_set = flags & flags_tested[opcode / 2 % COUNT_OF(flags_tested)];
    bool is_reversed = opcode & 1;
    return is_any_set != is_reversed;
}

static void jump_on_condition(Pc *pc, const PcInstruction *instruction) {
    if (condition_holds(pc, instruction->form->opcode))
        jump(pc, instruction);
}

static void jump_if_cx_is_zero(Pc *pc, const PcInstruction *instruction) {
    if (pc_word(pc, X86_NUMBER_CX) == 0)
        jump(pc, instruction);
}

static inline void count_down(Pc *pc, const PcInstruction *instruction, bool may_go_on) {
    pc_add_to_word(pc, X86_NUMBER_CX, -1);
    if (may_go_on && pc_word(pc, X86_NUMBER_CX) != 0)
        pc_set_ip(pc, near_target(pc, instruction));
}

static void loop(Pc *pc, const PcInstruction *instruction) {
    count_down(pc, instruction, true);
}

static void loop_while_equal(Pc *pc, const PcInstruction *instruction) {
    count_down(pc, instruction, pc_flag(pc, CPU_ZERO));
}

static void loop_while_unequal(Pc *pc, const PcInstruction *instruction) {
    count_down(pc, instruction, !pc_flag(pc, CPU_ZERO));
}

/* The target is read first, since it may be on the stack. */
static void call(Pc *pc, const PcInstruction *instruction) {
    if (has_far_target(instruction)) {
        PcPointer target = far_target(pc, instruction);
        pc_push_far_return(pc);
        pc_jump_far(pc, target);
    } else {
        unsigned target = near_target(pc, instruction);
        pc_push(pc, pc_ip(pc));
        pc_set_ip(pc, target);
    }
}

static void drop_arguments(Pc *pc, const PcInstruction *instruction) {
    if (instruction->operand_count > 0)
        pc_add_to_word(pc, X86_NUMBER_SP, instruction->operands[0].value);
}

static void return_near(Pc *pc, const PcInstruction *instruction) {
    pc_set_ip(pc, pc_pop(pc));
    drop_arguments(pc, instruction);
}

static void return_far(Pc *pc, const PcInstruction *instruction) {
    pc_pop_far_return(pc);
    drop_arguments(pc, instruction);
}

void pc_define_branches(Pc *pc) {
    static const char conditional_jumps[][4] = {"jo", "jno", "jb", "jae", "je", "jne", "jbe", "ja",
                                                "js", "jns", "jp", "jnp", "jl", "jge", "jle", "jg"};
    for (size_t i = 0; i < COUNT_OF(conditional_jumps); i++)
        pc_define(pc, conditional_jumps[i], jump_on_condition);
    pc_define(pc, "jmp", jump);
    pc_define(pc, "jcxz", jump_if_cx_is_zero);
    pc_define(pc, "loop", loop);
    pc_define(pc, "loope", loop_while_equal);
    pc_define(pc, "loopne", loop_while_unequal);
    pc_define(pc, "call", call);
    pc_define(pc, "ret", return_near);
    pc_define(pc, "retf", return_far);
}
