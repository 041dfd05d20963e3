/* Cuts the code into blocks. The source's lines say which bytes are instructions, so one sweep in
 * order of address decodes them all, and nothing is guessed. */
#include "frame/code.h"

/* What is known of a byte. */
typedef enum Mark {
    MARK_HEAD = 1 << 0, /* a block must start here */
    MARK_LABEL = 1 << 1,
} Mark;

enum { ONE_BYTE_NOP = 0x90, LINUX_32_INTERRUPT = 0x80 };

typedef struct Sweep {
    Program *program;
    uint8_t *marks; /* by address */
    bool has_late_heads;
    const FrameHint *hint, *end_of_hints;

    SectionId section_id;
    const Section *section;
    CodeAddress start, end, at;
    size_t relocation; /* the first that has not been passed */
    Block *block;      /* that is open, or NULL */
} Sweep;

static Block *open_block(Sweep *sweep) {
    Program *program = sweep->program;
    VECTOR_PUSH(program->job, &program->blocks,
                (Block){sweep->at, sweep->at, sweep->at, (uint32_t)program->steps.count, 0, NOWHERE,
                        NO_SYMBOL, sweep->section_id, BLOCK_PADDING, EXIT_NEXT});
    return sweep->block = &VECTOR_LAST(&program->blocks);
}

static void close_block(Sweep *sweep, BlockExit exit) {
    Block *block = sweep->block;
    if (block) {
        block->end = sweep->at;
        block->step_count = (uint32_t)sweep->program->steps.count - block->first_step;
        block->exit = (uint8_t)exit;
    }
    sweep->block = NULL;
}

/* The relocation that lies in the `length` bytes at hand, or NULL. */
static const Relocation *relocation_within(Sweep *sweep, unsigned length) {
    const Relocations *relocations = &sweep->section->relocations;
    uint64_t offset = sweep->at - sweep->start;
    for (; sweep->relocation < relocations->count; sweep->relocation++) {
        const Relocation *relocation = &relocations->items[sweep->relocation];
        if (relocation->offset >= offset)
            return relocation->offset < offset + length ? relocation : NULL;
    }
    return NULL;
}

/* Where a jump or a call goes */

typedef struct Target {
    CodeAddress address;
    SymbolId import;
    bool is_indirect;
} Target;

static CodeAddress address_in(const Program *program, SectionId section, uint64_t offset) {
    const Object *object = program->object;
    if (section >= object->sections.count || program->section_starts[section] == NOWHERE ||
        offset >= object->sections.items[section].size)
        return NOWHERE;
    return program->section_starts[section] + (CodeAddress)offset;
}

static Target import_target(Program *program, SymbolId id) {
    Import *import = &program->imports[id];
    if (!import->traits)
        *import = convention_import(program->convention, &program->object->symbols.items[id]);
    if (program->has_internal_symbols && !(import->traits & IMPORT_KNOWN))
        import->traits |= IMPORT_PRIVATE;
    program->may_unbuffer |= (import->traits & IMPORT_UNBUFFERS) != 0;
    return (Target){NOWHERE, id, false};
}

/* Whether the memory that the relocation names holds the address of its symbol. */
static bool names_slot(const Relocation *relocation, const Symbol *symbol) {
    return relocation->kind == RELOCATE_GOT_SLOT_RELATIVE ||
           relocation->kind == RELOCATE_GOT_SLOT || text_starts_with(symbol->name, TEXT("__imp_"));
}

static Target find_target(const Sweep *sweep, const X86Decoded *decoded,
                          const Relocation *relocation) {
    Program *program = sweep->program;
    const X86DecodedOperand *operand = &decoded->operands[0];
    uint64_t offset = sweep->at - sweep->start;
    Target target = {NOWHERE, NO_SYMBOL, operand->kind != X86_IMMEDIATE};
    if (!relocation && !target.is_indirect)
        target.address =
            address_in(program, sweep->section_id, x86_target_of(decoded, operand, offset));
    if (!relocation || relocation->symbol == NO_SYMBOL)
        return target;
    const Symbol *symbol = &program->object->symbols.items[relocation->symbol];
    if (target.is_indirect && !names_slot(relocation, symbol))
        return target;
    if (symbol->section == SECTION_UNDEFINED)
        return import_target(program, relocation->symbol);
    uint64_t reach = offset + decoded->length - relocation->offset;
    uint64_t addend = target.is_indirect ? 0 : (uint64_t)relocation->addend + reach;
    return (Target){address_in(program, symbol->section, symbol->value + addend), NO_SYMBOL, false};
}

