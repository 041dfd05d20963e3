/* A backtrace as text. The frames inside a library become one line, named for the function that the
 * program called, and a run of frames that repeats is shown once. */
#include "run/crash/scene.h"

enum { LONGEST_CYCLE = 8, FEWEST_FOLDED_REPEATS = 3 };
enum { FIRST_LINES_SHOWN = 16, LAST_LINES_SHOWN = 6 };

/* Keeps the frames that have lines, and the outermost of each run between them. */
static Backtrace frames_to_show(Execution *execution, const Backtrace *all) {
    Backtrace shown = {0};
    for (size_t i = 0; i < all->count; i++) {
        bool has_line = program_line_at(execution->program, all->items[i]);
        bool caller_has_line =
            i + 1 < all->count && program_line_at(execution->program, all->items[i + 1]);
        if (has_line || caller_has_line)
            VECTOR_PUSH(execution->job, &shown, all->items[i]);
    }
    return shown;
}

static Text show_library_frame(Execution *execution, const uint64_t *frame) {
    const ProgramInstruction *call = program_instruction_at(execution->program, frame[1]);
    Text name = call ? call->import : TEXT("");
    if (name.length == 0)
        name = function_name_at(execution, *frame);
    const LoadedModule *module = module_at(execution, *frame);
    if (!module)
        return show_hex(execution, *frame);
    if (name.length == 0)
        name = TEXT("a function");
    return say(execution, "%.*s in %.*s", TEXT_ARGS(name), TEXT_ARGS(module->name));
}

static Text show_frame(Execution *execution, const uint64_t *frame) {
    const ProgramLine *line = program_line_at(execution->program, *frame);
    if (!line)
        return show_library_frame(execution, frame);
    Text place = show_place(execution, line->call_id != 0 ? line->macro_call : line->place);
    Text function = function_name_at(execution, *frame);
    if (function.length == 0)
        return place;
    return say(execution, "%.*s at %s", TEXT_ARGS(function), place.data);
}

typedef struct FrameCycle {
    size_t length, repeats;
} FrameCycle;

/* The shortest that starts at `frames`; or one frame, once. */
static FrameCycle find_cycle(const uint64_t *frames, size_t count) {
    for (size_t length = 1; length <= LONGEST_CYCLE; length++) {
        size_t end = length;
        while (end < count && frames[end] == frames[end - length])
            end++;
        if (end / length >= FEWEST_FOLDED_REPEATS)
            return (FrameCycle){length, end / length};
    }
    return (FrameCycle){1, 1};
}

/* One line, or those of one cycle. */
typedef struct FrameGroup {
    size_t first;
    FrameCycle cycle;
} FrameGroup;

static Text show_group(Execution *execution, const Backtrace *frames, FrameGroup group) {
    Text lines = TEXT("");
    for (size_t i = 0; i < group.cycle.length; i++) {
        Text frame = show_frame(execution, &frames->items[group.first + i]);
        lines = say(execution, "%s\n%s", lines.data, frame.data);
    }
    size_t more = group.cycle.repeats - 1;
    if (more == 0)
        return lines;
    if (group.cycle.length == 1)
        return say(execution, "%s\n... the same call, %zu more times", lines.data, more);
    return say(execution, "%s\n... the same %zu calls, %zu more times", lines.data,
               group.cycle.length, more);
}

Text show_backtrace(Execution *execution, const Backtrace *backtrace) {
    Backtrace frames = frames_to_show(execution, backtrace);
    VECTOR(FrameGroup) groups = {0};
    size_t next = 0;
    while (next < frames.count) {
        FrameCycle cycle = find_cycle(frames.items + next, frames.count - next);
        VECTOR_PUSH(execution->job, &groups, (FrameGroup){next, cycle});
        next += cycle.length * cycle.repeats;
    }
    Text lines = TEXT("");
    for (size_t i = 0; i < groups.count; i++) {
        if (i == FIRST_LINES_SHOWN && groups.count - i > LAST_LINES_SHOWN + 1) {
            size_t resumed = groups.count - LAST_LINES_SHOWN;
            size_t left_out = groups.items[resumed].first - groups.items[i].first;
            lines = say(execution, "%s\n... %zu more calls", lines.data, left_out);
            i = resumed;
        }
        Text group = show_group(execution, &frames, groups.items[i]);
        lines = say(execution, "%s%s", lines.data, group.data);
    }
    return lines;
}
