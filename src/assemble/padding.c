/* The padding of %use smartalign: a few long no-ops, or a jump over many short ones. */
#include "assemble/data_types.h"
#include "assemble/fragment.h"
#include "assemble/label.h"

enum { ONE_BYTE_NOP = 0x90, JUMP_SHORT = 0xeb, JUMP_NEAR = 0xe9 };

/* An instruction that does nothing for each length from 1 to `longest`, end to end. */
typedef struct Nops {
    size_t longest;
    const char *bytes;
} Nops;

/* clang-format off */
static const Nops single = {1, "\x90"};
static const Nops prefixed = {8, "\x90" "\x66\x90" "\x66\x66\x90" "\x66\x66\x66\x90"
    "\x66\x66\x66\x90\x90" "\x66\x66\x66\x90\x66\x90" "\x66\x66\x66\x90\x66\x66\x90"
    "\x66\x66\x66\x90\x66\x66\x66\x90"};
static const Nops p6 = {8, "\x90" "\x66\x90" "\x0f\x1f\x00" "\x0f\x1f\x40\x00"
    "\x0f\x1f\x44\x00\x00" "\x66\x0f\x1f\x44\x00\x00" "\x0f\x1f\x80\x00\x00\x00\x00"
    "\x0f\x1f\x84\x00\x00\x00\x00\x00"};
static const Nops p6_16 = {4, "\x90" "\x66\x90" "\x0f\x1f\x00" "\x0f\x1f\x40\x00"};
static const Nops generic_16 = {8, "\x90" "\x89\xf6" "\x8d\x74\x00" "\x8d\xb4\x00\x00"
    "\x8d\xb4\x00\x00\x90" "\x8d\xb4\x00\x00\x89\xff" "\x8d\xb4\x00\x00\x8d\x7d\x00"
    "\x8d\xb4\x00\x00\x8d\xbd\x00\x00"};
static const Nops generic_32 = {7, "\x90" "\x89\xf6" "\x8d\x76\x00" "\x8d\x74\x26\x00"
    "\x90\x8d\x74\x26\x00" "\x8d\xb6\x00\x00\x00\x00" "\x8d\xb4\x26\x00\x00\x00\x00"};
static const Nops k7_16 = {8, "\x90" "\x66\x90" "\x66\x66\x90" "\x66\x66\x66\x90"
    "\x8d\xb4\x00\x00\x90" "\x8d\xb4\x00\x00\x89\xff" "\x8d\xb4\x00\x00\x8d\x7d\x00"
    "\x8d\xb4\x00\x00\x8d\xbd\x00\x00"};
static const Nops k7_32 = {7, "\x90" "\x8b\xc0" "\x8d\x04\x20" "\x8d\x44\x20\x00"
    "\x8d\x44\x20\x00\x90" "\x8d\x80\x00\x00\x00\x00" "\x8d\x04\x05\x00\x00\x00\x00"};
/* clang-format on */

static const struct {
    char name[8];
    const Nops *by_mode[3]; /* 16, 32 and 64 bits */
} styles[] = {
    {"generic", {&generic_16, &generic_32, &prefixed}},
    {"nop", {&single, &single, &single}},
    {"k7", {&k7_16, &k7_32, &prefixed}},
    {"k8", {&prefixed, &prefixed, &prefixed}},
    {"p6", {&p6_16, &p6, &p6}},
};

typedef struct Padding {
    Detail detail;
    const Nops *nops;
    int64_t boundary, threshold;
    uint8_t near_width; /* of a near jump's displacement */
    bool jumps_near;    /* even where a short jump would do */
} Padding;

static int64_t gap_before_boundary(const Padding *padding, int64_t address) {
    uint64_t boundary = (uint64_t)padding->boundary;
    return (int64_t)((boundary - (uint64_t)address % boundary) % boundary);
}

/* 0 if the gap is filled with no jump. */
static int64_t jump_size(const Padding *padding, int64_t gap) {
    if (padding->threshold == -1 || gap <= padding->threshold)
        return 0;
    return gap - 2 <= INT8_MAX && !padding->jumps_near ? 2 : 1 + padding->near_width;
}

bool padding_jumps(const Assembler *as, const Fragment *fragment) {
    const Padding *padding = (const Padding *)fragment->detail;
    return jump_size(padding, gap_before_boundary(padding, address_of(as, fragment->position))) > 0;
}

static int64_t measure_padding(Assembler *as, Fragment *fragment) {
    const Padding *padding = (const Padding *)fragment->detail;
    int64_t address = address_of(as, fragment->position);
    int64_t jump = jump_size(padding, gap_before_boundary(padding, address));
    return jump + gap_before_boundary(padding, address + jump);
}

static void write_padding(Assembler *as, const Fragment *fragment, Destination to) {
    (void)as;
    const Padding *padding = (const Padding *)fragment->detail;
    size_t size = to.bytes ? (size_t)fragment->size : 0;
    size_t jump = size ? (size_t)jump_size(padding, gap_before_boundary(padding, to.address)) : 0;
    if (jump > 0) {
        memset(to.bytes, ONE_BYTE_NOP, size);
        to.bytes[0] = jump == 2 ? JUMP_SHORT : JUMP_NEAR;
        store_le(to.bytes + 1, size - jump, jump - 1);
        return;
    }
    for (size_t done = 0, length; done < size; done += length) {
        length = MIN(size - done, padding->nops->longest);
        memcpy(to.bytes + done, padding->nops->bytes + length * (length - 1) / 2, length);
    }
}

const Token *read_padding(Assembler *as, const Token *at) {
    static const FragmentClass class = {measure_padding, write_padding};
    Padding *padding = new_detail(as, &class, sizeof(Padding), (Code){0});
    if (!(at = read_critical_number(as, at, &padding->boundary)))
        return NULL;
    size_t style = 0;
    while (style < COUNT_OF(styles) &&
           (at->kind != TOKEN_COMMA || !unit_is_word(as->unit, at[1], styles[style].name)))
        style++;
    if (style == COUNT_OF(styles) || at[2].kind != TOKEN_COMMA || padding->boundary <= 0) {
        error_at(as->unit, WHOLE_LINE, "alignment needs a positive boundary and a known mode");
        return NULL;
    }
    if (!(at = read_critical_number(as, at + 3, &padding->threshold)))
        return NULL;
    padding->nops = styles[style].by_mode[as->mode.bits / 32];
    padding->near_width = as->mode.bits == 16 ? 2 : 4;
    padding->jumps_near = as->mode.optimization != X86_OX;
    Fragment fragment = {.kind = FRAGMENT_PADDING, .detail = &padding->detail};
    if (current_output(as)->section != SECTION_ABSOLUTE)
        note_data(as, 1, add_fragment(as, fragment));
    else
        emit_zeros(as, (uint64_t)gap_before_boundary(padding, address_of(as, end_of(as->output))));
    return at;
}
