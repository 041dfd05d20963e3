#include "run/calls.h"

#include "frame/abi/arguments.h"
#include "run/values.h"

#include <inttypes.h>

enum { LONGEST_FORMAT = 4096 };

/* Hands out the places of one argument after another. */
typedef struct ArgumentCursor {
    Execution *execution;
    DescribedCall *call;
    const CpuState *cpu;
    RegSet known;
    unsigned word_size;
    ArgumentsUsed used;
} ArgumentCursor;

static unsigned call_word_size(const Execution *execution, CallKind kind) {
    return kind == CALL_INT_0X80 ? 4 : machine_word_size(execution->machine);
}

static unsigned size_of_type(ArgumentType type, unsigned word_size) {
    switch (type) {
    case TYPE_CHARACTER:
    case TYPE_INT:
    case TYPE_UNSIGNED:
    case TYPE_FLAGS:
    case TYPE_FLOAT:
        return 4;
    case TYPE_LONG_LONG:
    case TYPE_DOUBLE:
        return 8;
    case TYPE_LONG_DOUBLE:
        return CPU_X87_SIZE;
    default:
        return word_size;
    }
}

static ArgumentPlace place_of_next(ArgumentCursor *cursor, ArgumentType type, bool is_variadic) {
    if (cursor->call->kind == CALL_FUNCTION)
        return place_next_argument(cursor->execution->convention, &cursor->used, type, is_variadic);
    return (ArgumentPlace){
        .reg = system_call_register(8 * cursor->word_size, cursor->used.general_count++)};
}

static LiveArgument *add_argument(ArgumentCursor *cursor, PrototypeParameter parameter,
                                  bool is_variadic) {
    DescribedCall *call = cursor->call;
    ArgumentPlace place = place_of_next(cursor, parameter.type, is_variadic);
    LiveArgument *argument = &call->arguments[call->argument_count++];
    *argument = (LiveArgument){
        .parameter = parameter,
        .is_variadic = is_variadic,
        .reg = place.reg,
        .size = size_of_type(parameter.type, cursor->word_size),
    };
    if (argument->reg == NO_REG) {
        argument->stack_address = linear_sp(cursor->cpu) + cursor->word_size + place.offset;
        argument->is_known =
            machine_read_number(cursor->execution->machine, argument->stack_address,
                                MIN(argument->size, 8), &argument->value);
    } else {
        argument->is_known = has_reg(cursor->known, argument->reg);
        if (!is_vector_reg(argument->reg))
            argument->value = cursor->cpu->general[argument->reg] & x86_width_mask(argument->size);
    }
    return argument;
}

static DataItem item_stored_by(const FormatArgument *conversion) {
    static const DataItem floats[] = {
        [TYPE_FLOAT] = ITEM_FLOAT, [TYPE_DOUBLE] = ITEM_DOUBLE, [TYPE_LONG_DOUBLE] = ITEM_EXTENDED};
    if (is_floating_type(conversion->stored_type))
        return floats[conversion->stored_type];
    return is_pointer_type(conversion->stored_type) ? ITEM_BYTE
                                                    : integer_item(conversion->stored_size);
}

static void add_format_arguments(ArgumentCursor *cursor, const LiveArgument *format) {
    FormatReader reader = {
        .rest = read_program_string(cursor->execution, format->value, LONGEST_FORMAT),
        .is_scanf = format->parameter.type == TYPE_SCANF_FORMAT,
        .pointer_size = (uint8_t)cursor->word_size,
        .has_32_bit_long = is_on_windows(cursor->execution),
    };
    FormatArgument wanted;
    while (cursor->call->argument_count < MOST_LIVE_ARGUMENTS &&
           next_format_argument(&reader, &wanted)) {
        PrototypeParameter parameter = {.name = wanted.conversion, .type = wanted.type};
        add_argument(cursor, parameter, true)->stored_item = item_stored_by(&wanted);
    }
}

static void add_arguments(Execution *execution, const Prototype *prototype, const CpuState *cpu,
                          RegSet known, DescribedCall *call) {
    ArgumentCursor cursor = {execution, call, cpu, known,
                             .word_size = call_word_size(execution, call->kind)};
    call->has_prototype = !prototype->has_only_name;
    call->result = prototype->result;
    for (unsigned i = 0; i < prototype->parameter_count; i++) {
        const LiveArgument *argument = add_argument(&cursor, prototype->parameters[i], false);
        ArgumentType type = argument->parameter.type;
        if ((type == TYPE_PRINTF_FORMAT || type == TYPE_SCANF_FORMAT) && argument->is_known)
            add_format_arguments(&cursor, argument);
    }
}

void describe_function_call(Execution *execution, Text name, const CpuState *entry, RegSet known,
                            DescribedCall *call) {
    *call = (DescribedCall){.kind = CALL_FUNCTION, .name = name};
    Prototype prototype;
    if (find_library_function(name, &prototype))
        add_arguments(execution, &prototype, entry, known, call);
}

