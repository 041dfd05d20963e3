/* Each function has an entry (FDE) whose instructions edit a row of rules, as the address advances
 * through its code. A row says where the CFA is (the stack pointer before the call), and from that
 * where the return address and each saved register are. frame/unwind/eh_frame.c writes these. */
#include "object/dwarf/read_frames.h"

#include "base/sort.h"
#include "object/dwarf/constants.h"
#include "object/dwarf/cursor.h"

#include <stdlib.h>

enum { LENGTH_SIZE = 4, STACK_POINTER_NUMBER = 4 };

/* What several FDEs share. */
typedef struct CommonEntry {
    uint64_t code_factor;
    int64_t data_factor;
    uint8_t pointer_encoding;
    bool has_augmentation, is_signal_frame;
    DwarfCursor instructions;
} CommonEntry;

typedef struct FunctionEntry {
    uint64_t start, end;
    CommonEntry common;
    DwarfCursor instructions;
} FunctionEntry;

struct FrameTable {
    Span section;
    uint64_t address;
    unsigned bits;
    VECTOR(FunctionEntry) functions; /* in order of address */
};

static uint64_t wrap_address(const FrameTable *table, uint64_t address) {
    return table->bits == 64 ? address : (uint32_t)address;
}

/* The entries */

static uint64_t read_pointer(const FrameTable *table, DwarfCursor *cursor, uint8_t encoding) {
    enum { SIZE_BITS = 0x07, IS_SIGNED = 0x08, BASE_BITS = 0x70 };
    const uint8_t sizes[SIZE_BITS + 1] = {(uint8_t)(table->bits / 8), 0, 2, 4, 8};
    uint64_t own_address = table->address + cursor->at;
    size_t size = sizes[encoding & SIZE_BITS];
    uint64_t value = size == 0 ? dwarf_read_leb128(cursor, encoding & IS_SIGNED)
                               : dwarf_read_fixed(cursor, size);
    if (size > 0 && (encoding & IS_SIGNED))
        value = (uint64_t)sign_extend(value, size);
    if ((encoding & BASE_BITS) == DW_EH_PE_pcrel)
        value += own_address;
    return wrap_address(table, value);
}

/* Each letter after the z has some data. */
static void read_augmentation(const FrameTable *table, const char *letters, DwarfCursor data,
                              CommonEntry *common) {
    for (const char *letter = letters + 1; *letter; letter++) {
        if (*letter == 'R')
            common->pointer_encoding = (uint8_t)dwarf_read_fixed(&data, 1);
        else if (*letter == 'P')
            read_pointer(table, &data, (uint8_t)dwarf_read_fixed(&data, 1));
        else if (*letter == 'L')
            dwarf_skip(&data, 1);
        else if (*letter == 'S')
            common->is_signal_frame = true;
    }
}

static CommonEntry read_common_entry(const FrameTable *table, uint64_t offset) {
    DwarfCursor rest = {table->section.data, MIN(offset, table->section.size), table->section.size};
    DwarfCursor entry = dwarf_read_block(&rest, dwarf_read_fixed(&rest, LENGTH_SIZE));
    dwarf_skip(&entry, LENGTH_SIZE + 1); /* the 0 that makes it a CIE, and its version */
    const char *letters = dwarf_read_string(&entry);
    CommonEntry common = {.has_augmentation = letters[0] == 'z'};
    common.code_factor = dwarf_read_unsigned(&entry);
    common.data_factor = dwarf_read_signed(&entry);
    dwarf_read_unsigned(&entry); /* the number of the return address */
    if (common.has_augmentation) {
        DwarfCursor data = dwarf_read_block(&entry, dwarf_read_unsigned(&entry));
        read_augmentation(table, letters, data, &common);
    }
    common.instructions = entry;
    return common;
}

