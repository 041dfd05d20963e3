/* The trace as text: a line for each step, indented by the depth of calls.
 *
 *     sum.asm:18   mov edi, 3              edi=3
 *     sum.asm:19   call sum                rsp=0x7fffffffe3a8  [rsp]=main+14
 *                    sum:
 *     sum.asm:4      push rbp              ...
 */
#include "run/statement.h"
#include "run/trace/loops.h"
#include "run/trace/stack.h"

enum { STATEMENT_WIDTH = 32, DEEPEST_INDENT = 16, FRAMES_DRAWN = 3 };

/* A loop is folded once this much of it has been shown. */
enum { ROUNDS_SHOWN = 3, STEPS_SHOWN = 12 };

enum { MOST_FOLDED_VARIABLES = 6 };

/* The rounds of a loop that are being left out. */
typedef struct LoopFold {
    size_t loop_count; /* the loop is the last of this many; 0 if nothing is folded */
    TracedLoop loop;
    uint64_t rounds, steps;
    CpuState before;
    const ProgramSymbol *variables[MOST_FOLDED_VARIABLES]; /* that it has changed */
    size_t variable_count;
    X86Register vectors[CPU_VECTOR_COUNT]; /* likewise, by number */
} LoopFold;

typedef struct TextView {
    TraceView view;
    Bytes text; /* that is yet to be written */
    int place_width;
    bool is_mid_line; /* the program's output has left the screen so */
    size_t depth;     /* of the last line */
    uint32_t call_id; /* of the macro that the last step was in */
    TracedLoops loops;
    LoopFold fold;
    TraceEffects spare; /* room for those of a fold */
} TextView;

static TextView *text_view_of(TraceView *view) {
    return (TextView *)view;
}

static void write_text(TraceView *view) {
    TextView *text = text_view_of(view);
    const AsmTextOutput *output = &view->tracer->request->text;
    if (text->text.count > 0 &&
        !output->write(output->user, (const char *)text->text.items, text->text.count))
        job_abandon(view->tracer->job, ASM_FAILED);
    text->text.count = 0;
}

/* Lines */

typedef enum TextColour {
    COLOUR_PLAIN,
    COLOUR_FAINT,
    COLOUR_BOLD,
    COLOUR_CHANGE,
    COLOUR_CALL
} TextColour;

static void put(TextView *text, TextColour colour, Text words) {
    static const char escapes[][8] = {[COLOUR_FAINT] = "\033[2m",
                                      [COLOUR_BOLD] = "\033[1m",
                                      [COLOUR_CHANGE] = "\033[36m",
                                      [COLOUR_CALL] = "\033[33m"};
    Job *job = text->view.tracer->job;
    bool is_coloured = text->view.tracer->request->text.coloured && colour != COLOUR_PLAIN;
    if (is_coloured)
        bytes_append_text(job, &text->text, text_of(escapes[colour]));
    bytes_append_text(job, &text->text, words);
    if (is_coloured)
        bytes_append_text(job, &text->text, TEXT("\033[0m"));
}

static void put_spaces(TextView *text, size_t count) {
    VECTOR_RESERVE(text->view.tracer->job, &text->text, count + 1);
    memset(text->text.items + text->text.count, ' ', count);
    text->text.count += count;
}

static void put_gap(TextView *text, size_t used, size_t width) {
    put_spaces(text, used < width ? width - used : 0);
}

static Text short_place(Execution *execution, Place place) {
    const char *name = path_name(program_file_name(execution->program, place).data);
    return say(execution, "%s:%" PRIu32, show_source_text(execution, text_of(name)).data,
               place.line);
}

/* Returns the width of the indent. */
static size_t begin_line(TextView *text, Place place, size_t depth) {
    if (text->is_mid_line)
        put(text, COLOUR_PLAIN, TEXT("\n"));
    text->is_mid_line = false;
    Text name = place.line != 0 ? short_place(text->view.tracer->execution, place) : TEXT("");
    put(text, COLOUR_FAINT, name);
    put_gap(text, name.length, (size_t)text->place_width);
    size_t indent = 2 * MIN(depth, DEEPEST_INDENT);
    put_spaces(text, 2 + indent);
    return indent;
}

