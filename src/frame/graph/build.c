/* Builds the graph: lays the sections of code end to end, has them swept into blocks, and then
 * gives the blocks their edges and their labels. */
#include "base/diagnostic.h"
#include "frame/graph/sweep.h"

/* It keeps memory within bounds, and is far more than any real source has. */
enum { MOST_INSTRUCTIONS = 8000000 };

/* Returns the size of all the code. What lies past 2 GiB of it is left out. */
static CodeAddress place_sections(FlowGraph *graph) {
    const Object *object = graph->object;
    CodeAddress total = 0;
    graph->section_starts =
        job_resize(graph->job, NULL, object->sections.count * sizeof(CodeAddress));
    for (SectionId id = 0; id < object->sections.count; id++) {
        const Section *section = &object->sections.items[id];
        graph->section_starts[id] = NO_CODE_ADDRESS;
        if (section_is_code(section) && section->size < INT32_MAX - total) {
            graph->section_starts[id] = total;
            total += (CodeAddress)section->size;
        }
    }
    return total;
}

static CodeAddress address_of_label(const FlowGraph *graph, const Symbol *symbol) {
    if (symbol->type == SYMBOL_SECTION)
        return NO_CODE_ADDRESS;
    return graph_address(graph, symbol->section, symbol->value);
}

/* Returns false if there are too many instructions. */
static bool find_blocks(FlowGraph *graph, const FrameHints *hints) {
    const Object *object = graph->object;
    CodeAddress code_size = place_sections(graph);
    Sweep sweep = {
        .graph = graph,
        .marks = job_allocate_zeroed(graph->job, code_size, 1),
        /* Each source of a link has been held to the limit already. */
        .most_instructions = graph->link ? SIZE_MAX : MOST_INSTRUCTIONS,
        .is_library_piece = !graph->link && object_is_library_piece(object),
    };
    FOR_EACH (const Symbol, symbol, &object->symbols) {
        CodeAddress address = address_of_label(graph, symbol);
        if (address != NO_CODE_ADDRESS)
            sweep.marks[address] = BYTE_IS_LEADER | BYTE_HAS_LABEL;
    }
    sweep_all(&sweep, hints);
    /* Only a jump back to a place with no label, such as `jnz $-3`, calls for a second sweep. */
    if (sweep.has_missed_leader)
        sweep_all(&sweep, hints);
    job_free(graph->job, sweep.marks);
    return sweep.instruction_count <= sweep.most_instructions;
}

/* NO_BLOCK unless a block of code starts at the address. */
static BlockId code_block_at(const FlowGraph *graph, CodeAddress address) {
    BlockId id = graph_block_holding(graph, address);
    const BasicBlock *block = graph_block(graph, id);
    return block->start == address && block->exit != EXIT_DATA ? id : NO_BLOCK;
}

static void resolve_targets(FlowGraph *graph) {
    FOR_EACH (BasicBlock, block, &graph->blocks) {
        if (!block_jumps_within_graph(block))
            continue;
        block->target = code_block_at(graph, block->target_address);
        if (block->target == NO_BLOCK)
            block->exit = EXIT_UNKNOWN;
    }
    FOR_EACH (MicroOp, op, &graph->ops) {
        if (op->kind != MICRO_CALL)
            continue;
        op->target = code_block_at(graph, op->target_address);
        if (op->target != NO_BLOCK)
            graph_block(graph, op->target)->flags |= BLOCK_CALLED;
    }
}

/* Of the labels at one address, the one of the highest rank names the block. */
typedef enum LabelRank {
    LABEL_RANK_GENERATED,
    LABEL_RANK_LOCAL_INNER,
    LABEL_RANK_LOCAL,
    LABEL_RANK_GLOBAL_INNER,
    LABEL_RANK_GLOBAL,
} LabelRank;

