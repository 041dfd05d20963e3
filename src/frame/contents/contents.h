/* What the registers and the stack hold, in the terms that mistakes are made in: a number, the
 * address of a variable, a value loaded from one, a single-precision float, or nothing yet.
 *
 *                            edi                 esi                xmm0
 *     main:                  unset               unset              unset
 *         mov edi, format    address of format   unset              unset
 *         mov esi, [n]       address of format   loaded from n      unset
 *         movss xmm0, [x]    address of format   loaded from n      single
 *         call printf        unset               unset              unset
 *
 * This is a second data-flow analysis, which runs in step with that of the frame and takes stack
 * addresses from it. It decodes each instruction again, so it is kept to the routines that divide
 * or that call the system or the C library.
 *
 *     variables.c       the variables, and which of them may change
 *     content_state.c   the state, and its join
 *     moves.c           the transfer function of an instruction
 *     known_calls.c     the arguments of a call whose prototype is known
 *     across_calls.c    the transfer function of a call
 *     remainders.c      follows the remainder of one division to the next
 *     content_solver.c  solves a routine, and shows each operation to the checker */
#ifndef FRAME_CONTENTS_CONTENTS_H
#define FRAME_CONTENTS_CONTENTS_H

#include "frame/contents/variables.h"

typedef enum ContentKind {
    CONTENT_UNKNOWN,
    CONTENT_UNSET,       /* as the call at `origin` left it, or as main got it if there is none */
    CONTENT_FROM_KERNEL, /* as the process started, which is zero */
    CONTENT_NUMBER,
    CONTENT_ADDRESS,
    CONTENT_STACK_ADDRESS,
    CONTENT_LOADED, /* from `address` */
    CONTENT_SINGLE,
    CONTENT_DOUBLE,
} ContentKind;

typedef struct Content {
    uint8_t kind;       /* ContentKind */
    uint8_t size;       /* how many of the low bytes this tells of */
    bool was_argument;  /* of a system call, so it has served its purpose */
    CodeAddress origin; /* the instruction that made it, or NO_CODE_ADDRESS */
    StaticAddress address;
    int64_t number; /* sign-extended from `size` */
} Content;

#define UNKNOWN_CONTENT ((Content){.kind = CONTENT_UNKNOWN, .origin = NO_CODE_ADDRESS})

static inline bool content_was_never_set(Content content) {
    return content.kind == CONTENT_UNSET || content.kind == CONTENT_FROM_KERNEL;
}

/* Nothing is ever in the first page. */
enum { LOWEST_MAPPED_ADDRESS = 4096 };

/* One that is too small for an address, and is not a null pointer either. */
static inline bool content_is_small_number(Content content) {
    return content.kind == CONTENT_NUMBER && content.size >= sizeof(uint32_t) &&
           content.number > 0 && content.number < LOWEST_MAPPED_ADDRESS;
}

typedef struct ContentSlot {
    AbstractValue address;
    uint32_t size;
    bool is_pushed;
    Content content;
} ContentSlot;

typedef enum RemainderFlag {
    REMAINDER_IN_PLACE = 1 << 0,      /* in edx or ah; the rest are set only with this */
    REMAINDER_WITH_QUOTIENT = 1 << 1, /* which is still in eax or al */
    REMAINDER_READ = 1 << 2,
    REMAINDER_COPIED = 1 << 3,      /* so a later branch may depend on it */
    REMAINDER_ADDED_TO = 1 << 4,    /* as when it is made a digit */
    REMAINDER_NEW_DIVISOR = 1 << 5, /* the divisor's register has been stepped, or given it */
} RemainderFlag;

/* Unlike the rest of a state, this need only be true on some path. */
typedef struct LeftRemainder {
    CodeAddress division;
    uint8_t flags; /* RemainderFlag */
    bool is_in_ah;
    Reg divisor;        /* or NO_REG */
    int64_t divided_by; /* or 0 if that is not known */
} LeftRemainder;

