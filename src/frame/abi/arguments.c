#include "frame/abi/arguments.h"

/* NO_REG if those of its kind are used up. */
static Reg take_argument_register(const CallingConvention *convention, ArgumentsUsed *used,
                                  ArgumentType type, bool is_variadic) {
    bool is_vector = is_floating_type(type);
    if (convention->has_argument_slots) {
        if (used->general_count == convention->argument_count)
            return NO_REG;
        unsigned slot = used->general_count++;
        /* A variadic function reads even a double from the general register. */
        return is_vector && !is_variadic ? (Reg)(REG_XMM0 + slot) : convention->arguments[slot];
    }
    if (type == TYPE_LONG_DOUBLE)
        return NO_REG;
    if (is_vector && used->vector_count < convention->vector_argument_count)
        return (Reg)(REG_XMM0 + used->vector_count++);
    if (!is_vector && used->general_count < convention->argument_count)
        return convention->arguments[used->general_count++];
    return NO_REG;
}

static uint32_t size_on_stack(const CallingConvention *convention, ArgumentType type) {
    if (type == TYPE_LONG_DOUBLE)
        return convention->word_size == 8 ? 16 : 12;
    return type == TYPE_DOUBLE || type == TYPE_LONG_LONG ? 8 : convention->word_size;
}

ArgumentPlace place_next_argument(const CallingConvention *convention, ArgumentsUsed *used,
                                  ArgumentType type, bool is_variadic) {
    Reg reg = take_argument_register(convention, used, type, is_variadic);
    if (reg != NO_REG)
        return (ArgumentPlace){.reg = reg};
    uint32_t size = size_on_stack(convention, type);
    /* Only 64-bit code aligns an argument to more than a word. */
    if (convention->word_size == 8)
        used->stack_size = (uint32_t)align_up(used->stack_size, size);
    ArgumentPlace place = {NO_REG, convention->shadow_size + used->stack_size};
    used->stack_size += size;
    return place;
}
