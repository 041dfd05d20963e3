/* `ret` has taken something from the stack that is not a return address.
 *
 * Nothing records which `ret` it was. But the word that it took is still there, just below the
 * stack pointer, and the real return address is usually near it:
 *
 *     too many pushes      too many pops        overwritten
 *     return address       taken                taken
 *     taken                return address       (a return address into the function, left by
 *                                                the call that overran a buffer)
 *
 * A return address follows a call, and the call names the function. */
#include "frame/abi/function_names.h"
#include "frame/frame.h"
#include "run/crash/scene.h"

/* How many words on either side are searched. */
enum { SEARCHED_WORDS = 1024 };

typedef struct ReturnSuspect {
    uint64_t address;
    uint64_t slot; /* that it would have read */
    const ProgramSymbol *function;
    bool is_unbalanced; /* as the checker finds */
    bool is_unproved;   /* its function has no unwind table */
} ReturnSuspect;

typedef VECTOR(ReturnSuspect) ReturnSuspects;

/* Evidence on the stack */

static bool call_in_slot(const CrashScene *scene, uint64_t slot, CallSiteFound *call) {
    uint64_t word;
    return machine_read_word(scene->machine, slot, &word) &&
           find_call_before(scene->execution, word, call);
}

/* A library calls only what it can name, or is given the address of. */
static bool is_call_of(const CrashScene *scene, const CallSiteFound *call,
                       const ProgramSymbol *function) {
    if (call->target != NO_ADDRESS)
        return program_function_at(scene->program, call->target) == function;
    return function && function->is_global && !program_is_own(scene->program, call->address);
}

/* The nearest slot that holds a return address from the function, or NO_ADDRESS. */
static uint64_t find_return_slot(const CrashScene *scene, uint64_t taken,
                                 const ProgramSymbol *function) {
    uint64_t word_size = machine_word_size(scene->machine);
    /* The stack pointer may have been moved by part of a word. */
    uint64_t stride = taken % word_size == 0 ? word_size : 1;
    for (uint64_t distance = stride; distance <= SEARCHED_WORDS * word_size; distance += stride) {
        const uint64_t slots[] = {taken + distance, taken - distance};
        CallSiteFound call;
        for (size_t i = 0; i < COUNT_OF(slots); i++)
            if (call_in_slot(scene, slots[i], &call) && is_call_of(scene, &call, function))
                return slots[i];
    }
    return NO_ADDRESS;
}

/* The nearest slot below that holds a return address into the function, or NO_ADDRESS. */
static uint64_t find_slot_left_by(const CrashScene *scene, uint64_t taken,
                                  const ProgramSymbol *function) {
    uint64_t word_size = machine_word_size(scene->machine);
    CallSiteFound call;
    for (uint64_t count = 1; count <= SEARCHED_WORDS; count++) {
        uint64_t slot = taken - count * word_size;
        if (call_in_slot(scene, slot, &call) &&
            program_function_at(scene->program, call.address) == function)
            return slot;
    }
    return NO_ADDRESS;
}

/* The suspects */

static void mark_unbalanced(const CrashScene *scene, const PlacedObject *placed,
                            const SourceLine *line, ReturnSuspects *suspects) {
    uint64_t address = scene->program->bias + placed->addresses[line->section] + line->offset;
    FOR_EACH (ReturnSuspect, suspect, suspects)
        if (suspect->address == address)
            suspect->is_unbalanced = true;
}

static void consult_checker(const CrashScene *scene, ReturnSuspects *suspects) {
    FOR_EACH (const PlacedObject, placed, &scene->program->placed->objects) {
        if (!placed->is_source)
            continue;
        FrameRequest request = {.will_check = true};
        Findings findings =
            frames_check(frames_analyse(scene->execution->job, placed->object, &request));
        FOR_EACH (const Finding, finding, &findings)
            if (finding->class == FINDING_BALANCE)
                mark_unbalanced(scene, placed, finding->line, suspects);
    }
}

/* Each `ret` that would have left the stack pointer where it is, and the program where it is. */
static ReturnSuspects find_suspects(CrashScene *scene) {
    Machine *machine = scene->machine;
    ReturnSuspects suspects = {0};
    FOR_EACH (const ProgramInstruction, instruction, &scene->program->instructions) {
        X86Decoded decoded;
        if (!machine_decode(machine, instruction->address, &decoded) || decoded.mnemonic != X86_RET)
            continue;
        if (machine->previous != NO_ADDRESS && machine->previous != instruction->address)
            continue;
        uint64_t popped = decoded.operand_count > 0 ? (uint16_t)decoded.operands[0].value : 0;
        ReturnSuspect suspect = {
            .address = instruction->address,
            .slot = linear_sp(machine->cpu) - popped - machine_word_size(machine),
            .function = program_function_at(scene->program, instruction->address),
            .is_unproved = !has_unwind_table(scene->execution, instruction->address),
        };
        uint64_t word;
        if (machine_read_word(machine, suspect.slot, &word) && word == linear_ip(machine->cpu))
            VECTOR_PUSH(scene->execution->job, &suspects, suspect);
    }
    return suspects;
}

static uint64_t distance_between(uint64_t a, uint64_t b) {
    return a > b ? a - b : b - a;
}

/* From the strongest. */
typedef enum ReturnEvidence {
    EVIDENCE_NO_CALLER,
    EVIDENCE_UNBALANCED,  /* and its return address is nearby */
    EVIDENCE_UNPROVED,    /* likewise */
    EVIDENCE_OVERWRITTEN, /* a call from it has been made at about this depth */
    EVIDENCE_ONLY_DOUBT,
    EVIDENCE_NONE,
} ReturnEvidence;

