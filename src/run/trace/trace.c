/* Steps through the traced code. Whenever the program leaves it, as by a call of the C library, it
 * runs at full speed until it comes back: usually by returning, but perhaps by a callback. */
#include "run/trace/trace.h"

#include "run/crash/crash.h"
#include "run/trace/stack.h"

/* Events */

static Text copy_of_memory(Tracer *tracer, AddressRange range) {
    char *copy = arena_allocate(&tracer->execution->scratch, (size_t)range.size);
    return (Text){copy, machine_read(tracer->machine, range.start, copy, (size_t)range.size)};
}

static void gather_output(Tracer *tracer, DebugStop stop) {
    TraceEffects *effects = &tracer->effects;
    effects->output = bytes_text(tracer->machine->output);
    if (!effects->has_run_unseen || stop == STOP_GONE)
        return;
    AddressRange buffer = buffered_output(tracer->execution, tracer->standard_output);
    uint64_t known = effects->output.length > 0 ? 0 : MIN(tracer->buffered_size, buffer.size);
    effects->buffered =
        copy_of_memory(tracer, (AddressRange){buffer.start + known, buffer.size - known});
    tracer->buffered_size = buffer.size;
}

static void forget_event(Tracer *tracer) {
    TraceEffects *effects = &tracer->effects;
    *effects = (TraceEffects){
        .registers = {effects->registers.items, 0, effects->registers.capacity},
        .memory = {effects->memory.items, 0, effects->memory.capacity},
    };
    tracer->machine->output->count = 0;
    arena_clear(&tracer->execution->scratch);
}

static void pause_views(Tracer *tracer) {
    FOR_EACH (TraceView *, view, &tracer->views)
        if ((*view)->pause)
            (*view)->pause(*view);
    tracer->effects.has_run_unseen = true;
}

static DebugStop run_untraced(Tracer *tracer) {
    pause_views(tracer);
    return tracer->machine->kind->run_to(tracer->machine, next_breakpoints(tracer));
}

static bool is_over(DebugStop stop) {
    return stop == STOP_ENDING || stop == STOP_GONE;
}

/* Calls */

/* The program is at the function's first instruction. */
static Activation *begin_call(Tracer *tracer, Text function) {
    Machine *machine = tracer->machine;
    uint64_t pointer = linear_sp(machine->cpu);
    Activation activation = {function, .top = pointer + machine_word_size(machine)};
    machine_read_word(machine, pointer, &activation.return_address);
    activation.return_address += machine->cpu->segment_bases[CPU_CS];
    VECTOR_PUSH(tracer->job, &tracer->activations, activation);
    return &VECTOR_LAST(&tracer->activations);
}

/* Going by the stack pointer also catches longjmp, and a function that pops its return address.
 * Returns the outermost call that has ended, until the next begins; or NULL. */
static const Activation *end_finished_calls(Tracer *tracer) {
    const Activation *ended = NULL;
    uint64_t pointer = linear_sp(tracer->machine->cpu);
    while (tracer->activations.count > 0 && VECTOR_LAST(&tracer->activations).top <= pointer) {
        ended = &VECTOR_LAST(&tracer->activations);
        tracer->activations.count--;
    }
    return ended;
}

static Text label_here(Tracer *tracer) {
    uint64_t address = linear_ip(tracer->machine->cpu);
    const ProgramSymbol *label = program_label_at(tracer->program, address);
    Text name = label ? label->name : function_name_at(tracer->execution, address);
    return name.length > 0 ? name : TEXT("the program");
}

/* Arriving in traced code */

static Text describe_return(Tracer *tracer, const Activation *ended) {
    DescribedCall call = {.has_prototype = ended->has_prototype, .result = ended->result};
    Text result = show_call_result(tracer->execution, &call);
    return say(tracer->execution, "%.*s returns%s%s", TEXT_ARGS(ended->function),
               result.length > 0 ? " " : "", result.data);
}

static bool is_at_function_start(const Tracer *tracer) {
    const CpuState *cpu = tracer->machine->cpu;
    const ProgramSymbol *label = program_label_at(tracer->program, linear_ip(cpu));
    bool is_function = label && (label->is_function || label == tracer->only_function);
    return is_function && linear_sp(cpu) != tracer->machine->first_stack_pointer;
}

