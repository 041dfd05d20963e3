/* Turns what a check has found at an address into a Finding about lines of source. */
#include "base/sort.h"
#include "frame/check/checker.h"

#include <stdlib.h>

/* Shared code is walked for each routine that reaches it, and the numbers in a message may differ
 * each time. How a message starts is enough to tell it from others of its class, unless it is about
 * one of a call's arguments. */
enum { KEY_MESSAGE_LENGTH = 12 };

static void count_for_trial(TrialCounts *trial, FindingClass class) {
    if (class == FINDING_ALIGN || class == FINDING_BALANCE)
        trial->stack_faults++;
    else
        trial->other_faults++;
}

static void record_finding(FrameChecker *checker, FindingClass class, CodeAddress address,
                           Text message, const SourceLine *cause, Text fix) {
    if (checker->trial) {
        count_for_trial(checker->trial, class);
        return;
    }
    bool is_about_argument = class == FINDING_ARGUMENT || class == FINDING_STRING;
    int length = is_about_argument ? (int)message.length : KEY_MESSAGE_LENGTH;
    Text key =
        CHECKER_FORMAT(checker, "%x %d %.*s", (unsigned)address, (int)class, length, message.data);
    if (atom_find(&checker->reported, key) != NO_ATOM)
        return;
    atom_intern(&checker->reported, key);

    const FlowGraph *graph = checker->graph;
    const FrameFunction *function = flow_function_of(checker->analysis, checker->block);
    const BasicBlock *first = graph_block(graph, function ? function->first : checker->block);
    const BasicBlock *last = graph_block(graph, function ? function->last : checker->block);
    Finding finding = {
        .class = class,
        .line = graph_line_at(graph, address),
        .first = graph_line_at(graph, first->start),
        .last = graph_line_at(graph, last->end - 1),
        .message = text_copy(&graph->job->arena, message).data,
        .fix = text_copy(&graph->job->arena, fix).data,
        .cause = cause,
    };
    VECTOR_PUSH(graph->job, &checker->result.findings, finding);
}

void checker_report_with_cause(FrameChecker *checker, FindingClass class, CodeAddress address,
                               Text message, CodeAddress cause, Text fix) {
    const SourceLine *line = cause == NO_CODE_ADDRESS ? NULL : graph_line_at(checker->graph, cause);
    record_finding(checker, class, address, message, line, fix);
}

void checker_report(FrameChecker *checker, FindingClass class, CodeAddress address, Text message,
                    Text fix) {
    checker_report_with_cause(checker, class, address, message, NO_CODE_ADDRESS, fix);
}

void checker_suspect(FrameChecker *checker, CodeAddress address, Suspicion suspicion) {
    Job *job = checker->graph->job;
    suspicion.message = text_copy(&job->arena, suspicion.message);
    suspicion.fix = text_copy(&job->arena, suspicion.fix);
    VECTOR_PUSH(job, &checker->suspicions, (HeldSuspicion){suspicion, address, checker->block});
}

static bool provisos_hold(const Suspicion *suspicion) {
    for (size_t i = 0; i < MOST_PROVISOS; i++) {
        const Proviso *proviso = &suspicion->provisos[i];
        if (!proviso->variable)
            continue;
        unsigned uses = proviso->variable->uses;
        if ((uses & proviso->required) != proviso->required || uses & proviso->forbidden)
            return false;
    }
    return true;
}

void checker_settle_suspicions(FrameChecker *checker) {
    if (checker->suspicions.count == 0)
        return;
    variables_note_other_uses(&checker->contents.variables, checker->contents.is_followed);
    FOR_EACH (const HeldSuspicion, held, &checker->suspicions) {
        const Suspicion *suspicion = &held->suspicion;
        if (!provisos_hold(suspicion))
            continue;
        checker->block = held->block;
        arena_clear(&checker->scratch);
        record_finding(checker, suspicion->class, held->address, suspicion->message,
                       suspicion->cause, suspicion->fix);
    }
}

static int compare_findings(const void *left, const void *right) {
    const Finding *a = left;
    const Finding *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->class != b->class)
        return a->class < b->class ? -1 : 1;
    return strcmp(a->message, b->message);
}

void checker_sort_findings(FrameChecker *checker) {
    Findings *findings = &checker->result.findings;
    VECTOR_SORT(checker->analysis->graph.job, findings, compare_findings);
}
