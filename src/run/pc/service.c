/* Finds the service that a program has asked for, and has the helpers that services share. */
#include "base/escape.h"
#include "run/pc/access.h"

void pc_provide(Pc *pc, PcVector vector, int function, PcService *run) {
    VECTOR_PUSH(pc->job, &pc->services, (PcProvidedService){run, vector, function});
}

static void stop_for_divide_error(Pc *pc) {
    pc_stop_because(pc, PC_DIVIDE_ERROR, "a division by zero, or a quotient that is too large");
}

static void ignore_trap(UNUSED Pc *pc) {
}

void pc_install_services(Pc *pc) {
    pc_install_vectors(pc);
    pc_provide(pc, PC_DIVIDE_VECTOR, PC_ANY_FUNCTION, stop_for_divide_error);
    pc_provide(pc, PC_TRAP_VECTOR, PC_ANY_FUNCTION, ignore_trap);
    pc_provide_video(pc);
    pc_provide_keyboard(pc);
    if (pc->kind == PC_COM_PROGRAM)
        pc_provide_dos(pc);
}

PcService *pc_find_service(const Pc *pc, uint8_t vector, uint8_t function) {
    FOR_EACH (const PcProvidedService, service, &pc->services) {
        bool has_function = service->function == function || service->function == PC_ANY_FUNCTION;
        if (service->vector == vector && has_function)
            return service->run;
    }
    return NULL;
}

void pc_serve(Pc *pc, uint8_t vector, uint8_t function) {
    pc->is_eventful = true;
    pc_show_screen_writes(pc); /* the stack might be there */
    PcService *service = pc_find_service(pc, vector, function);
    if (service)
        service(pc);
    else
        pc_refuse_service(pc, vector, function);
}

void pc_describe(Pc *pc, const char *format, ...) {
    if (!pc->describes_services)
        return;
    va_list arguments;
    va_start(arguments, format);
    pc->step.service = text_format_list(&pc->step_arena, format, arguments);
    va_end(arguments);
}

const char *pc_quote(Pc *pc, Span bytes) {
    enum { LONGEST_QUOTATION = 40 };
    pc->quotation.count = 0;
    append_quoted(pc->job, &pc->quotation, bytes, LONGEST_QUOTATION);
    return text_copy(&pc->step_arena, bytes_text(&pc->quotation)).data;
}

const char *pc_quote_character(Pc *pc, uint8_t character) {
    if (character == '\'')
        return "'\\''";
    if (character == '"')
        return "'\"'";
    Text string = text_of(pc_quote(pc, (Span){&character, 1}));
    Text inside = {string.data + 1, string.length - 2};
    return text_format(&pc->step_arena, "'%.*s'", TEXT_ARGS(inside)).data;
}

Span pc_read_bytes(Pc *pc, PcPointer from, size_t size) {
    uint8_t *copy = arena_allocate(&pc->step_arena, size);
    for (unsigned i = 0; i < size; i++)
        copy[i] = pc_read_byte(pc, pc_beyond(from, i));
    return (Span){copy, size};
}

void pc_write_bytes(Pc *pc, PcPointer to, Span bytes) {
    for (unsigned i = 0; i < bytes.size; i++)
        pc_write_byte(pc, pc_beyond(to, i), bytes.data[i]);
}

void pc_fill(Pc *pc, PcPointer to, Span bytes) {
    pc_write_bytes(pc, to, bytes);
    /* A range has no way to show the part that wrapped round. */
    uint32_t start = pc_linear(to);
    uint32_t room = MIN((uint32_t)PC_SEGMENT_SIZE - to.offset, PC_MEMORY_SIZE - start);
    pc->step.filled = (PcRange){start, MIN((uint32_t)bytes.size, room)};
}
