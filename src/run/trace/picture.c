/* The rows that show one activation's part of the stack, from the highest address down. */
#include "run/trace/stack.h"

static const struct {
    char kind[9], label[16];
} roles[] = {
    [STACK_PADDING] = {"padding", "padding"},
    [STACK_LOCAL] = {"local", "local"},
    [STACK_PUSHED] = {"pushed", "pushed"},
    [STACK_SAVED] = {"saved", "saved"},
    [STACK_RETURN_ADDRESS] = {"return", "return address"},
    [STACK_ARGUMENT] = {"argument", "argument"},
    [STACK_SHADOW_SPACE] = {"shadow", "shadow space"},
    [STACK_RED_ZONE] = {"red", "red zone"},
    [STACK_UNTRACED] = {"untraced", "not traced"},
};

static Text show_return_address(Execution *execution, uint64_t slot) {
    uint64_t address = 0;
    machine_read_word(execution->machine, slot, &address);
    address += execution->machine->cpu->segment_bases[CPU_CS];
    const ProgramLine *call = program_line_at(execution->program, address - 1);
    if (call)
        return say(execution, "to after line %" PRIu32, call->place.line);
    const LoadedModule *module = module_at(execution, address);
    if (module)
        return say(execution, "to %.*s", TEXT_ARGS(module->name));
    return show_hex(execution, address);
}

static Text show_part_value(Execution *execution, const StackPart *part) {
    if (part->role == STACK_RETURN_ADDRESS)
        return show_return_address(execution, part->address);
    if (part->role == STACK_PADDING || part->role == STACK_UNTRACED)
        return say(execution, "%" PRIu64 " bytes", part->size);
    DataItem item = part->item != ITEM_NONE ? part->item : integer_item(part->size);
    bool is_pattern = part->role == STACK_SAVED && (text_ends_with(part->detail, TEXT("p")) ||
                                                    text_starts_with(part->detail, TEXT("flags")));
    return show_memory(execution, (AddressRange){part->address, part->size}, item,
                       is_pattern ? NUMBER_HEX : NUMBER_ANY);
}

static Text show_part_label(const StackModel *stack, const StackPart *part) {
    Execution *execution = stack->tracer->execution;
    const char *label = roles[part->role].label;
    bool has_red_zone =
        stack->tracer->machine->bits == 64 && execution->convention->shadow_size == 0;
    if (part->role == STACK_RED_ZONE && !has_red_zone)
        label = "below the stack";
    Text detail = part->detail;
    if (part->named_by != NO_ADDRESS)
        detail = memory_operand_text(execution, part->named_by);
    return say(execution, "%s%s%.*s", label, detail.length > 0 ? " " : "", TEXT_ARGS(detail));
}

static void add_row(const StackModel *stack, const StackPart *part, FramePicture *picture) {
    picture->rows[picture->count++] = (PictureRow){
        .address = part->address,
        .kind = text_of(roles[part->role].kind),
        .label = show_part_label(stack, part),
        .value = show_part_value(stack->tracer->execution, part),
    };
}

/* Of too many, the first and the last are shown. */
static void add_rows(const StackModel *stack, const StackPart *parts, size_t count, size_t room,
                     FramePicture *picture) {
    size_t head = count <= room ? count : room / 3;
    size_t tail = count <= room ? 0 : room - head - 1;
    for (size_t i = 0; i < head; i++)
        add_row(stack, &parts[i], picture);
    if (tail > 0)
        picture->rows[picture->count++] = (PictureRow){
            .address = parts[count - tail - 1].address,
            .kind = TEXT("more"),
            .label = say(stack->tracer->execution, "%zu more", count - head - tail),
            .value = TEXT("..."),
        };
    for (size_t i = count - tail; i < count; i++)
        add_row(stack, &parts[i], picture);
}

void draw_frame(const StackModel *stack, size_t activation, FramePicture *picture) {
    enum { RED_ZONE_ROWS = 8 };
    const Tracer *tracer = stack->tracer;
    const Activation *activations = tracer->activations.items;
    bool is_innermost = activation + 1 == tracer->activations.count;
    size_t first =
        activation == 0 ? 0 : first_part_below(&stack->parts, activations[activation].top);
    size_t end = is_innermost ? stack->parts.count
                              : first_part_below(&stack->parts, activations[activation + 1].top);
    picture->count = 0;
    if (first < end)
        add_rows(stack, stack->parts.items + first, end - first, MOST_PICTURE_ROWS - RED_ZONE_ROWS,
                 picture);
    if (is_innermost && stack->red_zone.count > 0)
        add_rows(stack, stack->red_zone.items, stack->red_zone.count, RED_ZONE_ROWS, picture);
}

Text pointers_at(const StackModel *stack, uint64_t address) {
    const Machine *machine = stack->tracer->machine;
    const CpuState *cpu = machine->cpu;
    Text frame = whole_register_name(machine, REG_BP);
    Text top = whole_register_name(machine, REG_SP);
    bool is_frame = cpu->segment_bases[CPU_SS] + cpu->general[REG_BP] == address;
    bool is_top = linear_sp(cpu) == address;
    if (is_frame && is_top)
        return say(stack->tracer->execution, "%s, %s", frame.data, top.data);
    if (is_frame)
        return frame;
    return is_top ? top : TEXT("");
}