static void mark_head(Sweep *sweep, CodeAddress address) {
    if (address == NOWHERE || sweep->marks[address] & MARK_HEAD)
        return;
    sweep->marks[address] |= MARK_HEAD;
    sweep->has_late_heads |= address <= sweep->at;
}

/* Instructions */

static void add_call(Sweep *sweep, const X86Decoded *decoded, const Relocation *relocation) {
    Program *program = sweep->program;
    Target target = find_target(sweep, decoded, relocation);
    Step step = program_plain_step(program, decoded, sweep->at);
    step.writes = step.access = 0;
    step.kind = target.import != NO_SYMBOL ? STEP_CALL_IMPORT : STEP_CALL;
    step.target = target.import != NO_SYMBOL ? target.import : target.address;
    /* A call of the very next instruction is a way to push its address. */
    if (target.address == sweep->at + decoded->length && !decoded->operands[0].value &&
        !relocation && target.address < sweep->end &&
        (sweep->section->bytes[target.address - sweep->start] & 0xf8) == 0x58) {
        step.kind = STEP_PUSH;
        step.size = program->convention->word;
    } else {
        mark_head(sweep, target.address);
        sweep->block->flags |= BLOCK_ENDS_IN_CALL | (target.is_indirect ? BLOCK_CALLS_POINTER : 0);
    }
    VECTOR_PUSH(program->job, &program->steps, step);
}

static void add_system_call(Sweep *sweep, const X86Decoded *decoded) {
    Program *program = sweep->program;
    Step step = program_plain_step(program, decoded, sweep->at);
    if (decoded->mnemonic == X86_SYSCALL || decoded->mnemonic == X86_INT) {
        bool is_32_bit = decoded->mnemonic == X86_INT;
        step.kind = STEP_SYSTEM;
        step.writes |= reg_bit(REG_AX);
        step.offset = !is_32_bit ? 8 : decoded->operands[0].value == LINUX_32_INTERRUPT ? 4 : 0;
    }
    sweep->block->flags |= BLOCK_ENDS_IN_CALL;
    VECTOR_PUSH(program->job, &program->steps, step);
}

/* Alignment may jump over its no-ops. */
static bool skips_padding(const Sweep *sweep, CodeAddress from, CodeAddress to) {
    for (CodeAddress at = from; at < to && to <= sweep->end; at++)
        if (sweep->section->bytes[at - sweep->start] != ONE_BYTE_NOP ||
            sweep->marks[at] & MARK_HEAD)
            return false;
    return from < to && to <= sweep->end;
}

static BlockExit add_jump(Sweep *sweep, const X86Decoded *decoded, const Relocation *relocation) {
    Program *program = sweep->program;
    Target target = find_target(sweep, decoded, relocation);
    Step step = program_plain_step(program, decoded, sweep->at);
    if (step.reads || step.writes)
        VECTOR_PUSH(program->job, &program->steps, step);
    if (target.is_indirect)
        return EXIT_INDIRECT;
    mark_head(sweep, target.address);
    sweep->block->target = target.import != NO_SYMBOL ? target.import : target.address;
    sweep->block->flags |= target.import != NO_SYMBOL ? BLOCK_TO_IMPORT : 0;
    return x86_flow_of(decoded) == X86_FLOW_JUMP ? EXIT_JUMP : EXIT_BRANCH;
}

static bool is_far(const X86Decoded *decoded) {
    return decoded->operand_count > 1 ||
           x86_shapes[decoded->form->shape].parameters[0].required_marks & X86_FAR;
}

static BlockExit add_return(Sweep *sweep, const X86Decoded *decoded) {
    bool is_near = (decoded->form->opcode | 1) == 0xc3 && decoded->operand_bits != 16;
    sweep->block->target = decoded->operand_count ? decoded->operands[0].value & UINT16_MAX : 0;
    return is_near ? EXIT_RETURN : EXIT_FOREIGN;
}

