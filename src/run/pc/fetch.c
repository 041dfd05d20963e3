/* Turns the bytes at cs:ip into an instruction, if it is one that the 186 has.
 *
 * Decoding costs several times as much as running, so the results are cached. An entry keeps the
 * bytes that it came from and is used only while memory still has them. That is all it takes to
 * let a program change its own code. */
#include "run/pc/access.h"

bool pc_decode_at(const Pc *pc, uint16_t ip, X86Decoded *decoded) {
    uint8_t bytes[X86_MAX_LENGTH];
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes[i] = pc_read_byte(pc, pc_pointer(pc, CPU_CS, ip + i));
    return x86_decode((Span){bytes, sizeof bytes}, 16, decoded);
}

/* The assembler chooses this form by itself for a target that is far off, so it is allowed. */
static bool is_near_conditional_jump(const X86Decoded *decoded) {
    return x86_flow_of(decoded) == X86_FLOW_BRANCH && decoded->form->map == X86_MAP_0F;
}

/* fs and gs came with the 386, and only a jump can load cs. */
static bool is_usable_operand(const X86DecodedOperand *operand) {
    if (x86_registers[operand->reg].class != X86_CLASS_SEGMENT)
        return true;
    unsigned number = x86_registers[operand->reg].number;
    return number < CPU_FS && !(number == CPU_CS && operand->access & X86_WRITES);
}

static bool can_run(const Pc *pc, const X86Decoded *decoded) {
    if (!pc->operations[decoded->mnemonic])
        return false;
    if (decoded->operand_bits != 16 || decoded->address_bits != 16)
        return false;
    if (x86_is_fs_or_gs(decoded->segment))
        return false;
    for (unsigned i = 0; i < decoded->operand_count; i++) {
        if (!is_usable_operand(&decoded->operands[i]))
            return false;
    }
    return decoded->form->level <= X86_LEVEL_186 || is_near_conditional_jump(decoded);
}

static uint8_t number_in_address(X86Register reg) {
    return reg == X86_NO_REGISTER ? PC_ZERO_REGISTER : x86_registers[reg].number;
}

static PcOperand translate_operand(const X86DecodedOperand *decoded) {
    PcOperand operand = {.size = decoded->size, .value = (uint16_t)decoded->value};
    if (decoded->kind == X86_IMMEDIATE) {
        operand.place = PC_IN_CODE;
    } else if (decoded->kind == X86_MEMORY) {
        operand.place = PC_IN_MEMORY;
        operand.base = number_in_address(decoded->base);
        operand.index = number_in_address(decoded->index);
    } else {
        const X86RegisterInfo *info = &x86_registers[decoded->reg];
        operand.place = info->class == X86_CLASS_SEGMENT ? PC_IN_SEGMENT : PC_IN_REGISTER;
        operand.number = (uint8_t)x86_whole_number(decoded->reg);
        operand.shift = operand.number == info->number ? 0 : 8;
    }
    return operand;
}

/* An address that uses bp is on the stack, unless a prefix says otherwise. */
static CpuSegment data_segment_of(const X86Decoded *decoded) {
    if (decoded->segment != X86_NO_PREFIX)
        return (CpuSegment)(decoded->segment - X86_PREFIX_ES);
    for (unsigned i = 0; i < decoded->operand_count; i++) {
        if (decoded->operands[i].base == X86_AX + X86_NUMBER_BP)
            return CPU_SS;
    }
    return CPU_DS;
}

static PcInstruction translate(const Pc *pc, const X86Decoded *decoded) {
    PcInstruction instruction = {
        .operation = pc->operations[decoded->mnemonic],
        .form = decoded->form,
        .operand_count = decoded->operand_count,
        .length = decoded->length,
        .segment = (uint8_t)data_segment_of(decoded),
        .repeat = decoded->repeat,
    };
    for (unsigned i = 0; i < decoded->operand_count; i++)
        instruction.operands[i] = translate_operand(&decoded->operands[i]);
    return instruction;
}

/* Never 0, which is the key of an empty entry. */
static uint64_t key_of(PcPointer place) {
    return (uint64_t)1 << 32 | (uint64_t)place.segment << 16 | place.offset;
}

/* An instruction whose bytes cannot be compared in one go is decoded every time. */
static void remember_bytes(const Pc *pc, PcCacheEntry *entry, PcPointer place) {
    unsigned length = entry->instruction.length;
    uint32_t address = pc_linear(place);
    bool wraps = pc_linear(pc_beyond(place, length - 1)) != address + length - 1;
    if (wraps || length > sizeof entry->bytes) {
        entry->key = 0;
        return;
    }
    entry->key = key_of(place);
    entry->bytes = load_le(pc->memory + address, length);
    entry->mask = UINT64_MAX >> 8 * (sizeof entry->bytes - length);
}

static NOINLINE const PcInstruction *decode_into(Pc *pc, PcCacheEntry *entry, PcPointer place) {
    X86Decoded decoded;
    if (!pc_decode_at(pc, place.offset, &decoded)) {
        pc_refuse_bytes(pc);
        return NULL;
    }
    if (!pc->is_set[pc_linear(pc_beyond(place, decoded.length - 1U))]) {
        pc_refuse_running_on(pc);
        return NULL;
    }
    if (!can_run(pc, &decoded)) {
        pc_refuse_instruction(pc, &decoded);
        return NULL;
    }
    entry->instruction = translate(pc, &decoded);
    remember_bytes(pc, entry, place);
    return &entry->instruction;
}

const PcInstruction *pc_fetch(Pc *pc) {
    PcPointer place = pc_next_instruction(pc);
    uint32_t address = pc_linear(place);
    PcCacheEntry *entry = &pc->cache[address % PC_CACHE_SIZE];
    uint64_t bytes = load_le(pc->memory + address, sizeof bytes);
    if (LIKELY(entry->key == key_of(place) && entry->bytes == (bytes & entry->mask)))
        return &entry->instruction;
    return decode_into(pc, entry, place);
}
