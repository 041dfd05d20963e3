/* The control-flow graph of an object's code, with only what can affect a frame.
 *
 * The sections of code are laid end to end, so that one number is an address in any of them. Each
 * is cut into basic blocks, which control enters only at the top. A call does not end one. Each
 * instruction is lowered to a few micro-operations: `leave` is a copy and a pop, and most vector
 * instructions are nothing at all. */
#ifndef FRAME_GRAPH_GRAPH_H
#define FRAME_GRAPH_GRAPH_H

#include "frame/abi/function_names.h"
#include "frame/frame.h"

typedef uint32_t CodeAddress;
#define NO_CODE_ADDRESS UINT32_MAX

typedef uint32_t BlockId;
#define NO_BLOCK UINT32_MAX

/* Micro-operations */

typedef enum MicroKind {
    MICRO_OPAQUE,      /* writes values that are not tracked; `access` is to [base + offset] */
    MICRO_COPY,        /* reg = base + offset; with no base, a constant */
    MICRO_LOAD,        /* reg = [base + offset] */
    MICRO_STORE,       /* [base + offset] = reg */
    MICRO_PUSH,        /* `size` bytes, from reg if there is one */
    MICRO_POP,         /* likewise */
    MICRO_ALIGN,       /* rounds the stack pointer down to a multiple of `offset` */
    MICRO_RESERVE,     /* lowers the stack pointer by the value of `base` */
    MICRO_DIRECTION,   /* the direction flag = `offset` */
    MICRO_HINT_RETURN, /* as FrameHintKind has them */
    MICRO_HINT_SAVED,
    MICRO_SYSTEM_CALL,
    MICRO_CALL, /* of `target`, or through a pointer if that is NO_BLOCK */
    MICRO_CALL_IMPORT,
} MicroKind;

typedef enum SystemCallKind {
    SYSTEM_CALL_OTHER,
    SYSTEM_CALL_INT_80, /* as 32-bit Linux makes them */
    SYSTEM_CALL_SYSCALL,
} SystemCallKind;

/* What only the checker asks of an instruction. */
typedef enum MicroTrait {
    TRAIT_MAY_DISCARD = 1 << 0, /* it need not use the old values of the registers that it writes */
    TRAIT_MAY_IGNORE = 1 << 1,  /* nor those of any register that it reads */
    TRAIT_CPUID = 1 << 2,
    TRAIT_NEEDS_ALIGNMENT = 1 << 3, /* it faults unless its address is a multiple of 16 */
    TRAIT_STEPS_BY_PAGE = 1 << 4,   /* it adds or subtracts the size of a page */
    TRAIT_PUSHES_NUMBER = 1 << 5,   /* a constant that is no address */
    TRAIT_TESTS_ALIGNMENT = 1 << 6, /* it looks at the low bits of a register */
    TRAIT_DIVIDES = 1 << 7,
} MicroTrait;

typedef struct MicroOp {
    CodeAddress address;
    uint8_t length; /* of the instruction; 0 for a hint */
    uint8_t kind;   /* MicroKind */
    Reg reg, base;
    uint8_t size;   /* of the memory */
    uint8_t access; /* X86Access */
    uint8_t traits; /* MicroTrait */
    int32_t offset;
    union {
        CodeAddress target_address; /* while the graph is being built */
        BlockId target;
        SymbolId import;
        SystemCallKind system_call;
    };
    RegSet reads;  /* kept only for the checker */
    RegSet writes; /* besides what the kind says */
} MicroOp;

/* Of a function, not of the system. */
static inline bool op_is_call(const MicroOp *op) {
    return op->kind == MICRO_CALL || op->kind == MICRO_CALL_IMPORT;
}

/* All that it reads or writes, by its kind as well. */
static inline RegSet op_all_reads(const MicroOp *op) {
    bool reads_reg = (op->kind == MICRO_STORE || op->kind == MICRO_PUSH) && op->reg != NO_REG;
    return op->reads | (op->base == NO_REG ? 0 : reg_bit(op->base)) |
           (reads_reg ? reg_bit(op->reg) : 0);
}

static inline RegSet op_all_writes(const MicroOp *op) {
    bool writes_reg = op->kind == MICRO_COPY || op->kind == MICRO_LOAD || op->kind == MICRO_POP;
    return op->writes | (writes_reg && op->reg != NO_REG ? reg_bit(op->reg) : 0);
}

/* Where the next instruction starts. */
static inline CodeAddress op_end(const MicroOp *op) {
    return op->address + op->length;
}

/* Basic blocks */

typedef enum BlockExit {
    EXIT_NEXT,
    EXIT_BRANCH, /* to the target or the next block */
    EXIT_JUMP,
    EXIT_INDIRECT,
    EXIT_RETURN,
    EXIT_STOP,
    EXIT_UNKNOWN, /* a far jump or return, or a jump to no instruction */
    EXIT_DATA,    /* the block is not code */
} BlockExit;