static Text enter_traced_code(Tracer *tracer, DebugStop stop) {
    Execution *execution = tracer->execution;
    const Activation *ended = end_finished_calls(tracer);
    if (ended && ended->is_untraced && ended->return_address == linear_ip(tracer->machine->cpu))
        return describe_return(tracer, ended);
    Text name = label_here(tracer);
    Text caller =
        tracer->activations.count > 0 ? VECTOR_LAST(&tracer->activations).function : TEXT("");
    bool is_callback = caller.length > 0 && VECTOR_LAST(&tracer->activations).is_untraced;
    if (stop != STOP_IN_HANDLER && !is_at_function_start(tracer)) {
        if (tracer->activations.count == 0)
            VECTOR_PUSH(tracer->job, &tracer->activations, (Activation){name, .top = NO_ADDRESS});
        return TEXT("");
    }
    begin_call(tracer, name);
    if (stop == STOP_IN_HANDLER)
        return say(execution, "a signal calls %.*s", TEXT_ARGS(name));
    return is_callback ? say(execution, "%.*s calls %.*s", TEXT_ARGS(caller), TEXT_ARGS(name))
                       : TEXT("");
}

static void arrive(Tracer *tracer, DebugStop stop) {
    /* The libraries are loaded by now. */
    if (tracer->step_count == 0) {
        list_regions(tracer->execution);
        tracer->standard_output = find_standard_output(tracer->execution);
    }
    Text message = enter_traced_code(tracer, stop);
    if (tracer->stack)
        stack_arrive(tracer->stack);
    tracer->effects.has_run_unseen = true;
    gather_output(tracer, stop);
    FOR_EACH (TraceView *, view, &tracer->views)
        if ((*view)->arrive)
            (*view)->arrive(*view, message);
    forget_event(tracer);
}

/* Steps */

static bool has_called_untraced_code(const Tracer *tracer, const TraceStep *step) {
    uint64_t address = linear_ip(tracer->machine->cpu);
    X86Flow flow = x86_flow_of(&step->live.decoded);
    if (is_traced(tracer, address))
        return false;
    bool is_jump = flow == X86_FLOW_JUMP || flow == X86_FLOW_BRANCH;
    bool is_tail_call =
        is_jump && tracer->machine->bits > 16 && !program_is_own(tracer->program, address);
    return flow == X86_FLOW_CALL || is_tail_call;
}

/* The program is at the callee's first instruction, or at the stub that leads to it. */
static void describe_callee(Tracer *tracer, const TraceStep *step, DescribedCall *call) {
    Execution *execution = tracer->execution;
    uint64_t address = linear_ip(tracer->machine->cpu);
    const ProgramInstruction *instruction =
        program_instruction_at(tracer->program, step_address(step));
    Text name = instruction ? instruction->import : TEXT("");
    if (name.length == 0 && !region_at(execution, address))
        list_regions(execution);
    if (name.length == 0)
        name = program_label_at(tracer->program, address) ? label_here(tracer)
                                                          : function_name_at(execution, address);
    if (name.length == 0)
        name = TEXT("unknown");
    *call = (DescribedCall){.kind = CALL_FUNCTION, .name = name};
    if (execution->convention && !program_is_own(tracer->program, address))
        describe_function_call(execution, name, tracer->machine->cpu, ALL_REGS, call);
}

/* Returns whether the call has come back as calls do, with no traced code run meanwhile. */
static bool follow_untraced_call(Tracer *tracer, TraceStep *step, DebugStop *stop) {
    Machine *machine = tracer->machine;
    DescribedCall call;
    MemoryWatch watch;
    bool is_own = program_is_own(tracer->program, linear_ip(machine->cpu));
    describe_callee(tracer, step, &call);
    step->call = show_call_text(tracer->execution, &call);
    watch_arguments(tracer, &call, &watch);
    if (tracer->stack)
        stack_mark_arguments(tracer->stack, &call);
    Activation *activation = begin_call(tracer, call.name);
    activation->is_untraced = true;
    activation->has_prototype = call.has_prototype;
    activation->result = call.result;

    *stop = run_untraced(tracer);
    if (is_over(*stop) || linear_ip(machine->cpu) != activation->return_address ||
        linear_sp(machine->cpu) < activation->top)
        return false;
    end_finished_calls(tracer);
    if (is_own) {
        note_registers_since(tracer, &step->live.cpu, NUMBER_ANY);
        return true;
    }
    step->result = show_call_result(tracer->execution, &call);
    note_call_changes(tracer, step, &call);
    note_watched_changes(tracer, &watch);
    return true;
}