static void end_line(TextView *text) {
    enum { MOST_HELD = 1 << 16 };
    put(text, COLOUR_PLAIN, TEXT("\n"));
    if (text->text.count > MOST_HELD)
        write_text(&text->view);
}

static void put_line(TextView *text, Place place, size_t depth, TextColour colour, Text words) {
    begin_line(text, place, depth);
    put(text, colour, words);
    end_line(text);
}

/* The effects */

static Text show_clobbered(Tracer *tracer) {
    Execution *execution = tracer->execution;
    Text names = TEXT("");
    FOR_EACH_REG (reg, tracer->effects.clobbered)
        names = add_word(execution, names, " ", whole_register_name(tracer->machine, reg));
    return names.length > 0 ? say(execution, "(changes %s)", names.data) : names;
}

static void put_effects(TextView *text, const TraceStep *step, size_t used) {
    Tracer *tracer = text->view.tracer;
    Text call = show_step_call(tracer->execution, step);
    const struct {
        TextColour colour;
        Text words;
    } parts[] = {{COLOUR_CALL, call},
                 {COLOUR_CHANGE, show_changes(tracer)},
                 {COLOUR_FAINT, show_clobbered(tracer)}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].words.length == 0)
            continue;
        put_gap(text, used, STATEMENT_WIDTH);
        used = STATEMENT_WIDTH;
        put_spaces(text, 2);
        put(text, parts[i].colour, parts[i].words);
    }
}

/* The stack */

static void draw_frame_lines(TextView *text, size_t index) {
    enum { LABEL_WIDTH = 24, VALUE_WIDTH = 18 };
    Tracer *tracer = text->view.tracer;
    Execution *execution = tracer->execution;
    FramePicture picture;
    draw_frame(tracer->stack, index, &picture);
    if (picture.count == 0)
        return;
    Text name = tracer->activations.items[index].function;
    put_line(text, NO_PLACE, text->depth + 2, COLOUR_FAINT,
             say(execution, "+- %.*s", TEXT_ARGS(name)));
    for (size_t i = 0; i < picture.count; i++) {
        const PictureRow *row = &picture.rows[i];
        Text pointers = pointers_at(tracer->stack, row->address);
        uint64_t offset = row->address - tracer->machine->cpu->segment_bases[CPU_SS];
        Text line = say(execution, "|  0x%" PRIx64 "  %-*s %-*s%s%s", offset, LABEL_WIDTH,
                        row->label.data, pointers.length > 0 ? VALUE_WIDTH : 0, row->value.data,
                        pointers.length > 0 ? " <- " : "", pointers.data);
        put_line(text, NO_PLACE, text->depth + 2, COLOUR_FAINT, line);
    }
}

static void draw_stack(TextView *text) {
    Tracer *tracer = text->view.tracer;
    size_t count = tracer->activations.count;
    size_t first = count > FRAMES_DRAWN ? count - FRAMES_DRAWN : 0;
    if (!tracer->request->draws_stack)
        return;
    if (first > 0)
        put_line(text, NO_PLACE, text->depth + 2, COLOUR_FAINT,
                 say(tracer->execution, ":  %zu outer frame%s", first, first == 1 ? "" : "s"));
    for (size_t index = first; index < count; index++)
        draw_frame_lines(text, index);
}

/* Folding */

static void add_to_fold(TextView *text) {
    const Tracer *tracer = text->view.tracer;
    LoopFold *fold = &text->fold;
    fold->steps++;
    FOR_EACH (const MemoryChange, change, &tracer->effects.memory) {
        const ProgramSymbol *variable = program_variable_at(tracer->program, change->range.start);
        size_t index = 0;
        while (index < fold->variable_count && fold->variables[index] != variable)
            index++;
        if (variable && index == fold->variable_count && index < MOST_FOLDED_VARIABLES)
            fold->variables[fold->variable_count++] = variable;
    }
    FOR_EACH (const RegisterChange, change, &tracer->effects.registers)
        if (x86_is_vector_class(x86_registers[change->reg].class))
            fold->vectors[x86_registers[change->reg].number] = change->reg;
}

