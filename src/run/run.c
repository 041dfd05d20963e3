/* Chooses a machine for the program and starts it there. Until something goes wrong, an ordinary
 * run does no more: the lines and labels are looked at only after a crash. */
#include "run/run.h"

#include "base/diagnostic.h"
#include "base/host/interrupts.h"
#include "base/host/program.h"
#include "base/host/system.h"
#include "run/crash/crash.h"
#include "run/pc/pc.h"
#include "run/trace/trace.h"

#include <errno.h>

typedef struct Launcher {
    Job *job;
    const AsmRun *request;
    const PlacedProgram *program;
    const char *name;
    const char *const *arguments; /* from its name, and ending with NULL */
} Launcher;

static AsmRunResult result_of_end(ProcessEnd end) {
    return (AsmRunResult){.has_run = true,
                          .exit_status = end.exit_status,
                          .signal = end.signal,
                          .has_crashed = end.is_fault};
}

static AsmRunResult run_on(const Launcher *launcher, Machine *machine, uint64_t flat_bias) {
    const AsmRun *request = launcher->request;
    if (request->trace) {
        Execution *execution = execution_new(machine, launcher->program, &request->link, flat_bias);
        ProcessEnd end;
        if (!trace_program(execution, request->trace, &end))
            return (AsmRunResult){.has_run = true, .was_stopped = true};
        return result_of_end(end);
    }
    DebugStop stop = machine->kind->run_to(machine, &(Breakpoints){0});
    if (stop == STOP_ENDING && has_stopped_short(machine))
        report_crash(execution_new(machine, launcher->program, &request->link, flat_bias));
    return result_of_end(machine->kind->finish(machine, false));
}

/* In real mode */

static void stop_catching_interrupts(void *unused) {
    (void)unused;
    release_interrupts();
}

static PcProgramKind kind_of_flat_program(const Launcher *launcher) {
    const PlacedProgram *program = launcher->program;
    if (program->flat_kind == FLAT_BOOT_SECTOR)
        return PC_BOOT_SECTOR;
    if (program->flat_kind == FLAT_DOS_PROGRAM && program->origin == PC_COM_ORIGIN)
        return PC_COM_PROGRAM;
    report(launcher->job, ASM_ERROR, launcher->name,
           "this is a flat binary for address %#llx, where neither DOS nor the BIOS would load it",
           (unsigned long long)program->origin);
    report(launcher->job, ASM_NOTE, NULL,
           "start a DOS program with 'org 100h', and a boot sector with 'org 0x7c00'");
    job_abandon(launcher->job, ASM_FAILED);
}

static AsmRunResult run_in_real_mode(const Launcher *launcher) {
    Job *job = launcher->job;
    PcProgram program = {kind_of_flat_program(launcher), launcher->name, launcher->program->image,
                         launcher->arguments + 1};
    if (launcher->request->owns_process) {
        job_defer(job, stop_catching_interrupts, NULL);
        catch_interrupts();
    }
    Pc *pc = pc_new(job, &program);
    if (launcher->request->trace)
        pc_describe_services(pc);
    return run_on(launcher, real_mode_machine(job, pc),
                  pc_load_address(pc) - launcher->program->origin);
}

/* As a process */

static _Noreturn void refuse_to_start(const Launcher *launcher) {
    const char *reason = strerror(errno);
    if (errno == ENOENT)
        reason = host_is_windows() ? "a DLL that it uses is missing, or lacks one of its functions"
                                   : "its loader is not installed";
    report_fatal(launcher->job, NULL, "cannot run '%s': %s", launcher->name, reason);
}

static const char *link_command_for(const Launcher *launcher) {
    const AsmLink *link = &launcher->request->link;
    Bytes command = {0};
    bytes_append_text(launcher->job, &command, TEXT("asm link -g"));
    for (size_t i = 0; i < link->input_count; i++) {
        const AsmInput *input = &link->inputs[i];
        if (input->kind == ASM_INPUT_FILE || input->kind == ASM_INPUT_LIBRARY)
            bytes_append_format(launcher->job, &command, " %s%s",
                                input->kind == ASM_INPUT_LIBRARY ? "-l" : "", input->name);
    }
    return text_format(&launcher->job->arena, "%.*s -o prog", TEXT_ARGS(bytes_text(&command))).data;
}