enum { CONTENT_REG_COUNT = REG_XMM0 + MOST_VECTOR_ARGUMENTS, MOST_CONTENT_SLOTS = 12 };

typedef struct ContentState {
    Content regs[CONTENT_REG_COUNT];
    RegSet fresh; /* written since the last call of any kind, and not read since */
    bool is_ah_unset;
    LeftRemainder remainder;
    uint32_t slot_count;
    ContentSlot slots[MOST_CONTENT_SLOTS];
} ContentState;

typedef struct ContentAnalysis {
    FlowAnalysis *flow;
    ProgramVariables variables;
    int64_t budget;    /* the operations that may yet be applied */
    bool *is_followed; /* by BlockId: the uses of variables in it have all been noted */

    /* For the routine at hand. */
    Arena arena;
    ContentState **states; /* by BlockId */
    bool *is_in_worklist;  /* likewise */
    VECTOR(BlockId) worklist;
} ContentAnalysis;

/* A place in a routine, with all that is known before the operation there. */
typedef struct ContentCursor {
    ContentAnalysis *analysis;
    const FlowGraph *graph;
    BlockId block;
    const MicroOp *op;
    X86Decoded decoded;
    FrameState frame;
    ContentState state;
} ContentCursor;

/* content_solver.c */

ContentAnalysis contents_begin(FlowAnalysis *flow);

typedef void ContentVisitor(void *user, ContentCursor *at);

/* The routine must be the latest that the flow analysis has solved. `visit` is shown each of its
 * operations once, or none if the routine is too large. */
void contents_solve(ContentAnalysis *analysis, BlockId entry, const ContentState *initial,
                    ContentVisitor *visit, void *user);

/* content_state.c */

/* All registers but those of the set are unknown. */
void contents_on_entry(ContentState *state, RegSet set, ContentKind kind);

/* Notes that the content may now be somewhere that is not tracked. */
void content_let_escape(ContentAnalysis *analysis, Content content);
void contents_let_registers_escape(const ContentCursor *at, RegSet set);
void contents_let_all_escape(ContentCursor *at);

void contents_set_registers(ContentState *state, RegSet set, Content content);

/* NULL unless one starts at the address. */
const ContentSlot *contents_slot_at(const ContentState *state, AbstractValue address);
void contents_store(ContentCursor *at, ContentSlot slot);
/* These two drop slots. Only from the second can an address still be read back. */
void contents_overwrite(ContentCursor *at, AbstractValue address, uint32_t size);
void contents_forget_slots(ContentCursor *at, bool only_dynamic);

/* Returns whether `state` has changed. */
bool contents_join(ContentAnalysis *analysis, ContentState *state, const ContentState *other);

/* moves.c */

Content cursor_register(const ContentCursor *at, Reg reg);
Content cursor_operand(const ContentCursor *at, unsigned index);
void contents_apply_instruction(ContentCursor *at);

/* CONTENT_SINGLE or CONTENT_DOUBLE if that is what the mnemonic ends in, as with ss and sd. */
ContentKind scalar_kind_of(const X86Decoded *decoded);

static inline bool is_high_byte_operand(const X86DecodedOperand *operand) {
    return operand->kind == X86_REGISTER && x86_registers[operand->reg].traits & X86_FORBIDS_REX;
}

/* Whether the instruction's only use of rax is to name al, or else ah. */
bool names_only_byte_of_ax(const X86Decoded *decoded, bool is_high);

/* across_calls.c */

void contents_apply_call(ContentCursor *at);

/* remainders.c */

void remainder_apply(ContentCursor *at);
/* The cursor is at the end of a block that branches. */
LeftRemainder remainder_after_branch(const ContentCursor *at, bool is_taken);
/* Returns whether `remainder` has changed. */
bool remainder_join(LeftRemainder *remainder, LeftRemainder other);

#endif