static BlockExit add_instruction(Sweep *sweep, const X86Decoded *decoded) {
    const Relocation *relocation = relocation_within(sweep, decoded->length);
    X86Flow flow = x86_flow_of(decoded);
    if (LIKELY(flow == X86_FLOW_NEXT)) {
        program_add_steps(sweep->program, decoded, sweep->at, relocation != NULL);
        return decoded->mnemonic == X86_HLT ? EXIT_STOP : EXIT_NEXT;
    }
    if (flow != X86_FLOW_BRANCH && flow != X86_FLOW_STOP && is_far(decoded))
        return EXIT_FOREIGN;
    if (flow == X86_FLOW_CALL)
        add_call(sweep, decoded, relocation);
    else if (flow == X86_FLOW_SYSTEM)
        add_system_call(sweep, decoded);
    else if (flow == X86_FLOW_RETURN)
        return add_return(sweep, decoded);
    else
        return flow == X86_FLOW_STOP ? EXIT_STOP : add_jump(sweep, decoded, relocation);
    return EXIT_NEXT;
}

/* Alignment in 32 bits also uses `mov esi, esi` and `lea esi, [esi]`. */
static bool does_nothing(Sweep *sweep, const X86Decoded *decoded) {
    const X86DecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
    CodeAddress next = sweep->at + decoded->length;
    switch (decoded->mnemonic) {
    case X86_NOP:
        return true;
    case X86_JMP:
        return to->kind == X86_IMMEDIATE && skips_padding(sweep, next, next + (uint32_t)to->value);
    case X86_XCHG:
    case X86_MOV:
        return to->kind == X86_REGISTER && from->kind == X86_REGISTER && to->reg == from->reg &&
               (to->size != 4 || sweep->program->convention->word == 4);
    case X86_LEA:
        return sweep->program->convention->word == 4 && from->base == to->reg && !from->index &&
               !from->value && !relocation_within(sweep, decoded->length);
    default:
        return false;
    }
}

static void take_hints(Sweep *sweep) {
    for (; sweep->hint < sweep->end_of_hints; sweep->hint++) {
        const FrameHint *hint = sweep->hint;
        CodeAddress address = address_in(sweep->program, hint->section, hint->offset);
        bool is_at_end = hint->section == sweep->section_id && address == NOWHERE;
        if (is_at_end
                ? sweep->at < sweep->end
                : hint->section > sweep->section_id || (address != NOWHERE && address > sweep->at))
            return;
        if (hint->kind == HINT_UNREACHABLE && hint->section == sweep->section_id)
            close_block(sweep, EXIT_STOP);
        if (address == NOWHERE || hint->kind == HINT_UNREACHABLE)
            continue;
        if (sweep->block && sweep->block->start != sweep->at)
            close_block(sweep, EXIT_NEXT);
        Block *block = sweep->block ? sweep->block : open_block(sweep);
        StepKind kind = hint->kind == HINT_RETURN ? STEP_HINT_RETURN : STEP_HINT_SAVED;
        if (hint->kind == HINT_NO_TABLE)
            block->flags |= BLOCK_NO_TABLE;
        else
            VECTOR_PUSH(sweep->program->job, &sweep->program->steps,
                        (Step){sweep->at, 0, (uint8_t)kind, program_reg(hint->saved),
                               program_reg(hint->base), .offset = hint->displacement});
    }
}

static inline bool decode(const Sweep *sweep, X86Decoded *decoded) {
    Span rest = {sweep->section->bytes + (sweep->at - sweep->start), sweep->end - sweep->at};
    return x86_decode(rest, 8U * sweep->program->convention->word, decoded);
}