typedef enum BlockFlag {
    BLOCK_LABELLED = 1 << 0,
    BLOCK_EXPORTED = 1 << 1,
    BLOCK_CALLED = 1 << 2,
    BLOCK_PADDING = 1 << 3,      /* does nothing */
    BLOCK_ENDS_IN_CALL = 1 << 4, /* of a function or the system, padding aside */
    BLOCK_ENDS_SECTION = 1 << 5,
    BLOCK_JUMPS_TO_IMPORT = 1 << 6,
    BLOCK_CALLS_POINTER = 1 << 7,
    BLOCK_NO_TABLE = 1 << 8,   /* it has that hint */
    BLOCK_NEVER_CODE = 1 << 9, /* data that cannot have been meant to run */
    BLOCK_STRING = 1 << 10,    /* and that starts with a string */

    /* The analysis adds these. */
    BLOCK_CALLBACK = 1 << 11,        /* nothing leads here, and it behaves as a function does */
    BLOCK_SHARED = 1 << 12,          /* the code of a routine that starts elsewhere reaches it */
    BLOCK_CALLED_BY_OTHER = 1 << 13, /* than the routine that starts here */
    BLOCK_AFTER_CALL = 1 << 14,      /* an entry that follows a call, which may return to it */

    BLOCK_ENTRY = BLOCK_EXPORTED | BLOCK_CALLED | BLOCK_CALLBACK,
} BlockFlag;

typedef struct BasicBlock {
    CodeAddress start, end;
    CodeAddress last; /* where its last instruction starts, padding aside */
    uint32_t first_op, op_count;
    union {
        CodeAddress target_address; /* while the graph is being built */
        BlockId target;
        SymbolId import;
        uint32_t popped; /* the N of `ret N` */
    };
    SymbolId label;
    SectionId section;
    uint16_t flags; /* BlockFlag */
    uint8_t exit;   /* BlockExit */
} BasicBlock;

static inline bool block_may_fall_through(const BasicBlock *block) {
    return block->exit == EXIT_NEXT || block->exit == EXIT_BRANCH;
}

/* Whether it has a `target`. */
static inline bool block_jumps_within_graph(const BasicBlock *block) {
    bool jumps = block->exit == EXIT_JUMP || block->exit == EXIT_BRANCH;
    return jumps && !(block->flags & BLOCK_JUMPS_TO_IMPORT);
}

/* The graph */

typedef struct FlowGraph {
    Job *job;
    Object *object;
    const Target *target;
    const CallingConvention *convention;
    const AsmLink *link; /* as FrameRequest has it */
    bool will_check;     /* likewise */

    CodeAddress *section_starts; /* by SectionId; NO_CODE_ADDRESS if it is not code */
    VECTOR(MicroOp) ops;
    VECTOR(BasicBlock) blocks; /* in order of address */

    ImportedFunction *imports;       /* by SymbolId, for those that are called or jumped to */
    ImportedFunction pointer_callee; /* stands for whatever a call through a pointer reaches */
    bool may_unbuffer;               /* an import may turn off the buffer of stdout */
    bool calls_c_library;
} FlowGraph;

/* It has no blocks if the object has no code, or too much. */
FlowGraph graph_build(Job *job, Object *object, const FrameRequest *request);

/* A file with internal symbols may call the other files of its library by its own conventions. */
bool object_is_library_piece(const Object *object);

static inline bool graph_is_for_linux(const FlowGraph *graph) {
    return graph->target->system == SYSTEM_UNIX;
}

static inline BasicBlock *graph_block(const FlowGraph *graph, BlockId id) {
    assert(id < graph->blocks.count);
    return &graph->blocks.items[id];
}

typedef struct MicroOps {
    const MicroOp *items;
    size_t count;
} MicroOps;

static inline MicroOps graph_ops(const FlowGraph *graph, const BasicBlock *block) {
    return (MicroOps){graph->ops.items + block->first_op, block->op_count};
}

static inline const MicroOp *graph_last_op(const FlowGraph *graph, const BasicBlock *block) {
    assert(block->op_count > 0);
    return &graph->ops.items[block->first_op + block->op_count - 1];
}

/* The ImportTraits of what the operation calls; none unless it is a MICRO_CALL_IMPORT. */
static inline unsigned graph_callee_traits(const FlowGraph *graph, const MicroOp *op) {
    return op->kind == MICRO_CALL_IMPORT ? graph->imports[op->import].traits : 0;
}

static inline const Symbol *graph_symbol(const FlowGraph *graph, SymbolId id) {
    return &graph->object->symbols.items[id];
}

/* NO_CODE_ADDRESS unless the place is in a section of code. */
CodeAddress graph_address(const FlowGraph *graph, SectionId section, uint64_t offset);

static inline uint32_t graph_section_offset(const FlowGraph *graph, SectionId section,
                                            CodeAddress address) {
    return address - graph->section_starts[section];
}

/* From an address to the end of its section. */
static inline Span graph_bytes_from(const FlowGraph *graph, SectionId id, CodeAddress address) {
    const Section *section = &graph->object->sections.items[id];
    size_t offset = graph_section_offset(graph, id, address);
    return span_from(section_span(section), offset);
}

/* The instruction that an operation of the block came from. */
X86Decoded graph_decode(const FlowGraph *graph, const BasicBlock *block, CodeAddress address);

/* The last block that starts at or before the address. */
BlockId graph_block_holding(const FlowGraph *graph, CodeAddress address);

/* The line that made the byte at a place in any section, or at an address. */
const SourceLine *graph_line_in(const FlowGraph *graph, SectionId section, uint64_t offset);
const SourceLine *graph_line_at(const FlowGraph *graph, CodeAddress address);

Text graph_block_name(const FlowGraph *graph, BlockId id);

/* Whether the block's label could be that of a function, rather than a local one. */
bool graph_has_function_name(const FlowGraph *graph, BlockId id);

#endif
