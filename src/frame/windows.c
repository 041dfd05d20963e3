/* Writes .pdata and .xdata for win64.
 *
 * An entry there describes a frame that a prologue builds and that then stays put; the unwinder
 * knows an epilogue by its instructions. Most functions are just that, and get one entry. Any other
 * is cut into pieces that each are, chained to a first entry that says nothing, which tells the
 * unwinder that a jump between them is no tail call. */
#include "frame/rows.h"

enum {
    UWOP_PUSH_NONVOL,
    UWOP_ALLOC_LARGE,
    UWOP_ALLOC_SMALL,
    UWOP_SET_FPREG,
    UWOP_SAVE_NONVOL,
    UWOP_SAVE_XMM128 = 8, /* each kind of save is followed by its far form */
};
enum { VERSION = 1, UNW_FLAG_CHAININFO = 4, WORD = 8, FRAME_UNIT = 16, LARGEST_FRAME_OFFSET = 240 };
enum { MOST_CODES = 200, ROOM_FOR_A_ROW = 64 };

/* A rule in Windows' terms. Depths count down from the return address. */
typedef struct Shape {
    Reg frame;     /* the frame register, or REG_SP */
    int32_t depth; /* that it points to */
    RegSet saved;
    const int32_t *places;
} Shape;

typedef struct Piece {
    CodeAddress start, end;
    Shape shape;
    int32_t base; /* the depth from which the places of saves are counted */
    uint8_t prologue_size, frame_offset;
    bool is_fixed;  /* a save has counted from `base`, so the stack may grow no more */
    bool is_closed; /* it has an epilogue, so the prologue is over */
    uint8_t code_count;
    uint16_t codes[MOST_CODES]; /* from the last slot of the table to the first */
} Piece;

typedef struct Entry {
    SectionId section;
    uint32_t start, end, information;
} Entry;

typedef struct Writer {
    Frames *frames;
    Builder pdata, xdata;
    const Comdat *comdat; /* that those two go with */
    VECTOR(Piece) pieces; /* of the function at hand */
    Entry shared_first;   /* for all the joined functions of a section; `end` is 0 if none */
} Writer;

static int32_t depth_of_save(const Shape *shape, unsigned reg) {
    return -shape->places[reg] - WORD;
}

static void add_code(Piece *piece, unsigned operation, unsigned detail, uint32_t operand,
                     unsigned operand_slots) {
    while (operand_slots-- > 0)
        piece->codes[piece->code_count++] = (uint16_t)(operand >> 16 * operand_slots);
    piece->codes[piece->code_count++] =
        (uint16_t)(piece->prologue_size | operation << 8 | detail << 12);
}

static void add_allocation(Piece *piece, uint32_t size) {
    if (size > WORD * UINT16_MAX)
        add_code(piece, UWOP_ALLOC_LARGE, 1, size, 2);
    else if (size > WORD * 16)
        add_code(piece, UWOP_ALLOC_LARGE, 0, size / WORD, 1);
    else if (size > 0)
        add_code(piece, UWOP_ALLOC_SMALL, size / WORD - 1, 0, 0);
}

static void add_save(Piece *piece, unsigned reg, uint32_t offset) {
    unsigned operation = reg >= REG_XMM0 ? UWOP_SAVE_XMM128 : UWOP_SAVE_NONVOL;
    unsigned unit = reg >= REG_XMM0 ? 2 * WORD : WORD;
    if (offset % unit == 0 && offset / unit <= UINT16_MAX)
        add_code(piece, operation, reg % GENERAL_COUNT, offset / unit, 1);
    else
        add_code(piece, operation + 1, reg % GENERAL_COUNT, offset, 2);
    piece->is_fixed = true;
}

static bool keeps_saves(const Shape *old, const Shape *shape) {
    FOR_EACH_REG (reg, old->saved)
        if (!(shape->saved & reg_bit(reg)) || old->places[reg] != shape->places[reg])
            return false;
    return true;
}

/* The lowest depth that must be reached from the frame register, in its steps of 16 bytes. */
static int32_t base_of(const Shape *shape) {
    int32_t base = shape->depth;
    FOR_EACH_REG (reg, shape->frame == REG_SP ? 0 : shape->saved)
        if (depth_of_save(shape, reg) > base)
            base += (int32_t)align_up((uint64_t)(depth_of_save(shape, reg) - base), FRAME_UNIT);
    return base;
}

static bool can_describe(const Shape *shape) {
    int32_t base = base_of(shape);
    FOR_EACH_REG (reg, shape->saved)
        if (depth_of_save(shape, reg) > base)
            return false;
    return base >= 0 && base % WORD == 0 && base - shape->depth <= LARGEST_FRAME_OFFSET;
}

