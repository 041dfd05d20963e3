/* The names of the services that are not provided, so that a message can say what was wanted. */
#include "run/pc/access.h"

typedef struct ServiceName {
    uint8_t vector;
    int16_t function; /* PC_ANY_FUNCTION for the interrupt as a whole */
    char name[32];
} ServiceName;

enum { ANY = PC_ANY_FUNCTION };

static const ServiceName names[] = {
    {0x02, ANY, "non-maskable interrupt"},
    {0x03, ANY, "breakpoint"},
    {0x04, ANY, "overflow, from 'into'"},
    {0x05, ANY, "out of range, from 'bound'"},
    {0x08, ANY, "timer"},
    {0x09, ANY, "key press"},

    {0x10, ANY, "video"},
    {0x10, 0x05, "select display page"},
    {0x10, 0x08, "read character at cursor"},
    {0x10, 0x0b, "set background or palette"},
    {0x10, 0x0c, "write pixel"},
    {0x10, 0x0d, "read pixel"},
    {0x10, 0x10, "palette registers"},
    {0x10, 0x11, "fonts"},
    {0x10, 0x12, "video configuration"},
    {0x10, 0x1a, "get display type"},
    {0x10, 0x4f, "VESA graphics"},

    {0x11, ANY, "get equipment list"},
    {0x12, ANY, "get memory size"},

    {0x13, ANY, "disk"},
    {0x13, 0x00, "reset disk"},
    {0x13, 0x01, "get disk status"},
    {0x13, 0x02, "read disk sectors"},
    {0x13, 0x03, "write disk sectors"},
    {0x13, 0x08, "get drive parameters"},
    {0x13, 0x41, "check for disk extensions"},
    {0x13, 0x42, "extended disk read"},
    {0x13, 0x43, "extended disk write"},

    {0x14, ANY, "serial port"},
    {0x14, 0x00, "set up serial port"},
    {0x14, 0x01, "write to serial port"},
    {0x14, 0x02, "read from serial port"},

    {0x15, ANY, "system"},
    {0x15, 0x24, "A20 gate"},
    {0x15, 0x53, "power management"},
    {0x15, 0x86, "wait"},
    {0x15, 0x88, "get extended memory size"},
    {0x15, 0xe8, "get memory map"},

    {0x16, ANY, "keyboard"},
    {0x16, 0x03, "set key repeat rate"},
    {0x16, 0x05, "store key"},
    {0x16, 0x12, "get extended shift keys"},

    {0x17, ANY, "printer"},
    {0x18, ANY, "boot failure"},
    {0x19, ANY, "reboot"},

    {0x1a, ANY, "clock"},
    {0x1a, 0x00, "get timer ticks"},
    {0x1a, 0x02, "get time"},
    {0x1a, 0x04, "get date"},

    {0x1c, ANY, "timer tick"},

    {0x21, ANY, "DOS"},
    {0x21, 0x03, "read from serial port"},
    {0x21, 0x04, "write to serial port"},
    {0x21, 0x05, "write to printer"},
    {0x21, 0x0d, "reset disk"},
    {0x21, 0x0e, "select drive"},
    {0x21, 0x0f, "open file by control block"},
    {0x21, 0x19, "get current drive"},
    {0x21, 0x1a, "set disk transfer address"},
    {0x21, 0x2a, "get date"},
    {0x21, 0x2b, "set date"},
    {0x21, 0x2c, "get time"},
    {0x21, 0x2d, "set time"},
    {0x21, 0x2f, "get disk transfer address"},
    {0x21, 0x30, "get DOS version"},
    {0x21, 0x31, "terminate and stay resident"},
    {0x21, 0x33, "Ctrl-Break checking"},
    {0x21, 0x36, "get free disk space"},
    {0x21, 0x39, "make directory"},
    {0x21, 0x3a, "remove directory"},
    {0x21, 0x3b, "change directory"},
    {0x21, 0x3c, "create file"},
    {0x21, 0x3d, "open file"},
    {0x21, 0x3e, "close file"},
    {0x21, 0x41, "delete file"},
    {0x21, 0x42, "seek in file"},
    {0x21, 0x43, "file attributes"},
    {0x21, 0x44, "device control"},
    {0x21, 0x45, "duplicate handle"},
    {0x21, 0x47, "get current directory"},
    {0x21, 0x48, "allocate memory"},
    {0x21, 0x49, "free memory"},
    {0x21, 0x4a, "resize memory"},
    {0x21, 0x4b, "run program"},
    {0x21, 0x4d, "get exit status"},
    {0x21, 0x4e, "find first file"},
    {0x21, 0x4f, "find next file"},
    {0x21, 0x56, "rename file"},
    {0x21, 0x57, "file date and time"},
    {0x21, 0x5b, "create new file"},
    {0x21, 0x62, "get program segment prefix"},

    {0x25, ANY, "absolute disk read"},
    {0x26, ANY, "absolute disk write"},
    {0x27, ANY, "terminate and stay resident"},
    {0x29, ANY, "fast console output"},
    {0x2f, ANY, "multiplex"},
    {0x31, ANY, "protected mode interface"},
    {0x33, ANY, "mouse"},
    {0x67, ANY, "expanded memory"},
};