static bool take_instruction(Sweep *sweep) {
    X86Decoded decoded;
    if (!decode(sweep, &decoded))
        return false;
    if (UNLIKELY(sweep->hint < sweep->end_of_hints))
        take_hints(sweep);
    if (sweep->marks[sweep->at] & MARK_HEAD && sweep->block && sweep->block->start != sweep->at)
        close_block(sweep, EXIT_NEXT);
    Block *block = sweep->block ? sweep->block : open_block(sweep);
    BlockExit exit = EXIT_NEXT;
    if (!does_nothing(sweep, &decoded)) {
        block->last = sweep->at;
        block->flags &= (uint16_t) ~(BLOCK_PADDING | BLOCK_ENDS_IN_CALL);
        exit = add_instruction(sweep, &decoded);
    }
    sweep->at += decoded.length;
    if (exit != EXIT_NEXT)
        close_block(sweep, exit);
    return true;
}

static void take_data(Sweep *sweep, CodeAddress end) {
    close_block(sweep, EXIT_NEXT);
    Block *last = sweep->at > sweep->start ? &VECTOR_LAST(&sweep->program->blocks) : NULL;
    sweep->block = last && last->exit == EXIT_DATA ? last : open_block(sweep);
    sweep->block->flags = 0;
    sweep->at = end;
    close_block(sweep, EXIT_DATA);
}

/* Bytes written with `db` are an instruction if code runs into them, or if they have a label and
 * run into code that has none. What follows a call may be its argument. */
static bool spells_instruction(Sweep *sweep, const SourceLine *next, CodeAddress end) {
    X86Decoded decoded;
    if (relocation_within(sweep, 1) || !decode(sweep, &decoded))
        return false;
    if (does_nothing(sweep, &decoded) || decoded.mnemonic == X86_ENDBR64 ||
        decoded.mnemonic == X86_ENDBR32)
        return true;
    if (sweep->block && sweep->block->flags & BLOCK_ENDS_IN_CALL)
        return false;
    if (sweep->marks[sweep->at] & MARK_LABEL)
        return end < sweep->end && next->bits && !(sweep->marks[end] & MARK_LABEL) &&
               end - sweep->at <= X86_MAX_LENGTH;
    return sweep->block != NULL;
}

/* Returns the first line of a later section. */
static const SourceLine *sweep_section(Sweep *sweep, const SourceLine *line) {
    const Object *object = sweep->program->object;
    const SourceLine *end_of_lines = object->lines.items + object->lines.count;
    sweep->section_id = line->section;
    sweep->section = &object->sections.items[line->section];
    sweep->start = sweep->program->section_starts[line->section];
    sweep->end = sweep->start + (CodeAddress)sweep->section->size;
    sweep->at = sweep->start;
    sweep->relocation = 0;
    for (; line < end_of_lines && line->section == sweep->section_id; line++) {
        bool is_last = line + 1 == end_of_lines || line[1].section != line->section;
        CodeAddress end = is_last ? sweep->end : sweep->start + (CodeAddress)line[1].offset;
        if (sweep->at < end && (line->bits ? line->bits == 8 * sweep->program->convention->word
                                           : spells_instruction(sweep, line + 1, end)))
            while (sweep->at < end && take_instruction(sweep)) {
            }
        if (sweep->at < end)
            take_data(sweep, end);
    }
    take_hints(sweep);
    close_block(sweep, EXIT_NEXT);
    VECTOR_LAST(&sweep->program->blocks).flags |= BLOCK_LAST;
    return line;
}

static void sweep_all(Sweep *sweep, const FrameRequest *request) {
    Program *program = sweep->program;
    const Object *object = program->object;
    program->steps.count = program->blocks.count = 0;
    sweep->hint = request->hints;
    sweep->end_of_hints = request->hints ? request->hints + request->hint_count : NULL;
    for (const SourceLine *line = object->lines.items;
         line && line <= &VECTOR_LAST(&object->lines);)
        line = program->section_starts[line->section] == NOWHERE ? line + 1
                                                                 : sweep_section(sweep, line);
}

/* Links between blocks */

static Block *block_holding(const Program *program, CodeAddress address) {
    Block *first = program->blocks.items;
    for (size_t count = program->blocks.count; count > 1; count -= count / 2)
        first += first[count / 2].start <= address ? count / 2 : 0;
    return first;
}

/* NOWHERE unless a block of code starts at the address. */
static BlockId block_at(const Program *program, CodeAddress address) {
    const Block *block = block_holding(program, address);
    return block->start == address && block->exit != EXIT_DATA
               ? (BlockId)(block - program->blocks.items)
               : NOWHERE;
}

