/* Two kinds of call, and of jump, that cannot be relocated as they stand. Each is known by the
 * bytes of its instruction, which come just before the relocation's field. */
#include "link/link_errors.h"
#include "link/pe/pe_link.h"

static bool field_follows(const RelocationSite *site, Text opcode) {
    Text before = {(const char *)site->chunk->section->bytes, (size_t)site->relocation.offset};
    return text_ends_with(before, opcode);
}

/* `call f` or `jmp f` */
static bool is_direct_branch(const RelocationSite *site) {
    return site->relocation.kind == RELOCATE_RELATIVE &&
           (field_follows(site, TEXT("\xe8")) || field_follows(site, TEXT("\xe9")));
}

/* `call [f]` or `jmp [f]` */
static bool is_indirect_branch(const RelocationSite *site) {
    return field_follows(site, TEXT("\xff\x15")) || field_follows(site, TEXT("\xff\x25"));
}

static bool is_thunk(const PeLink *pe, const LinkSymbol *symbol) {
    bool is_code = symbol->chunk && (symbol->chunk->section->flags & SECTION_EXECUTE);
    return is_code && symbol->input->archive &&
           pe_find_definition(pe, pe_slot_name(pe, symbol->symbol->name));
}

static void check_call(PeLink *pe, Chunk *chunk, Relocation *relocation) {
    RelocationSite site = {.chunk = chunk,
                           .relocation = *relocation,
                           .symbol = relocation_target(pe->linker, chunk, relocation)};
    if (is_defined(site.symbol)) {
        /* Some assemblers make an import's own name stand for its slot, and their tutorials say
         * `call [f]`. Here that would take the thunk's code for an address. */
        if (is_indirect_branch(&site) && is_thunk(pe, site.symbol))
            refuse_site(pe->linker, &site, "'%s' is a function, not a pointer to one",
                        "write 'call %s', or 'call [" IMPORT_PREFIX "%s]'");
    } else if (!site.symbol->is_required && is_direct_branch(&site)) {
        /* A call to a weak symbol that is not there is never made, and need not reach address 0. */
        relocation->kind = RELOCATE_NOTHING;
    }
}

void pe_check_calls(PeLink *pe) {
    FOR_EACH_CHUNK (pe->linker, chunk) {
        if (!chunk->output || !(chunk->section->flags & SECTION_EXECUTE))
            continue;
        FOR_EACH (Relocation, relocation, &chunk->section->relocations)
            check_call(pe, chunk, relocation);
    }
}