/* Adds the codes that lead to `shape`, as a prologue that ends at `address` would. */
static bool grow(Piece *piece, const Shape *shape, CodeAddress address) {
    const Shape *old = &piece->shape;
    int32_t base = base_of(shape), growth = base - piece->base;
    RegSet fresh = shape->saved & ~old->saved;
    if (piece->is_closed || address - piece->start > UINT8_MAX || old->frame != REG_SP ||
        piece->code_count > MOST_CODES - ROOM_FOR_A_ROW || growth < 0 ||
        (growth > 0 && piece->is_fixed) || !keeps_saves(old, shape) ||
        (shape->frame != REG_SP && piece->is_fixed))
        return false;
    piece->prologue_size = (uint8_t)(address - piece->start);
    Reg first = fresh ? lowest_reg(fresh) : NO_REG;
    if (growth == WORD && first < REG_XMM0 && depth_of_save(shape, first) == base) {
        add_code(piece, UWOP_PUSH_NONVOL, first, 0, 0);
        fresh &= ~reg_bit(first);
    } else {
        add_allocation(piece, (uint32_t)growth);
    }
    FOR_EACH_REG (reg, fresh)
        add_save(piece, reg, (uint32_t)(base - depth_of_save(shape, reg)));
    if (shape->frame != REG_SP)
        add_code(piece, UWOP_SET_FPREG, 0, 0, 0);
    piece->frame_offset = (uint8_t)((base - shape->depth) / FRAME_UNIT);
    piece->base = base;
    piece->shape = *shape;
    return true;
}

/* Cutting a function into pieces */

static bool is_same_shape(const Shape *a, const Shape *b) {
    return a->frame == b->frame && a->depth == b->depth && a->saved == b->saved &&
           keeps_saves(a, b);
}

/* Whether the code from `start` to `end` is part of some pops and a return. */
static bool is_epilogue(const Frames *frames, const Block *block, CodeAddress start,
                        CodeAddress end) {
    const Section *section = &frames->program.object->sections.items[block->section];
    size_t first = start - frames->program.section_starts[block->section], at = first;
    for (unsigned count = 0; count <= GENERAL_COUNT && at < section->size; count++) {
        const uint8_t *code = section->bytes + at;
        bool has_prefix = at + 1 < section->size && (code[0] == 0x41 || code[0] == 0xf3);
        at += 1U + has_prefix;
        if (code[has_prefix] == 0xc3 && code[0] != 0x41)
            return end - start <= at - first;
        if ((code[has_prefix] & 0xf8) != 0x58 || code[0] == 0xf3)
            break;
    }
    return false;
}

/* A register that is lost is one that the function's callers have saved, or it is at fault. */
static bool shape_of(const Rule *rule, bool uses_frame, const Convention *convention,
                     Shape *shape) {
    *shape = (Shape){REG_SP, rule->depth, rule->under_top, rule->places};
    if (rule->base != REG_SP && uses_frame)
        *shape = (Shape){rule->base, rule->offset - WORD, rule->under_top, rule->places};
    return !rule->is_indirect && !rule->over_stack && !rule->in_register && can_describe(shape) &&
           (shape->frame == REG_SP || convention->preserved & reg_bit(shape->frame));
}

static void open_piece(Writer *writer, CodeAddress address, const Shape *shape) {
    if (writer->pieces.count > 0)
        VECTOR_LAST(&writer->pieces).end = address;
    VECTOR_PUSH(writer->frames->program.job, &writer->pieces,
                (Piece){.start = address, .shape.frame = REG_SP});
    grow(&VECTOR_LAST(&writer->pieces), shape, address);
}

/* If `is_chained`, the first piece is kept to the first row. */
static bool cut(Writer *writer, Function *function, const Rows *rows, bool is_chained) {
    const Frames *frames = writer->frames;
    const Block *last = block_of(frames, function->last);
    bool uses_frame = false;
    FOR_EACH (const Row, row, rows)
        uses_frame |= !row->rule.has_depth;
    writer->pieces.count = 0;
    FOR_EACH (const Row, row, rows) {
        Piece *piece = row > rows->items ? &VECTOR_LAST(&writer->pieces) : NULL;
        CodeAddress end = row < &VECTOR_LAST(rows) ? row[1].address : last->end;
        Shape shape;
        /* An unwinder looks for no epilogue where there is nothing to undo. */
        if (piece && piece->code_count > 0 && is_epilogue(frames, last, row->address, end)) {
            piece->is_closed = true;
        } else if (!shape_of(&row->rule, uses_frame, frames->program.convention, &shape)) {
            function->verdict = (Verdict){OBSTACLE_WINDOWS, row->address};
            return false;
        } else if (!piece ||
                   !(is_same_shape(&piece->shape, &shape) || grow(piece, &shape, row->address))) {
            open_piece(writer, row->address, &shape);
            VECTOR_LAST(&writer->pieces).is_closed = is_chained && !piece;
        }
    }
    VECTOR_LAST(&writer->pieces).end = last->end;
    return true;
}