static void resolve_targets(Program *program) {
    FOR_EACH (Block, block, &program->blocks) {
        if ((block->exit != EXIT_JUMP && block->exit != EXIT_BRANCH) ||
            block->flags & BLOCK_TO_IMPORT)
            continue;
        block->target = block_at(program, block->target);
        if (block->target == NOWHERE)
            block->exit = EXIT_FOREIGN;
    }
    FOR_EACH (Step, step, &program->steps)
        if (step->kind == STEP_CALL && (step->target = block_at(program, step->target)) != NOWHERE)
            program->blocks.items[step->target].flags |= BLOCK_CALLED;
}

/* Of the labels at one address, the highest rank names it. */
static int rank_of(const Symbol *symbol) {
    if (is_made_up_name(symbol->name))
        return 0;
    return 1 + !is_inner_name(symbol->name) + 2 * (symbol->binding != BINDING_LOCAL);
}

static CodeAddress address_of_label(const Program *program, const Symbol *symbol) {
    return symbol->type == SYMBOL_SECTION ? NOWHERE
                                          : address_in(program, symbol->section, symbol->value);
}

static void attach_labels(Program *program) {
    const Symbol *symbols = program->object->symbols.items;
    FOR_EACH (const Symbol, symbol, &program->object->symbols) {
        CodeAddress address = address_of_label(program, symbol);
        Block *block = address == NOWHERE ? NULL : block_holding(program, address);
        if (!block || block->start != address)
            continue;
        if (block->label == NO_SYMBOL || rank_of(symbol) > rank_of(&symbols[block->label]))
            block->label = (SymbolId)(symbol - symbols);
        block->flags |= BLOCK_LABELLED;
        if (symbol->binding != BINDING_LOCAL && symbol->type != SYMBOL_DATA &&
            block->exit != EXIT_DATA)
            block->flags |= BLOCK_EXPORTED;
    }
}

/* Returns the size of all the code. What lies past 2 GiB of it is left out. */
static CodeAddress place_sections(Program *program) {
    const Object *object = program->object;
    CodeAddress total = 0;
    program->section_starts = job_resize(program->job, NULL, object->sections.count * sizeof total);
    for (SectionId id = 0; id < object->sections.count; id++) {
        const Section *section = &object->sections.items[id];
        bool is_included = section_is_code(section) && section->size < INT32_MAX - total;
        program->section_starts[id] = is_included ? total : NOWHERE;
        total += is_included ? (CodeAddress)section->size : 0;
    }
    return total;
}

void program_read(Program *program, const FrameRequest *request) {
    Job *job = program->job;
    const Object *object = program->object;
    Sweep sweep = {.program = program,
                   .marks = job_allocate_zeroed(job, place_sections(program), 1)};
    program->imports = job_allocate_zeroed(job, object->symbols.count, sizeof(Import));
    VECTOR_RESERVE(job, &program->steps, object->lines.count + 1);
    FOR_EACH (const Symbol, symbol, &object->symbols) {
        CodeAddress address = address_of_label(program, symbol);
        if (address != NOWHERE)
            sweep.marks[address] = MARK_HEAD | MARK_LABEL;
        program->has_internal_symbols |= symbol->visibility == VISIBILITY_INTERNAL;
    }
    sweep_all(&sweep, request);
    /* Only a jump back to a place with no label, such as `jnz $-3`, calls for a second sweep. */
    if (sweep.has_late_heads)
        sweep_all(&sweep, request);
    job_free(job, sweep.marks);
    if (program->blocks.count > 0) {
        resolve_targets(program);
        attach_labels(program);
    }
}

const SourceLine *program_line_at(const Program *program, CodeAddress address) {
    SectionId section = block_holding(program, address)->section;
    const SourceLine *lines = program->object->lines.items;
    uint64_t offset = address - program->section_starts[section];
    size_t low = 0, high = program->object->lines.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        const SourceLine *line = &lines[middle];
        if (line->section < section || (line->section == section && line->offset <= offset))
            low = middle;
        else
            high = middle;
    }
    return &lines[low];
}
