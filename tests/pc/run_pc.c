/* run-pc com|boot FILE [ARGUMENT...] runs a flat binary on the real-mode PC. */
#include "base/diagnostic.h"
#include "base/file.h"
#include "run/pc/pc.h"

#include <stdio.h>

static int exit_status;

static void print_message(void *unused, const AsmDiagnostic *diagnostic) {
    (void)unused;
    fprintf(stderr, "%s\n", diagnostic->message);
}

static void run(Job *job, void *argument) {
    const char *const *argv = argument;
    File file;
    if (!file_read(job, argv[2], &file))
        report_fatal(job, argv[2], "cannot read it");
    PcProgramKind kind = strcmp(argv[1], "boot") == 0 ? PC_BOOT_SECTOR : PC_COM_PROGRAM;
    Pc *pc = pc_new(job, &(PcProgram){kind, argv[2], file.contents, argv + 3});
    const PcStep *step = pc_step(pc);
    while (step->status == PC_RUNNING)
        step = pc_step(pc);
    if (step->status != PC_EXITED)
        report_fatal(job, argv[2], "%s", step->problem ? step->problem : "interrupted");
    exit_status = step->exit_status;
}

int main(int argc, char **argv) {
    if (argc < 3 || job_run(&(AsmHost){.report = print_message}, run, argv) != ASM_OK)
        return 1;
    return exit_status;
}
