/* String instructions. Each works on one element, at ds:si or es:di or both, and steps those
 * registers to the next. A prefix can change ds but not es. With rep, it does so cx times. */
#include "run/pc/access.h"

typedef void ElementOperation(Pc *pc, const PcInstruction *instruction);

static unsigned element_size(const PcInstruction *instruction) {
    return instruction->form->operand_bits == 16 ? PC_WORD : PC_BYTE;
}

/* Where the register points, before it steps on. */
static PcPointer next_element(Pc *pc, CpuSegment segment, unsigned number, unsigned size) {
    PcPointer element = pc_pointer(pc, segment, pc_word(pc, number));
    pc_add_to_word(pc, number, pc_flag(pc, CPU_DIRECTION) ? -(int)size : (int)size);
    return element;
}

static unsigned read_source(Pc *pc, const PcInstruction *instruction) {
    unsigned size = element_size(instruction);
    return pc_read(pc, next_element(pc, instruction->segment, X86_NUMBER_SI, size), size);
}

static void write_destination(Pc *pc, unsigned size, unsigned value) {
    pc_write(pc, next_element(pc, CPU_ES, X86_NUMBER_DI, size), size, value);
}

static void compare_with_destination(Pc *pc, unsigned size, unsigned value) {
    pc_compare(pc, value, pc_read(pc, next_element(pc, CPU_ES, X86_NUMBER_DI, size), size), size);
}

static void move_element(Pc *pc, const PcInstruction *instruction) {
    write_destination(pc, element_size(instruction), read_source(pc, instruction));
}

static void load_element(Pc *pc, const PcInstruction *instruction) {
    pc_set_part(pc, X86_NUMBER_AX, element_size(instruction), 0, read_source(pc, instruction));
}

static void store_element(Pc *pc, const PcInstruction *instruction) {
    unsigned size = element_size(instruction);
    write_destination(pc, size, pc_accumulator(pc, size));
}

static void compare_element(Pc *pc, const PcInstruction *instruction) {
    compare_with_destination(pc, element_size(instruction), read_source(pc, instruction));
}

static void scan_element(Pc *pc, const PcInstruction *instruction) {
    unsigned size = element_size(instruction);
    compare_with_destination(pc, size, pc_accumulator(pc, size));
}

/* For those that compare, rep means repe, and repne is its opposite. The rest treat both as rep. */
static inline void repeat(Pc *pc, const PcInstruction *instruction, ElementOperation *operation) {
    if (instruction->repeat == X86_NO_PREFIX) {
        operation(pc, instruction);
        return;
    }
    bool compares = operation == compare_element || operation == scan_element;
    bool wants_equal = instruction->repeat == X86_PREFIX_REP;
    while (pc_word(pc, X86_NUMBER_CX) != 0) {
        operation(pc, instruction);
        pc_add_to_word(pc, X86_NUMBER_CX, -1);
        if (compares && pc_flag(pc, CPU_ZERO) != wants_equal)
            return;
    }
}

static void move_string(Pc *pc, const PcInstruction *instruction) {
    repeat(pc, instruction, move_element);
}

static void load_string(Pc *pc, const PcInstruction *instruction) {
    repeat(pc, instruction, load_element);
}

static void store_string(Pc *pc, const PcInstruction *instruction) {
    repeat(pc, instruction, store_element);
}

static void compare_strings(Pc *pc, const PcInstruction *instruction) {
    repeat(pc, instruction, compare_element);
}

static void scan_string(Pc *pc, const PcInstruction *instruction) {
    repeat(pc, instruction, scan_element);
}

void pc_define_strings(Pc *pc) {
    pc_define(pc, "movsb", move_string);
    pc_define(pc, "movsw", move_string);
    pc_define(pc, "lodsb", load_string);
    pc_define(pc, "lodsw", load_string);
    pc_define(pc, "stosb", store_string);
    pc_define(pc, "stosw", store_string);
    pc_define(pc, "cmpsb", compare_strings);
    pc_define(pc, "cmpsw", compare_strings);
    pc_define(pc, "scasb", scan_string);
    pc_define(pc, "scasw", scan_string);
}