static DebugStop step_system_call(Tracer *tracer, TraceStep *step, const DescribedCall *call) {
    MemoryWatch watch;
    step->call = show_call_text(tracer->execution, call);
    watch_arguments(tracer, call, &watch);
    pause_views(tracer);
    DebugStop stop = tracer->machine->kind->step(tracer->machine);
    if (stop == STOP_ARRIVED) {
        step->result = show_call_result(tracer->execution, call);
        note_call_changes(tracer, step, call);
        note_watched_changes(tracer, &watch);
    }
    return stop;
}

static bool enters_function(const Tracer *tracer, const TraceStep *step) {
    X86Flow flow = x86_flow_of(&step->live.decoded);
    bool has_pushed = linear_sp(tracer->machine->cpu) < linear_sp(&step->live.cpu);
    return has_pushed && (flow == X86_FLOW_CALL || flow == X86_FLOW_SYSTEM);
}

/* `is_interrupted` is set if other traced code has been reached in the middle of the step. */
static DebugStop step_instruction(Tracer *tracer, TraceStep *step, bool *is_interrupted) {
    Machine *machine = tracer->machine;
    if (x86_flow_of(&step->live.decoded) == X86_FLOW_SYSTEM)
        pause_views(tracer);
    DebugStop stop = machine->kind->step(machine);
    step->call = machine->service;
    if (stop != STOP_ARRIVED)
        return stop;
    if (has_called_untraced_code(tracer, step)) {
        *is_interrupted = !follow_untraced_call(tracer, step, &stop);
        return stop;
    }
    note_instruction_changes(tracer, step);
    return stop;
}

static void update_calls(Tracer *tracer, const TraceStep *step) {
    if (tracer->stack)
        stack_step(tracer->stack, step);
    if (tracer->activations.count > 0)
        VECTOR_LAST(&tracer->activations).written |= written_registers(&step->live.decoded);
    end_finished_calls(tracer);
    if (enters_function(tracer, step))
        begin_call(tracer, label_here(tracer));
}

/* Each statement of a .nolist macro has the place of the call. */
static bool is_same_line(const ProgramLine *other, const ProgramLine *line) {
    return other && place_equal(other->place, line->place) && other->call_id == line->call_id;
}

static bool begin_step(Tracer *tracer, TraceStep *step) {
    uint64_t address = linear_ip(tracer->machine->cpu);
    if (tracer->activations.count == 0)
        enter_traced_code(tracer, STOP_ARRIVED);
    *step = (TraceStep){
        .number = tracer->step_count + 1,
        .line = program_line_at(tracer->program, address),
        .function = VECTOR_LAST(&tracer->activations).function,
        .depth = tracer->activations.count - 1,
    };
    if (!live_instruction(tracer->machine, tracer->machine->cpu, &step->live))
        return false;
    uint64_t end = next_address(&step->live);
    step->starts_line = !is_same_line(program_line_at(tracer->program, address - 1), step->line);
    step->is_whole_line = step->starts_line && !step->line->is_data &&
                          !is_same_line(program_line_at(tracer->program, end), step->line);
    return true;
}

static DebugStop trace_step(Tracer *tracer) {
    Machine *machine = tracer->machine;
    TraceStep step;
    if (!begin_step(tracer, &step))
        return machine->kind->step(machine);
    bool is_interrupted = false;
    DescribedCall call;
    DebugStop stop = describe_system_call(tracer->execution, &step.live, &call)
                         ? step_system_call(tracer, &step, &call)
                         : step_instruction(tracer, &step, &is_interrupted);
    if (stop != STOP_IN_HANDLER) {
        step.is_last = is_over(stop);
        step.has_failed = stop == STOP_ENDING && has_stopped_short(machine);
        if (stop == STOP_ARRIVED && !is_interrupted)
            update_calls(tracer, &step);
        tracer->step_count++;
        gather_output(tracer, stop);
        FOR_EACH (TraceView *, view, &tracer->views)
            (*view)->step(*view, &step);
    }
    forget_event(tracer);
    bool has_arrived = stop == STOP_IN_HANDLER || (stop == STOP_ARRIVED && is_interrupted);
    if (has_arrived && is_traced(tracer, linear_ip(machine->cpu)))
        arrive(tracer, stop);
    return stop;
}

