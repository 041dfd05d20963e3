/* An instruction in the form that is quickest to run: the function that does its work, and where
 * each operand is. fetch.c makes it from what the decoder says. */
#ifndef RUN_PC_INSTRUCTION_H
#define RUN_PC_INSTRUCTION_H

#include "run/pc/pc.h"
#include "x86/table.h"

typedef enum PcPlace { PC_IN_REGISTER, PC_IN_SEGMENT, PC_IN_MEMORY, PC_IN_CODE } PcPlace;

/* The sizes of operands, in bytes. */
enum { PC_BYTE = 1, PC_WORD = 2 };

/* A register that the 186 lacks, and so is always 0. It stands for no base or no index. */
enum { PC_ZERO_REGISTER = 8 };

typedef struct PcOperand {
    uint8_t place; /* PcPlace */
    uint8_t size;
    uint8_t number; /* of the whole register, or the CpuSegment */
    uint8_t shift;  /* 8 for ah, ch, dh and bh */
    uint8_t base, index;
    uint16_t value; /* the immediate, the displacement, or how far a branch goes */
} PcOperand;

typedef struct PcInstruction PcInstruction;

/* When it is called, ip is already past the instruction. */
typedef void PcOperation(Pc *pc, const PcInstruction *instruction);

enum { PC_MAX_OPERANDS = 3 };

struct PcInstruction {
    PcOperation *operation;
    const X86Form *form;
    PcOperand operands[PC_MAX_OPERANDS];
    uint8_t operand_count;
    uint8_t length;
    uint8_t segment; /* the CpuSegment of its memory operand, or of a string's source */
    X86Prefix repeat;
};

/* The instruction at cs:ip. If there is none that can run, it stops the program and is NULL. */
const PcInstruction *pc_fetch(Pc *pc);

/* Each group of instructions enters its operations in a table, by mnemonic. A constant table of so
 * many pointers would have to be relocated whenever asm starts, whatever it was asked to do. */
void pc_define(Pc *pc, const char *mnemonic, PcOperation *operation);

void pc_define_arithmetic(Pc *pc);
void pc_define_branches(Pc *pc);
void pc_define_decimal(Pc *pc);
void pc_define_moves(Pc *pc);
void pc_define_multiplication(Pc *pc);
void pc_define_shifts(Pc *pc);
void pc_define_stack(Pc *pc);
void pc_define_strings(Pc *pc);
void pc_define_system(Pc *pc);

#endif