static const char *find_name(uint8_t vector, int function) {
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].vector == vector && names[i].function == function)
            return names[i].name;
    }
    return NULL;
}

const char *pc_interrupt_name(uint8_t vector) {
    return find_name(vector, ANY);
}

static bool has_functions(uint8_t vector) {
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].vector == vector && names[i].function != ANY)
            return true;
    }
    return false;
}

/* As in "int 21h function 3Dh (open file)". */
static const char *spell_service(Arena *arena, uint8_t vector, uint8_t function) {
    const char *family = pc_interrupt_name(vector);
    const char *name = find_name(vector, function);
    if (name)
        return text_format(arena, "int %02Xh function %02Xh (%s)", vector, function, name).data;
    if (has_functions(vector))
        return text_format(arena, "int %02Xh (%s) function %02Xh", vector, family, function).data;
    if (family)
        return text_format(arena, "int %02Xh (%s)", vector, family).data;
    return text_format(arena, "int %02Xh", vector).data;
}

/* Whether it makes no sense as it is, but would if its decimal digits were hexadecimal. */
static bool lacks_hex_suffix(const Pc *pc, uint8_t vector, uint8_t function) {
    if (find_name(vector, function) || vector > 99)
        return false;
    uint8_t meant = (uint8_t)(vector / 10 * 16 + vector % 10);
    return pc_find_service(pc, meant, function) != NULL;
}

void pc_refuse_service(Pc *pc, uint8_t vector, uint8_t function) {
    const char *service = spell_service(&pc->step_arena, vector, function);
    bool is_for_dos = vector == PC_DOS_VECTOR || vector == PC_TERMINATE_VECTOR;
    if (vector == PC_LINUX_VECTOR)
        pc_stop_because(pc, PC_REFUSED,
                        "int 80h is Linux's system call, which a 16-bit program cannot make; DOS "
                        "has int 21h, and the BIOS int 10h and int 16h");
    else if (is_for_dos && pc->kind == PC_BOOT_SECTOR)
        pc_stop_because(pc, PC_REFUSED,
                        "int %02Xh belongs to DOS, which is not there when a boot sector runs; "
                        "use the BIOS's int 10h and int 16h, and end with 'jmp $'",
                        vector);
    else if (vector <= PC_BOUND_VECTOR)
        pc_stop_because(pc, PC_REFUSED, "the program has no handler for %s", service);
    else if (lacks_hex_suffix(pc, vector, function))
        pc_stop_because(pc, PC_REFUSED,
                        "%s is not provided; if you wrote 'int %u', write 'int %uh'", service,
                        vector, vector);
    else
        pc_stop_because(pc, PC_REFUSED,
                        "%s is not provided: asm has only the console and exit services of DOS "
                        "and the BIOS; QEMU or DOSBox has the rest",
                        service);
}
