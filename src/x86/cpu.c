/* The `cpu` directive: a processor, which bounds the instructions, and flags, which choose between
 * VEX and EVEX. */
#include "x86/table.h"

typedef struct Processor {
    char name[12];
    uint8_t level;
} Processor;

static const Processor processors[] = {
    {"8086", X86_LEVEL_8086},
    {"186", X86_LEVEL_186},
    {"286", X86_LEVEL_286},
    {"386", X86_LEVEL_386},
    {"486", X86_LEVEL_486},
    {"586", X86_LEVEL_586},
    {"pentium", X86_LEVEL_586},
    {"pentiummmx", X86_LEVEL_586},
    {"686", X86_LEVEL_686},
    {"p6", X86_LEVEL_686},
    {"ppro", X86_LEVEL_686},
    {"pentiumpro", X86_LEVEL_686},
    {"p2", X86_LEVEL_686},
    {"pentiumii", X86_LEVEL_686},
    {"p3", X86_LEVEL_P3},
    {"katmai", X86_LEVEL_P3},
    {"p4", X86_LEVEL_P4},
    {"willamette", X86_LEVEL_P4},
    {"prescott", X86_LEVEL_PRESCOTT},
    {"x64", X86_LEVEL_X64},
    {"x86-64", X86_LEVEL_X64},
    {"nehalem", X86_LEVEL_NEHALEM},
    {"westmere", X86_LEVEL_WESTMERE},
    {"sandybridge", X86_LEVEL_SANDY_BRIDGE},
    {"ivybridge", X86_LEVEL_LATER},
    {"ia64", X86_LEVEL_IA64},
    {"ia-64", X86_LEVEL_IA64},
    {"itanium", X86_LEVEL_IA64},
    {"itanic", X86_LEVEL_IA64},
    {"merced", X86_LEVEL_IA64},
    {"any", X86_ANY_LEVEL},
    {"all", X86_ANY_LEVEL},
    {"default", X86_ANY_LEVEL},
};

typedef struct Switch {
    char name[8];
    uint8_t flag; /* set when the switch is not at its default */
    bool on_by_default;
} Switch;

static const Switch switches[] = {
    {"vex", X86_CPU_NO_VEX, true},
    {"evex", X86_CPU_NO_EVEX, true},
    {"latevex", X86_CPU_LATE_VEX, false},
};

/* Naming a processor also resets the flags. */
static bool select_processor(X86Cpu *cpu, Text word) {
    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        if (text_equal_ignoring_case(word, text_of(processors[i].name))) {
            bool everything = text_equal_ignoring_case(word, TEXT("all")) ||
                              text_equal_ignoring_case(word, TEXT("any"));
            *cpu = (X86Cpu){processors[i].level, everything ? X86_CPU_LATE_VEX : 0};
            return true;
        }
    }
    return false;
}

/* `sign` is + for on, - for off and * for the default. */
static bool set_switch(X86Cpu *cpu, Text word, char sign) {
    bool negated = word.length > 2 && text_equal_ignoring_case((Text){word.data, 2}, TEXT("no"));
    Text name = negated ? text_from(word, 2) : word;
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (text_equal_ignoring_case(name, text_of(switches[i].name))) {
            bool on = (sign == '+') != negated;
            cpu->flags &= (uint8_t)~switches[i].flag;
            if (sign != '*' && on != switches[i].on_by_default)
                cpu->flags |= switches[i].flag;
            return true;
        }
    }
    return false;
}

static bool is_separator(char c) {
    return c == ',' || c == ' ' || c == '\t';
}

bool x86_select_cpu(X86Cpu *cpu, Text words) {
    char sign = '+';
    for (size_t at = 0; at < words.length;) {
        char c = words.data[at];
        if (c == '+' || c == '-' || c == '*') {
            sign = c;
            at++;
        } else if (is_separator(c)) {
            at++;
        } else {
            Text word = {words.data + at, 0};
            for (; at < words.length && !is_separator(words.data[at]); at++)
                word.length++;
            if (!select_processor(cpu, word) && !set_switch(cpu, word, sign))
                return false;
        }
    }
    return true;
}
