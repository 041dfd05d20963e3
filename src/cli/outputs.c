#include "cli/outputs.h"

#include "base/host/path.h"
#include "base/host/terminal.h"
#include "object/target.h"

#include <stdio.h>

static const char *with_extension(Job *job, const char *path, const char *extension) {
    if (strcmp(path, "-") == 0)
        path = "stdin";
    Text stem = {path, (size_t)(path_extension(path) - path)};
    return text_format(&job->arena, "%.*s%s", TEXT_ARGS(stem), extension).data;
}

/* NASM makes a flat binary unless it is told otherwise. We go by the output's name, or make ELF. */
void choose_format(AsmAssembly *assembly, bool as_nasm) {
    AsmSourceOptions *source = &assembly->source;
    if (source->format_name)
        return;
    if (as_nasm) {
        source->format = ASM_FORMAT_BIN;
        return;
    }
    const char *output = assembly->output.path;
    const Target *target = output ? target_of_extension(text_of(path_extension(output))) : NULL;
    source->format = target ? target->format : ASM_FORMAT_ELF64;
    source->format_is_guess = true;
}

static const char *default_object_path(Job *job, const AsmAssembly *assembly) {
    const char *extension = target_of(assembly->source.format)->extension;
    const char *path = with_extension(job, assembly->path, extension);
    if (path_compare(text_of(path), text_of(assembly->path)) != 0)
        return path;
    if (assembly->goal == ASM_GOAL_OBJECT) {
        terminal_prepare(stderr);
        fprintf(stderr, "asm: warning: the output would replace '%s', so it goes to nasm.out\n",
                path);
    }
    return "nasm.out";
}

/* NULL if no rule is to be written. */
static const char *default_rule_path(Job *job, const AsmAssembly *assembly, bool wants_rule) {
    if (assembly->goal == ASM_GOAL_DEPENDENCIES)
        return "-";
    if (!wants_rule)
        return NULL;
    if (assembly->output.path)
        return text_format(&job->arena, "%s.d", assembly->output.path).data;
    return with_extension(job, assembly->path, ".d");
}

void choose_outputs(Job *job, AsmAssembly *assembly, bool wants_rule) {
    AsmDependencies *rule = &assembly->dependencies;
    if (!rule->output.path)
        rule->output.path = default_rule_path(job, assembly, wants_rule);
    if (assembly->output.path)
        return;
    assembly->output.path = default_object_path(job, assembly);
    if (assembly->source.format_is_guess)
        assembly->flat_path = with_extension(job, assembly->path, ".bin");
    /* Preprocessed text goes to standard output, and the rule is still for the object. */
    if (assembly->goal == ASM_GOAL_PREPROCESS) {
        if (!rule->target)
            rule->target = assembly->output.path;
        assembly->output.path = "-";
    }
}