typedef struct ReturnCase {
    ReturnEvidence evidence;
    uint64_t remoteness; /* of that evidence on the stack */
} ReturnCase;

/* Of two slots at one distance, the lower is from the later call. */
static ReturnCase case_at(ReturnEvidence evidence, uint64_t slot, uint64_t taken) {
    return (ReturnCase){evidence, 2 * distance_between(slot, taken) + (slot > taken)};
}

static ReturnCase case_against(const CrashScene *scene, const ReturnSuspect *suspect) {
    if (suspect->slot == scene->machine->first_stack_pointer &&
        is_entry_point(scene->execution, suspect->function))
        return (ReturnCase){.evidence = EVIDENCE_NO_CALLER};
    bool is_doubtful = suspect->is_unbalanced || suspect->is_unproved;
    uint64_t slot =
        is_doubtful ? find_return_slot(scene, suspect->slot, suspect->function) : NO_ADDRESS;
    if (slot != NO_ADDRESS)
        return case_at(suspect->is_unbalanced ? EVIDENCE_UNBALANCED : EVIDENCE_UNPROVED, slot,
                       suspect->slot);
    slot = find_slot_left_by(scene, suspect->slot, suspect->function);
    if (slot != NO_ADDRESS)
        return case_at(EVIDENCE_OVERWRITTEN, slot, suspect->slot);
    return (ReturnCase){.evidence = is_doubtful ? EVIDENCE_ONLY_DOUBT : EVIDENCE_NONE};
}

/* Negative if the first is the stronger. */
static int compare_cases(ReturnCase a, ReturnCase b) {
    if (a.evidence != b.evidence)
        return a.evidence < b.evidence ? -1 : 1;
    return (a.remoteness > b.remoteness) - (a.remoteness < b.remoteness);
}

/* The explanation */

static void explain_misplaced_slot(CrashScene *scene, uint64_t taken, uint64_t slot, Text name) {
    bool is_above = slot > taken;
    uint64_t distance = distance_between(slot, taken);
    add_note(scene,
             "the return address is %" PRIu64 " bytes %s on the stack: '%.*s' has %s more "
             "than it %s",
             distance, is_above ? "higher" : "lower", TEXT_ARGS(name),
             is_above ? "pushed" : "popped", is_above ? "popped" : "pushed");
    scene->innermost.cpu.general[REG_SP] = slot;
}

void explain_return(CrashScene *scene, uint64_t taken, uint64_t target) {
    Execution *execution = scene->execution;
    Machine *machine = scene->machine;
    set_headline(scene, "'ret' went to %s, which is not a return address",
                 show_address(execution, target).data);
    const ProgramSymbol *function = program_function_at(scene->program, scene->blamed);
    Text name = function_name_at(execution, scene->blamed);
    if (is_entry_point(execution, function)) {
        const ProgramSymbol *label = program_label_before(scene->program, scene->blamed);
        if (label != function && !is_inner_name(label->name))
            add_note(scene, "'%.*s' has been reached without a 'call'", TEXT_ARGS(label->name));
        add_note(scene,
                 "nothing has called '%.*s', so it cannot return; end it with the exit "
                 "system call",
                 TEXT_ARGS(name));
        return;
    }
    bool is_balanced = has_unwind_table(scene->execution, scene->blamed);
    uint64_t slot = is_balanced ? NO_ADDRESS : find_return_slot(scene, taken, function);
    if (slot != NO_ADDRESS) {
        explain_misplaced_slot(scene, taken, slot, name);
        return;
    }
    uint8_t bytes[sizeof target];
    Span contents = {bytes, machine_word_size(machine)};
    store_le(bytes, target, contents.size);
    Text text = looks_like_text(contents) ? show_items(execution, contents, ITEM_BYTE, NUMBER_ANY)
                                          : show_hex(execution, target);
    add_note(scene,
             "the return address of '%.*s' has been overwritten with %s; look for a store "
             "past the end of a buffer on the stack",
             TEXT_ARGS(name), text.data);
    if (execution->convention && execution->convention->shadow_size > 0)
        add_note(scene,
                 "a function that it calls may write to the %u bytes above %s, so leave those free",
                 execution->convention->shadow_size, stack_pointer_text(scene));
}

bool explain_past_return(CrashScene *scene, bool needs_imbalance) {
    ReturnSuspects suspects = find_suspects(scene);
    if (suspects.count == 0)
        return false;
    consult_checker(scene, &suspects);
    const ReturnSuspect *likeliest = NULL;
    ReturnCase strongest = {0};
    bool is_tied = false;
    FOR_EACH (const ReturnSuspect, suspect, &suspects) {
        ReturnCase found = case_against(scene, suspect);
        int order = likeliest ? compare_cases(found, strongest) : -1;
        if (order <= 0)
            is_tied = order == 0;
        if (order < 0) {
            likeliest = suspect;
            strongest = found;
        }
    }
    if (needs_imbalance && strongest.evidence > EVIDENCE_UNBALANCED)
        return false;
    uint64_t target = linear_ip(scene->machine->cpu);
    scene->blamed = likeliest->address;
    scene->innermost.cpu.ip = likeliest->address;
    scene->innermost.cpu.general[REG_SP] = likeliest->slot;
    explain_return(scene, likeliest->slot, target);
    if (is_tied)
        add_note(scene, "it may have been another 'ret'; 'asm trace' shows which");
    return true;
}
