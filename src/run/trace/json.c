/* The trace for programs to read: one JSON object a line, for each step. docs/tracing.md lists the
 * members. */
#include "base/json.h"
#include "run/statement.h"
#include "run/trace/stack.h"
#include "x86/spell.h"

enum { MOST_BYTES_LISTED = 64, MOST_FRAMES_LISTED = 8 };

typedef struct JsonView {
    TraceView view;
    TraceStream *stream;
    JsonWriter json;
} JsonView;

static JsonView *json_view_of(TraceView *view) {
    return (JsonView *)view;
}

static void put_if_any(JsonWriter *json, const char *key, Text text) {
    if (text.length > 0)
        json_string(json, key, text);
}

static void put_place(JsonWriter *json, Program *program, Place place) {
    json_string(json, "file", program_file_name(program, place));
    json_number(json, "line", place.line);
    json_string(json, "source", line_statement(sources_line_text(&program->sources, place)));
}

static void put_registers(JsonWriter *json, const Machine *machine) {
    const CpuState *cpu = machine->cpu;
    json_open(json, "registers", '{');
    for (unsigned i = 0; i < general_register_count(machine); i++) {
        Reg reg = listed_register(i);
        json_hex(json, whole_register_name(machine, reg).data, cpu->general[reg]);
    }
    for (unsigned i = 0; i <= CPU_DS && machine->bits == 16; i++)
        json_hex(json, x86_register_name((X86Register)(X86_ES + i)).data, cpu->segments[i]);
    json_hex(json, instruction_pointer_name(machine), cpu->ip);
    json_hex(json, "flags", cpu->flags);
    json_close(json, '}');
}

static void put_changed(JsonWriter *json, const Tracer *tracer) {
    json_open(json, "changed", '{');
    FOR_EACH (const RegisterChange, change, &tracer->effects.registers)
        json_string(json, change->name.data, change->value);
    for (size_t i = 0; i < NAMED_FLAG_COUNT; i++) {
        bool is_set = tracer->machine->cpu->flags & flag_names[i].flag;
        if (tracer->effects.flipped_flags & flag_names[i].flag)
            json_string(json, flag_names[i].name, is_set ? TEXT("1") : TEXT("0"));
    }
    json_close(json, '}');
}

static Text hex_bytes(const Tracer *tracer, AddressRange range) {
    uint8_t bytes[MOST_BYTES_LISTED];
    size_t count =
        machine_read(tracer->machine, range.start, bytes, (size_t)MIN(range.size, sizeof bytes));
    char *digits = arena_allocate(&tracer->execution->scratch, 2 * count);
    for (size_t i = 0; i < count; i++)
        x86_write_hex(digits + 2 * i, bytes[i], 2);
    return (Text){digits, 2 * count};
}

static void put_memory(JsonWriter *json, const Tracer *tracer) {
    json_open(json, "memory", '[');
    FOR_EACH (const MemoryChange, change, &tracer->effects.memory) {
        json_open(json, NULL, '{');
        json_string(json, "name", change->name);
        json_string(json, "value", change->value);
        json_hex(json, "address", change->range.start);
        json_number(json, "size", change->range.size);
        json_string(json, "bytes", hex_bytes(tracer, change->range));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_frame(JsonWriter *json, const Tracer *tracer, size_t index) {
    FramePicture picture;
    draw_frame(tracer->stack, index, &picture);
    json_open(json, NULL, '{');
    json_string(json, "function", tracer->activations.items[index].function);
    json_open(json, "parts", '[');
    for (size_t i = 0; i < picture.count; i++) {
        json_open(json, NULL, '{');
        json_hex(json, "address", picture.rows[i].address);
        json_string(json, "kind", picture.rows[i].kind);
        json_string(json, "label", picture.rows[i].label);
        json_string(json, "value", picture.rows[i].value);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void put_stack(JsonWriter *json, const Tracer *tracer) {
    size_t count = tracer->activations.count;
    json_open(json, "stack", '[');
    for (size_t index = count - MIN(count, MOST_FRAMES_LISTED); index < count; index++)
        put_frame(json, tracer, index);
    json_close(json, ']');
}

static void write_step(TraceView *view, const TraceStep *step) {
    JsonWriter *json = &json_view_of(view)->json;
    Tracer *tracer = view->tracer;
    json_open(json, NULL, '{');
    json_number(json, "step", step->number);
    put_place(json, tracer->program, step->line->place);
    if (step->line->call_id != 0) {
        json_open(json, "macro_call", '{');
        put_place(json, tracer->program, step->line->macro_call);
        json_close(json, '}');
    }
    json_string(json, "function", step->function);
    json_number(json, "depth", step->depth);
    json_hex(json, "address", step_address(step));
    json_string(json, "instruction",
                show_instruction(tracer->execution, &step->live.decoded, step_address(step)));
    put_if_any(json, "call", step->call);
    put_if_any(json, "result", step->result);
    if (step->has_failed)
        json_true(json, "failed");
    put_changed(json, tracer);
    put_memory(json, tracer);
    put_registers(json, tracer->machine);
    put_if_any(json, "output", tracer->effects.output);
    put_if_any(json, "buffered", tracer->effects.buffered);
    if (tracer->request->draws_stack && tracer->effects.changes_stack)
        put_stack(json, tracer);
    json_close(json, '}');
    json_end_line(json);
    trace_stream_drain(json_view_of(view)->stream);
}

static void close_file(TraceView *view, Text message, bool is_reported) {
    (void)message;
    (void)is_reported;
    trace_stream_close(json_view_of(view)->stream);
}

TraceView *json_view(Tracer *tracer) {
    JsonView *view = ARENA_NEW(&tracer->job->arena, JsonView);
    view->view = (TraceView){.step = write_step, .end = close_file, .tracer = tracer};
    view->stream = trace_stream_open(tracer, tracer->request->json_path);
    view->json = (JsonWriter){tracer->job, .text = trace_stream_text(view->stream)};
    return &view->view;
}