/* A tool that follows this process would not follow a child, and a process has only one tracer. */
static void hand_over_if_supervised(const Launcher *launcher) {
    Supervisor supervisor = find_supervisor();
    if (supervisor == SUPERVISOR_NONE)
        return;
    if (supervisor == SUPERVISOR_VALGRIND)
        report(
            launcher->job, ASM_NOTE, launcher->name,
            "valgrind checks the program only if it was given --trace-children=yes; to see source "
            "lines too, type: %s && valgrind ./prog",
            link_command_for(launcher));
    if (supervisor == SUPERVISOR_DEBUGGER)
        report(launcher->job, ASM_NOTE, launcher->name,
               "a debugger needs the program in a file to show its lines; type: %s && gdb ./prog",
               link_command_for(launcher));
    become_program(launcher->program->image, launcher->arguments);
    refuse_to_start(launcher);
}

static AsmRunResult run_unwatched(const Launcher *launcher, Debuggee *debuggee) {
    if (launcher->request->trace)
        report_fatal(launcher->job, NULL,
                     "cannot trace '%s': this system forbids ptrace, or another tool is using it; "
                     "in a container, add the capability SYS_PTRACE",
                     launcher->name);
    ProcessEnd end = debuggee_finish(debuggee, false);
    if (end.is_fault) {
        report(launcher->job, ASM_ERROR, launcher->name, "the program crashed: %s",
               signal_description(end.signal));
        report(launcher->job, ASM_NOTE, NULL,
               "the line cannot be found, since this system forbids ptrace");
    }
    return result_of_end(end);
}

static AsmRunResult run_as_process(const Launcher *launcher) {
    const AsmRun *request = launcher->request;
    const Target *target = target_of(launcher->program->format);
    if (!can_run_natively(launcher->program->format))
        report_fatal(launcher->job, NULL,
                     "a %u-bit x86 program for %s cannot run on %s; 'asm link' writes it to a file",
                     target->bits, target->system == SYSTEM_WINDOWS ? "Windows" : "Linux",
                     host_description());
    if (request->owns_process && !request->trace)
        hand_over_if_supervised(launcher);
    DebuggeeLaunch launch = {launcher->program->image, launcher->arguments,
                             .will_step = request->trace != NULL,
                             .takes_signals = request->owns_process};
    Debuggee *debuggee = debuggee_start(launcher->job, &launch);
    if (!debuggee)
        refuse_to_start(launcher);
    if (!debuggee_is_watched(debuggee))
        return run_unwatched(launcher, debuggee);
    unsigned bits = target->bits;
    AsmRunResult result = run_on(launcher, process_machine(launcher->job, debuggee, bits), 0);
    /* As when the signal was sent to it, or it had turned into another program. */
    if (result.has_crashed && launcher->job->error_count == 0)
        report(launcher->job, ASM_ERROR, launcher->name, "the program was killed: %s",
               signal_description(result.signal));
    return result;
}

/* The program takes its name from the first file. */
static const char *program_name(const AsmLink *link) {
    for (size_t i = 0; i < link->input_count; i++)
        if (link->inputs[i].kind == ASM_INPUT_FILE)
            return link->inputs[i].name;
    return "a.out";
}

AsmRunResult run_program(Job *job, const AsmRun *request, const PlacedProgram *program) {
    VECTOR(const char *) arguments = {0};
    VECTOR_PUSH(job, &arguments, program_name(&request->link));
    VECTOR_APPEND(job, &arguments, request->arguments.items, request->arguments.count);
    VECTOR_PUSH(job, &arguments, NULL);
    Launcher launcher = {job, request, program, arguments.items[0], arguments.items};
    return program->format == ASM_FORMAT_BIN ? run_in_real_mode(&launcher)
                                             : run_as_process(&launcher);
}
