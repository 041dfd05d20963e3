/* Puts a program in memory, and gives it the registers that DOS or the BIOS would. */
#include "base/diagnostic.h"
#include "run/pc/access.h"

enum { COM_SEGMENT = 0x1000 };

/* The program segment prefix, which is the first 256 bytes of that segment. */
enum {
    PSP_EXIT = 0x00,
    PSP_END_OF_MEMORY = 0x02,
    PSP_TAIL_LENGTH = 0x80,
    PSP_TAIL = 0x81,
    LONGEST_TAIL = PC_COM_ORIGIN - PSP_TAIL - 1, /* a carriage return follows it */
};

static PcPointer origin_of(PcProgramKind kind) {
    if (kind == PC_COM_PROGRAM)
        return (PcPointer){COM_SEGMENT, PC_COM_ORIGIN};
    return (PcPointer){0, PC_BOOT_ORIGIN};
}

uint32_t pc_load_address(const Pc *pc) {
    return pc_linear(origin_of(pc->kind));
}

/* Each argument has a space before it, as it had after the program's name. */
static void write_command_tail(Pc *pc, const PcProgram *program) {
    Bytes tail = {0};
    for (const char *const *argument = program->arguments; argument && *argument; argument++)
        bytes_append_format(pc->job, &tail, " %s", *argument);
    if (tail.count > LONGEST_TAIL)
        report_fatal(pc->job, program->path,
                     "the arguments take %zu characters, and DOS has room for only %d", tail.count,
                     LONGEST_TAIL);
    pc_write_byte(pc, (PcPointer){COM_SEGMENT, PSP_TAIL_LENGTH}, (unsigned)tail.count);
    VECTOR_PUSH(pc->job, &tail, '\r');
    pc_write_bytes(pc, (PcPointer){COM_SEGMENT, PSP_TAIL}, bytes_span(&tail));
}

static void load_com_program(Pc *pc, const PcProgram *program) {
    enum { LARGEST = PC_SEGMENT_SIZE - PC_COM_ORIGIN - PC_WORD, FIRST_VIDEO_SEGMENT = 0xa000 };
    static const uint8_t int_20h[] = {0xcd, 0x20};
    if (program->image.size > LARGEST)
        report_fatal(pc->job, program->path,
                     "the program has %zu bytes, and a .COM program can have at most %d",
                     program->image.size, LARGEST);
    pc_write_bytes(pc, (PcPointer){COM_SEGMENT, PSP_EXIT}, (Span){int_20h, sizeof int_20h});
    pc_write(pc, (PcPointer){COM_SEGMENT, PSP_END_OF_MEMORY}, PC_WORD, FIRST_VIDEO_SEGMENT);
    write_command_tail(pc, program);
    pc_write_bytes(pc, origin_of(PC_COM_PROGRAM), program->image);

    pc_set_segment(pc, CPU_DS, COM_SEGMENT);
    pc_set_segment(pc, CPU_ES, COM_SEGMENT);
    pc_set_segment(pc, CPU_SS, COM_SEGMENT);
    pc_push(pc, PSP_EXIT); /* so that `ret` ends the program */

    /* DOS promises none of these, but every version leaves them so and small programs count on it.
     */
    pc_set_word(pc, X86_NUMBER_CX, 0x00ff);
    pc_set_word(pc, X86_NUMBER_DX, COM_SEGMENT);
    pc_set_word(pc, X86_NUMBER_BP, 0x091c);
    pc_set_word(pc, X86_NUMBER_SI, PC_COM_ORIGIN);
    pc_set_word(pc, X86_NUMBER_DI, pc_word(pc, X86_NUMBER_SP));
}

static void load_boot_sector(Pc *pc, const PcProgram *program) {
    enum { MARK = 0xaa55, MARK_AT = PC_SECTOR_SIZE - PC_WORD, FIRST_HARD_DISK = 0x80 };
    Span sector = {program->image.data, MIN(program->image.size, PC_SECTOR_SIZE)};
    if (sector.size < PC_SECTOR_SIZE || load_le(sector.data + MARK_AT, PC_WORD) != MARK)
        report(pc->job, ASM_WARNING, program->path,
               "a PC would not boot this, as bytes 510 and 511 are not 55 aa; end the sector with "
               "'times 510 - ($ - $$) db 0' and 'dw 0xaa55'");
    pc_write_bytes(pc, origin_of(PC_BOOT_SECTOR), sector);
    pc_set_word(pc, X86_NUMBER_DX, FIRST_HARD_DISK);
    pc_set_word(pc, X86_NUMBER_SP, PC_BOOT_ORIGIN);
}

void pc_load(Pc *pc, const PcProgram *program) {
    if (program->image.size == 0)
        report_fatal(pc->job, program->path, "the program is empty");
    pc->image_size = program->image.size;
    pc->cpu.flags = PC_FLAG_ALWAYS_SET | CPU_INTERRUPTS;
    pc_jump_far(pc, origin_of(program->kind));
    if (program->kind == PC_COM_PROGRAM)
        load_com_program(pc, program);
    else
        load_boot_sector(pc, program);
}