/* The tables */

static void put_entry(Writer *writer, Builder *out, Entry entry) {
    builder_put_reference(out, RELOCATE_IMAGE_RELATIVE, 4, entry.section, entry.start);
    builder_put_reference(out, RELOCATE_IMAGE_RELATIVE, 4, entry.section, entry.end);
    builder_put_reference(out, RELOCATE_IMAGE_RELATIVE, 4, writer->xdata.section,
                          entry.information);
}

/* `first` is the entry to chain to, or NULL. */
static Entry put_piece(Writer *writer, SectionId section, const Piece *piece, const Entry *first) {
    Builder *out = &writer->xdata;
    CodeAddress base = writer->frames->program.section_starts[section];
    Entry entry = {section, piece->start - base, piece->end - base, (uint32_t)out->bytes.count};
    builder_put(out, VERSION | (first ? UNW_FLAG_CHAININFO << 3 : 0), 1);
    builder_put(out, piece->prologue_size, 1);
    builder_put(out, piece->code_count, 1);
    builder_put(
        out,
        piece->shape.frame == REG_SP ? 0 : piece->shape.frame | (unsigned)piece->frame_offset << 4,
        1);
    for (size_t i = piece->code_count; i-- > 0;)
        builder_put(out, piece->codes[i], 2);
    bytes_pad_to_multiple(out->job, &out->bytes, 4);
    if (first)
        put_entry(writer, out, *first);
    put_entry(writer, &writer->pdata, entry);
    return entry;
}

static void finish_sections(Writer *writer) {
    if (writer->pdata.object) {
        builder_finish(&writer->pdata);
        builder_finish(&writer->xdata);
    }
}

/* The tables for a COMDAT section must be dropped whenever it is. */
static void choose_sections(Writer *writer, SectionId code) {
    const Program *program = &writer->frames->program;
    const Comdat *comdat = program->object->sections.items[code].comdat;
    if (writer->pdata.object && comdat == writer->comdat)
        return;
    finish_sections(writer);
    writer->comdat = comdat;
    Section section = {TEXT(".pdata"), .flags = SECTION_ALLOC, .alignment = 4};
    if (comdat)
        section.comdat = arena_copy(&program->job->arena,
                                    &(Comdat){comdat->name, COMDAT_ASSOCIATIVE}, sizeof(Comdat));
    writer->pdata = builder_new(program->job, program->object, section);
    section.name = TEXT(".xdata");
    writer->xdata = builder_new(program->job, program->object, section);
}

static void add_function(Writer *writer, Function *function, const Rows *rows) {
    SectionId section = block_of(writer->frames, function->first)->section;
    if (!cut(writer, function, rows, false))
        return;
    bool is_chained = writer->pieces.count > 1 || function->is_joined;
    bool shares =
        function->is_joined && writer->shared_first.end && writer->shared_first.section == section;
    if (is_chained && !shares && !cut(writer, function, rows, true))
        return;
    const Piece *piece = writer->pieces.items;
    if (is_chained && !shares && piece->code_count > 0) {
        function->verdict = (Verdict){OBSTACLE_WINDOWS, piece->start};
        return;
    }
    choose_sections(writer, section);
    Entry first = shares ? writer->shared_first : put_piece(writer, section, piece++, NULL);
    if (function->is_joined)
        writer->shared_first = first;
    for (; piece <= &VECTOR_LAST(&writer->pieces); piece++)
        put_piece(writer, section, piece, &first);
}

static void find_joined_functions(Frames *frames) {
    FOR_EACH (const Block, block, &frames->program.blocks) {
        if (block->exit != EXIT_JUMP || block->flags & BLOCK_TO_IMPORT)
            continue;
        const Node *from = &frames->nodes[block - frames->program.blocks.items];
        const Node *to = &frames->nodes[block->target];
        if (from->function == to->function || from->function == NOWHERE ||
            to->function == NOWHERE || !to->published ||
            fact_equal(to->published->regs[REG_SP], (Fact){BASE_ENTRY, 0}))
            continue;
        frames->functions.items[from->function].is_joined = true;
        frames->functions.items[to->function].is_joined = true;
    }
}

void frames_add_windows_tables(Frames *frames) {
    Writer writer = {.frames = frames};
    Rows rows = {0};
    find_joined_functions(frames);
    FOR_EACH (Function, function, &frames->functions)
        if (frames_find_rows(frames, function, &rows))
            add_function(&writer, function, &rows);
    finish_sections(&writer);
}
