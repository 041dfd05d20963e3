/* Values as a person would write them: by the source's names where they are addresses, and as
 * text or floating-point numbers where that is what they are. All results are in the scratch arena,
 * and end in a NUL. */
#ifndef RUN_VALUES_H
#define RUN_VALUES_H

#include "run/execution.h"

typedef enum NumberStyle { NUMBER_ANY, NUMBER_HEX, NUMBER_CHARACTER } NumberStyle;

Text show_hex(Execution *execution, uint64_t value);

/* `size` is 1, 2, 4 or 8. */
Text show_number(Execution *execution, uint64_t value, unsigned size, NumberStyle style);

/* As in "table+8"; empty if the address is in no part of the program. */
Text name_of_address(Execution *execution, uint64_t address);

/* By name if it has one, or else in hexadecimal. */
Text show_address(Execution *execution, uint64_t address);

/* `size` is 4, 8 or 10. */
Text show_float(Execution *execution, const uint8_t *bytes, unsigned size);

/* In brackets. */
Text show_list(Execution *execution, Span bytes, DataItem item, NumberStyle style);

/* One item alone, several in brackets, or bytes that look like text in quotes. */
Text show_items(Execution *execution, Span bytes, DataItem item, NumberStyle style);

/* The same for memory, of which only the start is shown if there is much. */
Text show_memory(Execution *execution, AddressRange range, DataItem item, NumberStyle style);

/* In quotes. The address itself is shown if it cannot be read. */
Text show_quoted(Execution *execution, AddressRange range);
Text show_string(Execution *execution, uint64_t address);

/* Up to its zero byte, or to `limit`. Empty if it cannot be read. */
Text read_program_string(Execution *execution, uint64_t address, size_t limit);

bool looks_like_text(Span bytes);

/* ITEM_BYTE if no integer has that size. */
DataItem integer_item(uint64_t size);

/* The instruction in NASM's syntax, with names for addresses. */
Text show_instruction(Execution *execution, const X86Decoded *decoded, uint64_t address);

/* With one space for each run of them, and nothing that a terminal would obey. */
Text show_source_text(Execution *execution, Text text);

/* As in "main.asm:12". */
Text show_place(Execution *execution, Place place);

/* The text of the line that made `address`, without its label or comment; or empty. */
Text statement_at(Execution *execution, uint64_t address);

/* The flags that programs test or set, in the order that they are shown. */
typedef struct FlagName {
    CpuFlag flag;
    char name[3];
} FlagName;

enum { NAMED_FLAG_COUNT = 7 };
extern const FlagName flag_names[NAMED_FLAG_COUNT];

static inline unsigned general_register_count(const Machine *machine) {
    return machine->bits == 64 ? CPU_GENERAL_COUNT : CPU_GENERAL_COUNT / 2;
}

/* The general registers in the order that people list them: rax, rbx, rcx... */
Reg listed_register(unsigned position);

static inline Text whole_register_name(const Machine *machine, Reg reg) {
    return x86_register_name(x86_general_register(reg, machine_word_size(machine)));
}

static inline const char *instruction_pointer_name(const Machine *machine) {
    if (machine->bits == 16)
        return "ip";
    return machine->bits == 64 ? "rip" : "eip";
}

#endif
