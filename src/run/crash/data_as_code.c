/* The processor does not know where code ends. It runs on into whatever comes next, until some of
 * those bytes make an instruction that faults. */
#include "run/crash/scene.h"

static bool falls_through(const CrashScene *scene, const ProgramLine *line) {
    const ProgramInstruction *last =
        program_instruction_at(scene->program, line->address + line->size - 1);
    X86Decoded decoded;
    if (!last || !machine_decode(scene->machine, last->address, &decoded))
        return false;
    X86Flow flow = x86_flow_of(&decoded);
    return flow != X86_FLOW_JUMP && flow != X86_FLOW_RETURN && flow != X86_FLOW_STOP;
}

/* The line that ends where `line` starts, or NULL. */
static const ProgramLine *adjoining_line(const Program *program, const ProgramLine *line) {
    const ProgramLine *before = program_line_at(program, line->address - 1);
    return before && before->is_own ? before : NULL;
}

static void blame_last_instruction(CrashScene *scene, const ProgramLine *line) {
    scene->blamed = line->address + line->size - 1;
    scene->innermost.cpu.ip = scene->blamed - scene->innermost.cpu.segment_bases[CPU_CS];
}

/* Zeros are `add [rax], al`, and a linker fills gaps with those, with nop or with int3. */
static bool is_only_filling(const CrashScene *scene, uint64_t start, uint64_t end) {
    enum { LONGEST_FILLING = 4096, NOP = 0x90, INT3 = 0xcc };
    if (end - start > LONGEST_FILLING)
        return false;
    uint64_t byte;
    for (uint64_t at = start; at < end; at++)
        if (!machine_read_number(scene->machine, at, 1, &byte) ||
            (byte != 0 && byte != NOP && byte != INT3))
            return false;
    return true;
}

static bool explain_running_off_end(CrashScene *scene, uint64_t address) {
    const ProgramLine *last = program_line_before(scene->program, address);
    if (!last || !last->is_own || !falls_through(scene, last) ||
        !is_only_filling(scene, last->address + last->size, address))
        return false;
    blame_last_instruction(scene, last);
    set_headline(scene, "it ran past the end of its code, after this line");
    X86Decoded decoded;
    machine_decode(scene->machine, last->address, &decoded);
    if (is_on_windows(scene->execution))
        add_note(scene, "end a function with 'ret', or the whole program by calling ExitProcess");
    else if (x86_flow_of(&decoded) == X86_FLOW_SYSTEM)
        add_note(scene, "the program goes on after any system call but exit, which is number %s",
                 decoded.mnemonic == X86_SYSCALL ? "60 for 'syscall'" : "1 for 'int 0x80'");
    else
        add_note(scene, "end a function with 'ret', and _start with the exit system call");
    return true;
}

/* The first of the lines of data that the program is in, or has just left out of step; or NULL. */
static const ProgramLine *data_being_run(const CrashScene *scene, uint64_t address) {
    const Program *program = scene->program;
    const ProgramLine *line = program_line_before(program, address);
    const ProgramInstruction *instruction = program_instruction_at(program, address);
    if (!line || !line->is_own || (instruction && instruction->address == address))
        return NULL;
    uint64_t end = line->address + line->size;
    if (address >= end && !is_only_filling(scene, MIN(end + X86_MAX_LENGTH, address), address))
        return NULL;
    while (line && !line->is_data && address - line->address < 2 * X86_MAX_LENGTH)
        line = adjoining_line(program, line);
    if (!line || !line->is_data)
        return NULL;
    for (const ProgramLine *before = line; before && before->is_data;
         before = adjoining_line(program, before))
        line = before;
    return line;
}

bool explain_data_run_as_code(CrashScene *scene) {
    uint64_t address = scene->blamed;
    const MemoryRegion *region = region_at(scene->execution, address);
    const PlacedSection *section = program_section_at(scene->program, address);
    bool is_in_other_code = section && !program_line_at(scene->program, address) &&
                            program_function_at(scene->program, address) &&
                            !program_function_at(scene->program, address)->is_own;
    if (is_in_other_code)
        return false;
    if (!program_line_at(scene->program, address) && explain_running_off_end(scene, address))
        return true;
    const ProgramLine *data = data_being_run(scene, address);
    if (!data || !region || !region->is_executable)
        return false;
    Text name = show_address(scene->execution, data->address);
    scene->blamed = data->address;
    set_headline(scene, "it ran the data at '%s' as if that were code", name.data);
    const ProgramLine *before = adjoining_line(scene->program, data);
    if (before && falls_through(scene, before))
        add_note_at(scene, before->address,
                    "it goes on from this line into the data; move the data to 'section .data'");
    else
        add_note(scene, "a jump or a call has led there; check its label");
    return true;
}