/* The whole run */

static DebugStop run_to_traced_code(Tracer *tracer) {
    /* Of a range of lines, each visit stands alone. */
    if (tracer->has_line_range)
        tracer->activations.count = 0;
    DebugStop stop = run_untraced(tracer);
    if (!is_over(stop) && is_traced(tracer, linear_ip(tracer->machine->cpu)))
        arrive(tracer, stop);
    return stop;
}

static bool has_reached_limit(const Tracer *tracer) {
    return tracer->step_count == tracer->request->most_steps && tracer->step_count > 0;
}

static DebugStop run_to_end(Tracer *tracer) {
    DebugStop stop = STOP_ARRIVED;
    if (is_traced(tracer, linear_ip(tracer->machine->cpu)))
        arrive(tracer, stop);
    while (!is_over(stop)) {
        if (!is_traced(tracer, linear_ip(tracer->machine->cpu)))
            stop = run_to_traced_code(tracer);
        else if (has_reached_limit(tracer))
            break;
        else
            stop = trace_step(tracer);
    }
    return stop;
}

static Text describe_end(Tracer *tracer, DebugStop stop, ProcessEnd end) {
    Execution *execution = tracer->execution;
    uint64_t count = tracer->step_count;
    Text steps = say(execution, "%" PRIu64 " step%s", count, count == 1 ? "" : "s");
    if (!is_over(stop))
        return say(execution, "the program was stopped at the limit of %s", steps.data);
    if (end.signal != 0)
        return say(execution, "the program ended after %s: %s", steps.data,
                   signal_description(end.signal));
    return say(execution, "the program exited with status %d after %s", end.exit_status,
               steps.data);
}

static void open_views(Tracer *tracer) {
    const AsmTrace *request = tracer->request;
    if (request->draws_stack || request->html_path)
        tracer->stack = stack_model_new(tracer);
    if (request->text.write)
        VECTOR_PUSH(tracer->job, &tracer->views, text_view(tracer));
    if (request->json_path)
        VECTOR_PUSH(tracer->job, &tracer->views, json_view(tracer));
    if (request->html_path)
        VECTOR_PUSH(tracer->job, &tracer->views, page_view(tracer));
}

static RegSet registers_set_in_program(Tracer *tracer) {
    RegSet named = 0;
    X86Decoded decoded;
    FOR_EACH (const ProgramInstruction, instruction, &tracer->program->instructions) {
        if (machine_decode(tracer->machine, instruction->address, &decoded))
            named |= written_registers(&decoded);
    }
    return named;
}

static bool end_trace(Tracer *tracer, DebugStop stop, ProcessEnd *end) {
    Machine *machine = tracer->machine;
    gather_output(tracer, stop);
    FOR_EACH (TraceView *, view, &tracer->views)
        if ((*view)->settle)
            (*view)->settle(*view);
    bool has_report = stop == STOP_ENDING && has_stopped_short(machine);
    Text headline = has_report ? report_crash(tracer->execution) : TEXT("");
    *end = machine->kind->finish(machine, !is_over(stop));
    Text message = has_report ? headline : describe_end(tracer, stop, *end);
    FOR_EACH (TraceView *, view, &tracer->views)
        (*view)->end(*view, message, has_report);
    return is_over(stop);
}

bool trace_program(Execution *execution, const AsmTrace *request, ProcessEnd *end) {
    Tracer *tracer = ARENA_NEW(&execution->job->arena, Tracer);
    *tracer = (Tracer){execution->job,     execution, execution->machine,
                       execution->program, request,   .standard_output = NO_ADDRESS};
    select_traced_code(tracer);
    check_trace_paths(tracer);
    tracer->used_registers = registers_set_in_program(tracer);
    open_views(tracer);
    return end_trace(tracer, run_to_end(tracer), end);
}
