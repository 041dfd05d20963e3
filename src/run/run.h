/* Runs a program that has been made in memory. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "asm/run.h"
#include "object/placed.h"

AsmRunResult run_program(Job *job, const AsmRun *request, const PlacedProgram *program);

#endif