static FunctionEntry read_function_entry(const FrameTable *table, DwarfCursor entry,
                                         uint64_t common_offset) {
    enum { FORMAT_BITS = 0x0f };
    FunctionEntry function = {.common = read_common_entry(table, common_offset)};
    uint8_t encoding = function.common.pointer_encoding;
    function.start = read_pointer(table, &entry, encoding);
    function.end = function.start + read_pointer(table, &entry, encoding & FORMAT_BITS);
    if (function.common.has_augmentation)
        dwarf_skip(&entry, dwarf_read_unsigned(&entry));
    function.instructions = entry;
    return function;
}

static int compare_function_entries(const void *first, const void *second) {
    const FunctionEntry *a = first;
    const FunctionEntry *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

FrameTable *dwarf_read_frames(Job *job, Span section, uint64_t address, unsigned bits) {
    FrameTable *table = ARENA_NEW(&job->arena, FrameTable);
    *table = (FrameTable){.section = section, .address = address, .bits = bits};
    DwarfCursor rest = {section.data, 0, section.size};
    while (dwarf_has_more(&rest)) {
        DwarfCursor entry = dwarf_read_block(&rest, dwarf_read_fixed(&rest, LENGTH_SIZE));
        uint64_t field = entry.at;
        uint64_t distance = dwarf_read_fixed(&entry, LENGTH_SIZE); /* back to its CIE */
        if (distance != 0)
            VECTOR_PUSH(job, &table->functions,
                        read_function_entry(table, entry, field - distance));
    }
    VECTOR_SORT(job, &table->functions, compare_function_entries);
    return table;
}

static int compare_address_with_entry(const void *key, const void *item) {
    uint64_t address = *(const uint64_t *)key;
    const FunctionEntry *function = item;
    return (address >= function->end) - (address < function->start);
}

static const FunctionEntry *find_function_entry(const FrameTable *table, uint64_t address) {
    return VECTOR_SEARCH(&address, &table->functions, compare_address_with_entry);
}

bool dwarf_has_frame(const FrameTable *table, uint64_t address) {
    return find_function_entry(table, address) != NULL;
}

/* Building the row */

typedef enum RecoveryKind {
    RECOVER_UNCHANGED,
    RECOVER_NEVER,
    RECOVER_FROM_FRAME,      /* it is at the CFA plus `offset` */
    RECOVER_FROM_REGISTER,   /* it is `base` plus `offset` */
    RECOVER_FROM_EXPRESSION, /* it is at the address that `expression` gives */
    RECOVER_BY_EXPRESSION,   /* it is what `expression` gives */
} RecoveryKind;

typedef struct RecoveryRule {
    RecoveryKind kind;
    uint64_t base;
    int64_t offset;
    DwarfCursor expression;
} RecoveryRule;

typedef struct RecoveryRow {
    RecoveryRule cfa;
    RecoveryRule registers[DWARF_REGISTER_COUNT];
} RecoveryRow;

enum { MOST_REMEMBERED_ROWS = 4 };

typedef struct RowBuilder {
    const CommonEntry *common;
    DwarfCursor cursor;
    uint64_t address;
    RecoveryRow row, first_row, remembered[MOST_REMEMBERED_ROWS];
    size_t remembered_count;
    bool has_failed;
} RowBuilder;

static void set_rule(RowBuilder *builder, uint64_t number, RecoveryRule rule) {
    if (number < DWARF_REGISTER_COUNT)
        builder->row.registers[number] = rule;
}

static void restore_rule(RowBuilder *builder, uint64_t number) {
    if (number < DWARF_REGISTER_COUNT)
        set_rule(builder, number, builder->first_row.registers[number]);
}

static int64_t read_factored(RowBuilder *builder, bool is_signed) {
    int64_t value = (int64_t)dwarf_read_leb128(&builder->cursor, is_signed);
    return wrapping_multiply(value, builder->common->data_factor);
}

static RecoveryRule read_frame_rule(RowBuilder *builder, bool is_signed) {
    return (RecoveryRule){RECOVER_FROM_FRAME, .offset = read_factored(builder, is_signed)};
}

static RecoveryRule read_expression_rule(RowBuilder *builder, RecoveryKind kind) {
    uint64_t size = dwarf_read_unsigned(&builder->cursor);
    return (RecoveryRule){kind, .expression = dwarf_read_block(&builder->cursor, size)};
}

static void advance(RowBuilder *builder, uint64_t distance) {
    builder->address += distance * builder->common->code_factor;
}

/* Each of these has a register's number for its first operand. */
static bool run_register_instruction(RowBuilder *builder, unsigned opcode) {
    DwarfCursor *cursor = &builder->cursor;
    RecoveryRule *cfa = &builder->row.cfa;
    uint64_t number = dwarf_read_unsigned(cursor);
    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_rule(builder, number, read_frame_rule(builder, opcode == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_restore_extended:
        restore_rule(builder, number);
        return true;
    case DW_CFA_undefined:
        set_rule(builder, number, (RecoveryRule){.kind = RECOVER_NEVER});
        return true;
    case DW_CFA_same_value:
        set_rule(builder, number, (RecoveryRule){.kind = RECOVER_UNCHANGED});
        return true;
    case DW_CFA_register:
        set_rule(builder, number,
                 (RecoveryRule){RECOVER_FROM_REGISTER, .base = dwarf_read_unsigned(cursor)});
        return true;
    case DW_CFA_expression:
        set_rule(builder, number, read_expression_rule(builder, RECOVER_FROM_EXPRESSION));
        return true;
    case DW_CFA_val_expression:
        set_rule(builder, number, read_expression_rule(builder, RECOVER_BY_EXPRESSION));
        return true;
    case DW_CFA_def_cfa:
        *cfa = (RecoveryRule){RECOVER_FROM_REGISTER, number,
                              .offset = (int64_t)dwarf_read_unsigned(cursor)};
        return true;
    case DW_CFA_def_cfa_sf:
        *cfa =
            (RecoveryRule){RECOVER_FROM_REGISTER, number, .offset = read_factored(builder, true)};
        return true;
    case DW_CFA_def_cfa_register:
        *cfa = (RecoveryRule){RECOVER_FROM_REGISTER, number, .offset = cfa->offset};
        return true;
    default:
        return false;
    }
}

static bool run_long_instruction(RowBuilder *builder, unsigned opcode) {
    DwarfCursor *cursor = &builder->cursor;
    switch (opcode) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_GNU_args_size:
        dwarf_read_unsigned(cursor);
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        advance(builder, dwarf_read_fixed(cursor, 1U << (opcode - DW_CFA_advance_loc1)));
        return true;
    case DW_CFA_def_cfa_offset:
        builder->row.cfa.offset = (int64_t)dwarf_read_unsigned(cursor);
        return true;
    case DW_CFA_def_cfa_offset_sf:
        builder->row.cfa.offset = read_factored(builder, true);
        return true;
    case DW_CFA_def_cfa_expression:
        builder->row.cfa = read_expression_rule(builder, RECOVER_BY_EXPRESSION);
        return true;
    case DW_CFA_remember_state:
        if (builder->remembered_count == MOST_REMEMBERED_ROWS)
            return false;
        builder->remembered[builder->remembered_count++] = builder->row;
        return true;
    case DW_CFA_restore_state:
        if (builder->remembered_count == 0)
            return false;
        builder->row = builder->remembered[--builder->remembered_count];
        return true;
    default:
        return run_register_instruction(builder, opcode);
    }
}

static void run_instructions(RowBuilder *builder, DwarfCursor instructions, uint64_t address) {
    enum { OPERAND_BITS = 0x3f };
    builder->cursor = instructions;
    while (dwarf_has_more(&builder->cursor) && builder->address <= address &&
           !builder->has_failed) {
        unsigned byte = (unsigned)dwarf_read_fixed(&builder->cursor, 1);
        unsigned operand = byte & OPERAND_BITS;
        unsigned short_opcode = byte - operand;
        if (short_opcode == DW_CFA_advance_loc)
            advance(builder, operand);
        else if (short_opcode == DW_CFA_offset)
            set_rule(builder, operand, read_frame_rule(builder, false));
        else if (short_opcode == DW_CFA_restore)
            restore_rule(builder, operand);
        else
            builder->has_failed = !run_long_instruction(builder, byte);
    }
}

static bool build_row(const FunctionEntry *function, uint64_t address, RecoveryRow *row) {
    RowBuilder builder = {.common = &function->common, .address = function->start};
    run_instructions(&builder, function->common.instructions, address);
    builder.first_row = builder.row;
    run_instructions(&builder, function->instructions, address);
    *row = builder.row;
    return !builder.has_failed;
}

/* Applying the row */

typedef struct FrameRecovery {
    const FrameTable *table;
    WordReader memory;
    UnwoundRegisters callee;
    uint64_t cfa;
} FrameRecovery;

static bool load_word(const FrameRecovery *recovery, uint64_t address, uint64_t *value) {
    address = wrap_address(recovery->table, address);
    return recovery->memory.read(recovery->memory.context, address, value);
}

static bool register_plus(const FrameRecovery *recovery, uint64_t number, int64_t offset,
                          uint64_t *value) {
    if (number >= DWARF_REGISTER_COUNT || !recovery->callee.is_known[number])
        return false;
    *value = wrap_address(recovery->table, recovery->callee.values[number] + (uint64_t)offset);
    return true;
}

/* Frames need only a chain of loads and sums, so one value and one constant stand for the stack. */
static bool evaluate_expression(const FrameRecovery *recovery, DwarfCursor code, uint64_t *value) {
    uint64_t constant = 0;
    *value = recovery->cfa;
    bool is_known = true;
    while (is_known && dwarf_has_more(&code)) {
        uint64_t operation = dwarf_read_fixed(&code, 1);
        uint64_t number = operation - DW_OP_breg0;
        if (operation == DW_OP_deref)
            is_known = load_word(recovery, *value, value);
        else if (operation == DW_OP_consts)
            constant = (uint64_t)dwarf_read_signed(&code);
        else if (operation == DW_OP_plus)
            *value += constant;
        else if (operation == DW_OP_plus_uconst)
            *value += dwarf_read_unsigned(&code);
        else
            is_known = register_plus(recovery, number, dwarf_read_signed(&code), value);
    }
    return is_known;
}

static bool recover(const FrameRecovery *recovery, const RecoveryRule *rule, uint64_t *value) {
    switch (rule->kind) {
    case RECOVER_FROM_FRAME:
        return load_word(recovery, recovery->cfa + (uint64_t)rule->offset, value);
    case RECOVER_FROM_REGISTER:
        return register_plus(recovery, rule->base, rule->offset, value);
    case RECOVER_FROM_EXPRESSION:
        return evaluate_expression(recovery, rule->expression, value) &&
               load_word(recovery, *value, value);
    case RECOVER_BY_EXPRESSION:
        return evaluate_expression(recovery, rule->expression, value);
    default:
        return false;
    }
}

UnwindOutcome dwarf_unwind(const FrameTable *table, uint64_t address, WordReader memory,
                           UnwoundRegisters *registers) {
    const DwarfNumbering *numbering = dwarf_numbering(table->bits);
    const FunctionEntry *function = find_function_entry(table, address);
    RecoveryRow row;
    if (!function || !build_row(function, address, &row))
        return UNWIND_UNKNOWN;
    if (row.registers[numbering->return_address].kind == RECOVER_NEVER)
        return UNWIND_OUTERMOST;
    FrameRecovery recovery = {table, memory, .callee = *registers};
    uint64_t cfa;
    if (!recover(&recovery, &row.cfa, &cfa))
        return UNWIND_UNKNOWN;
    recovery.cfa = cfa;

    UnwoundRegisters caller = *registers;
    caller.values[numbering->general[STACK_POINTER_NUMBER]] = cfa;
    caller.is_known[numbering->return_address] = false;
    caller.was_interrupted = function->common.is_signal_frame;
    for (size_t i = 0; i < DWARF_REGISTER_COUNT; i++)
        if (row.registers[i].kind != RECOVER_UNCHANGED)
            caller.is_known[i] = recover(&recovery, &row.registers[i], &caller.values[i]);
    if (!caller.is_known[numbering->return_address])
        return UNWIND_UNKNOWN;
    *registers = caller;
    return UNWOUND;
}