/* The effects of all the rounds take the place of the last step's, which every view has seen. */
static Text show_folded_changes(TextView *text) {
    Tracer *tracer = text->view.tracer;
    const LoopFold *fold = &text->fold;
    TraceEffects last = tracer->effects;
    tracer->effects =
        (TraceEffects){.registers = text->spare.registers, .memory = text->spare.memory};
    note_registers_since(tracer, &fold->before, NUMBER_ANY);
    for (size_t i = 0; i < CPU_VECTOR_COUNT; i++)
        if (fold->vectors[i])
            note_vector_as_last_used(tracer, fold->vectors[i]);
    for (size_t i = 0; i < fold->variable_count; i++) {
        const ProgramSymbol *variable = fold->variables[i];
        AddressRange range = {variable->address, variable->size};
        note_memory(tracer, range, name_of_memory(tracer, range.start),
                    show_memory(tracer->execution, range, variable->item, NUMBER_ANY));
    }
    Text changes = show_changes(tracer);
    text->spare = tracer->effects;
    text->spare.registers.count = 0;
    text->spare.memory.count = 0;
    tracer->effects = last;
    return changes;
}

static uint32_t line_number_at(const Program *program, uint64_t address) {
    const ProgramLine *line = program_line_at(program, address);
    return line ? line->place.line : 0;
}

static void end_fold(TextView *text, bool can_look) {
    Tracer *tracer = text->view.tracer;
    LoopFold *fold = &text->fold;
    if (fold->loop_count == 0)
        return;
    fold->loop_count = 0;
    if (fold->steps == 0)
        return;
    Text summary =
        say(tracer->execution,
            "... %" PRIu64 " more round%s of lines %" PRIu32 " to %" PRIu32 " (%" PRIu64 " steps)",
            fold->rounds, fold->rounds == 1 ? "" : "s",
            line_number_at(tracer->program, fold->loop.head),
            line_number_at(tracer->program, fold->loop.tail), fold->steps);
    begin_line(text, NO_PLACE, fold->loop.depth);
    put(text, COLOUR_BOLD, summary);
    Text changes = can_look ? show_folded_changes(text) : TEXT("");
    put_spaces(text, changes.length > 0 ? 2 : 0);
    put(text, COLOUR_CHANGE, changes);
    end_line(text);
    text->depth = fold->loop.depth;
    if (can_look && linear_sp(&fold->before) != linear_sp(tracer->machine->cpu))
        draw_stack(text);
}

static void follow_loops(TextView *text, const TraceStep *step) {
    Tracer *tracer = text->view.tracer;
    LoopFold *fold = &text->fold;
    const TracedLoop *loop = count_round(tracer, &text->loops, step);
    size_t depth = tracer->activations.count > 0 ? tracer->activations.count - 1 : 0;
    if (!loop)
        leave_finished_loops(&text->loops, linear_ip(tracer->machine->cpu), depth);
    bool is_folded_loop = fold->loop_count > 0 && fold->loop_count <= text->loops.count &&
                          text->loops.items[fold->loop_count - 1].head == fold->loop.head;
    if (!is_folded_loop)
        end_fold(text, true);
    if (loop && fold->loop_count == text->loops.count)
        fold->rounds++;
    if (loop && fold->loop_count == 0 && loop->rounds >= ROUNDS_SHOWN &&
        step->number - loop->first_step >= STEPS_SHOWN)
        *fold = (LoopFold){text->loops.count, *loop, .rounds = 1, .before = *tracer->machine->cpu};
}

/* Events */

static Text source_of(Execution *execution, Place place) {
    Text line = sources_line_text(&execution->program->sources, place);
    return show_source_text(execution, line_statement(line));
}

static void put_heading(TextView *text, size_t depth, Text function) {
    put_line(text, NO_PLACE, depth, COLOUR_BOLD,
             say(text->view.tracer->execution, "%.*s:", TEXT_ARGS(function)));
}