bool describe_system_call(Execution *execution, const LiveInstruction *live, DescribedCall *call) {
    enum { LINUX_VECTOR = 0x80 };
    const X86Decoded *decoded = &live->decoded;
    bool is_int_0x80 =
        decoded->mnemonic == X86_INT && (uint8_t)decoded->operands[0].value == LINUX_VECTOR;
    bool is_on_linux = execution->machine->bits > 16 && !is_on_windows(execution);
    if (!is_on_linux || (!is_int_0x80 && decoded->mnemonic != X86_SYSCALL))
        return false;
    uint32_t number = (uint32_t)live->cpu.general[REG_AX];
    *call = (DescribedCall){.kind = is_int_0x80 ? CALL_INT_0X80 : CALL_SYSCALL};
    Prototype prototype;
    if (find_system_call(8 * call_word_size(execution, call->kind), number, &prototype)) {
        call->name = prototype.name;
        add_arguments(execution, &prototype, &live->cpu, ALL_REGS, call);
    } else {
        call->name = say(execution, "system_call_%" PRIu32, number);
    }
    return true;
}

/* Showing them */

static Text show_typed(Execution *execution, ArgumentType type, uint64_t value, unsigned size) {
    value &= x86_width_mask(size);
    switch (type) {
    case TYPE_CHARACTER:
        return show_number(execution, value, size, NUMBER_CHARACTER);
    case TYPE_INT:
    case TYPE_LONG:
    case TYPE_LONG_LONG:
        return say(execution, "%" PRId64, sign_extend(value, size));
    case TYPE_UNSIGNED:
    case TYPE_SIZE:
        return say(execution, "%" PRIu64, value);
    case TYPE_FLAGS:
        return show_number(execution, value, size, NUMBER_HEX);
    case TYPE_STRING:
    case TYPE_PRINTF_FORMAT:
    case TYPE_SCANF_FORMAT:
        return value == 0 ? TEXT("NULL") : show_string(execution, value);
    default:
        return value == 0 ? TEXT("NULL") : show_address(execution, value);
    }
}

static Text show_float_argument(Execution *execution, const LiveArgument *argument) {
    Machine *machine = execution->machine;
    if (argument->reg == NO_REG) {
        uint8_t bytes[CPU_X87_SIZE] = {0};
        machine_read(machine, argument->stack_address, bytes, argument->size);
        return show_float(execution, bytes, argument->size);
    }
    FloatState floats;
    machine->kind->read_floats(machine, &floats);
    return show_float(execution, floats.vectors[argument->reg - REG_XMM0], argument->size);
}

/* The product of the sizes that follow it, as with fwrite; or 0 if none does. */
static uint64_t source_size(const DescribedCall *call, const LiveArgument *source) {
    uint64_t size = 0;
    for (const LiveArgument *next = source + 1; next < call->arguments + call->argument_count;
         next++)
        if (next->parameter.type == TYPE_SIZE)
            size = size == 0 ? next->value : size * next->value;
    return size;
}

static Text show_argument(Execution *execution, const DescribedCall *call,
                          const LiveArgument *argument) {
    ArgumentType type = argument->parameter.type;
    if (!argument->is_known)
        return TEXT("?");
    if (is_floating_type(type))
        return show_float_argument(execution, argument);
    if (type == TYPE_SOURCE && source_size(call, argument) > 0)
        return show_quoted(execution, (AddressRange){argument->value, source_size(call, argument)});
    return show_typed(execution, type, argument->value, argument->size);
}

Text show_call_text(Execution *execution, const DescribedCall *call) {
    Text list = call->has_prototype ? TEXT("") : TEXT("...");
    for (size_t i = 0; i < call->argument_count; i++) {
        Text argument = show_argument(execution, call, &call->arguments[i]);
        list = add_word(execution, list, ", ", argument);
    }
    return say(execution, "%.*s(%s)", TEXT_ARGS(call->name), list.data);
}

Text system_error_text(Execution *execution, int64_t result) {
    enum { LAST_ERROR_NUMBER = 4095 };
    if (result >= 0 || result < -LAST_ERROR_NUMBER)
        return TEXT("");
    return say(execution, "%" PRId64 " (%s)", result, strerror((int)-result));
}

static Text show_float_result(Execution *execution, ArgumentType type) {
    Machine *machine = execution->machine;
    FloatState floats;
    machine->kind->read_floats(machine, &floats);
    if (machine->bits == 32 || type == TYPE_LONG_DOUBLE)
        return show_float(execution, floats.x87[0], CPU_X87_SIZE);
    return show_float(execution, floats.vectors[0], size_of_type(type, 8));
}

Text show_call_result(Execution *execution, const DescribedCall *call) {
    const CpuState *cpu = execution->machine->cpu;
    unsigned word_size = call_word_size(execution, call->kind);
    uint64_t value = cpu->general[REG_AX];
    Text error = system_error_text(execution, sign_extend(value, word_size));
    if (call->kind != CALL_FUNCTION && error.length > 0)
        return error;
    if (!call->has_prototype)
        return show_number(execution, value, word_size, NUMBER_ANY);
    if (call->result == TYPE_VOID)
        return TEXT("");
    if (is_floating_type(call->result))
        return show_float_result(execution, call->result);
    bool is_32_bit_long = call->result == TYPE_LONG && is_on_windows(execution);
    unsigned size = size_of_type(is_32_bit_long ? TYPE_INT : call->result, word_size);
    if (size > word_size)
        value |= cpu->general[REG_DX] << 32;
    return show_typed(execution, call->result, value, size);
}