static LabelRank rank_of(const Symbol *symbol) {
    if (is_generated_name(symbol->name))
        return LABEL_RANK_GENERATED;
    bool is_inner = is_inner_name(symbol->name);
    if (symbol->binding == BINDING_LOCAL)
        return is_inner ? LABEL_RANK_LOCAL_INNER : LABEL_RANK_LOCAL;
    return is_inner ? LABEL_RANK_GLOBAL_INNER : LABEL_RANK_GLOBAL;
}

static void attach_label(FlowGraph *graph, SymbolId id) {
    const Symbol *symbol = graph_symbol(graph, id);
    CodeAddress address = address_of_label(graph, symbol);
    if (address == NO_CODE_ADDRESS)
        return;
    BasicBlock *block = graph_block(graph, graph_block_holding(graph, address));
    if (block->start != address)
        return;
    if (block->label == NO_SYMBOL || rank_of(symbol) > rank_of(graph_symbol(graph, block->label)))
        block->label = id;
    block->flags |= BLOCK_LABELLED;
    if (symbol->binding != BINDING_LOCAL && symbol->type != SYMBOL_DATA && block->exit != EXIT_DATA)
        block->flags |= BLOCK_EXPORTED;
}

/* No convention of C's has a pointer or a variable in eax at a call. */
static bool passes_argument_in_ax(const FlowGraph *graph, const BasicBlock *block,
                                  const MicroOp *call) {
    if (call->kind != MICRO_CALL_IMPORT || graph_callee_traits(graph, call) & IMPORT_KNOWN ||
        call == graph_ops(graph, block).items)
        return false;
    const MicroOp *before = call - 1;
    bool is_number = before->kind == MICRO_COPY && before->base == NO_REG;
    if (is_number || op_all_writes(before) != reg_bit(REG_AX) || before->length == 0)
        return false;
    X86Decoded decoded = graph_decode(graph, block, before->address);
    bool is_move = decoded.mnemonic == X86_MOV || decoded.mnemonic == X86_LEA;
    return is_move && decoded.operands[0].size == graph->convention->word_size;
}

static bool passes_any_argument_in_ax(const FlowGraph *graph) {
    FOR_EACH (const BasicBlock, block, &graph->blocks) {
        MicroOps ops = graph_ops(graph, block);
        FOR_EACH (const MicroOp, op, &ops)
            if (passes_argument_in_ax(graph, block, op))
                return true;
    }
    return false;
}

/* Courses supply routines for input and output that take eax and preserve every register. A file
 * that calls one that way is taken to call all but the C library by such a convention. */
static void find_private_imports(FlowGraph *graph) {
    if (!passes_any_argument_in_ax(graph))
        return;
    for (SymbolId id = 0; id < graph->object->symbols.count; id++) {
        ImportedFunction *import = &graph->imports[id];
        if (import->traits != 0 && !(import->traits & IMPORT_KNOWN))
            import->traits |= IMPORT_PRIVATE;
    }
}

FlowGraph graph_build(Job *job, Object *object, const FrameRequest *request) {
    const Target *target = target_of(object->format);
    FlowGraph graph = {
        .job = job,
        .object = object,
        .target = target,
        .convention = convention_of(target),
        .link = request->link,
        .will_check = request->will_check,
        .imports = job_allocate_zeroed(job, object->symbols.count, sizeof(ImportedFunction)),
    };
    VECTOR_RESERVE(job, &graph.ops, object->lines.count + 1);
    if (!find_blocks(&graph, &request->hints)) {
        report(
            job, ASM_WARNING, object->path,
            "over %d instructions are too many to analyse, so there are no unwind tables or checks",
            MOST_INSTRUCTIONS);
        graph.blocks.count = 0;
    }
    if (graph.blocks.count == 0)
        return graph;
    resolve_targets(&graph);
    if (graph.will_check)
        find_private_imports(&graph);
    for (SymbolId id = 0; id < object->symbols.count; id++)
        attach_label(&graph, id);
    return graph;
}