/* A macro's lines go under its call, and likewise the instructions of a line that made several. */
static void put_step(TextView *text, const TraceStep *step) {
    Execution *execution = text->view.tracer->execution;
    const ProgramLine *line = step->line;
    size_t depth = step->depth;
    text->depth = depth;
    if (line->call_id != 0 && line->call_id != text->call_id)
        put_line(text, line->macro_call, depth, COLOUR_PLAIN,
                 source_of(execution, line->macro_call));
    text->call_id = line->call_id;
    depth += line->call_id != 0;

    Text statement = source_of(execution, line->place);
    if (!step->is_whole_line && step->starts_line)
        put_line(text, line->place, depth, COLOUR_PLAIN, statement);
    depth += !step->is_whole_line;
    if (!is_shown_by_source(execution, step))
        statement = show_instruction(execution, &step->live.decoded, step_address(step));
    size_t indent = begin_line(text, line->place, depth);
    put(text, COLOUR_PLAIN, statement);
    put_effects(text, step, indent + statement.length);
    end_line(text);
    const Tracer *tracer = text->view.tracer;
    if (tracer->activations.count > step->depth + 1 &&
        !VECTOR_LAST(&tracer->activations).is_untraced) {
        text->depth++;
        put_heading(text, text->depth, VECTOR_LAST(&tracer->activations).function);
    }
    if (tracer->effects.changes_stack)
        draw_stack(text);
}

static void note_output(TextView *text) {
    const Tracer *tracer = text->view.tracer;
    Text output = tracer->effects.output;
    if (tracer->request->text_shares_screen && output.length > 0)
        text->is_mid_line = !text_ends_with(output, TEXT("\n"));
}

static void show_step(TraceView *view, const TraceStep *step) {
    TextView *text = text_view_of(view);
    note_output(text);
    if (step->is_last)
        end_fold(text, step->has_failed);
    if (text->fold.loop_count > 0)
        add_to_fold(text);
    else
        put_step(text, step);
    if (!view->tracer->request->unfolds_loops && !step->is_last)
        follow_loops(text, step);
}

static void show_arrival(TraceView *view, Text message) {
    TextView *text = text_view_of(view);
    const Tracer *tracer = view->tracer;
    size_t depth = tracer->activations.count - 1;
    note_output(text);
    if (text->fold.loop_count > 0 && depth >= text->fold.loop.depth && depth > 0)
        return;
    if (message.length == 0 || depth < text->fold.loop.depth) {
        end_fold(text, false);
        text->loops.count = 0;
    }
    if (text->fold.loop_count > 0)
        return;
    if (message.length > 0)
        put_line(text, NO_PLACE, depth, COLOUR_CALL, message);
    else
        put_heading(text, depth, VECTOR_LAST(&tracer->activations).function);
    text->depth = depth;
    text->call_id = 0;
    draw_stack(text);
}

static void finish_lines(TraceView *view) {
    TextView *text = text_view_of(view);
    note_output(text);
    end_fold(text, true);
    if (text->is_mid_line)
        put(text, COLOUR_PLAIN, TEXT("\n"));
    text->is_mid_line = false;
    write_text(view);
}

/* A crash has had its own report. */
static void show_end(TraceView *view, Text message, bool is_reported) {
    TextView *text = text_view_of(view);
    if (is_reported)
        return;
    put(text, COLOUR_BOLD, message);
    end_line(text);
    write_text(view);
}

static int widest_place(Execution *execution) {
    size_t widest = 0;
    FOR_EACH (const ProgramLine, line, &execution->program->lines) {
        if (!line->is_own || line->is_data)
            continue;
        widest = MAX(widest, short_place(execution, line->place).length);
        if (line->call_id != 0)
            widest = MAX(widest, short_place(execution, line->macro_call).length);
        arena_clear(&execution->scratch);
    }
    return (int)widest;
}

TraceView *text_view(Tracer *tracer) {
    TextView *text = ARENA_NEW(&tracer->job->arena, TextView);
    text->view = (TraceView){.arrive = show_arrival,
                             .pause = write_text,
                             .step = show_step,
                             .settle = finish_lines,
                             .end = show_end,
                             .tracer = tracer};
    text->place_width = widest_place(tracer->execution);
    return &text->view;
}
