#include "syntax/warning.h"

typedef enum Initially { OFF, ON, ERROR } Initially;

static const struct {
    char name[28];
    uint8_t initially;
} classes[] = {
#define X(identifier, name, initially) {name, initially},
    WARNING_CLASSES(X)
#undef X
};

/* Names from earlier versions of NASM, which builds still pass. */
static const struct {
    char old[28], current[28];
} aliases[] = {
    {"bad-pragma", "pragma-bad"},
    {"bnd", "prefix-bnd"},
    {"environment", "pp-environment"},
    {"hle", "prefix-hle"},
    {"lock", "prefix-lock"},
    {"macro-def", "pp-macro-def"},
    {"macro-def-case-single", "pp-macro-def-case-single"},
    {"macro-def-greedy-single", "pp-macro-def-greedy-single"},
    {"macro-def-param-single", "pp-macro-def-param-single"},
    {"macro-defaults", "pp-macro-defaults"},
    {"macro-params", "pp-macro-params"},
    {"macro-params-legacy", "pp-macro-params-legacy"},
    {"macro-params-multi", "pp-macro-params-multi"},
    {"macro-params-single", "pp-macro-params-single"},
    {"macro", "pp-macro"},
    {"negative-rep", "pp-rep-negative"},
    {"orphan-labels", "label-orphan"},
    {"unknown-pragma", "pragma-unknown"},
};

WarningState default_warnings(void) {
    WarningState state = {0};
    for (unsigned i = 0; i < WARNING_COUNT; i++) {
        state.enabled |= (uint64_t)(classes[i].initially != OFF) << i;
        state.fatal |= (uint64_t)(classes[i].initially == ERROR) << i;
    }
    return state;
}

const char *warning_name(Warning warning) {
    return classes[warning].name;
}

Warning warning_named(const char *name) {
    Warning warning = 0;
    while (warning < WARN_OTHER && strcmp(classes[warning].name, name) != 0)
        warning++;
    return warning;
}

/* A name covers its own class and all that continue it after a dash. */
static uint64_t classes_covered(Text name) {
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (text_equal_ignoring_case(name, text_of(aliases[i].old)))
            name = text_of(aliases[i].current);
    if (text_equal_ignoring_case(name, TEXT("all")))
        return UINT64_MAX;
    uint64_t covered = 0;
    for (unsigned i = 0; i < WARNING_COUNT; i++) {
        const char *full = classes[i].name;
        if (name.length <= strlen(full) && (!full[name.length] || full[name.length] == '-') &&
            text_equal_ignoring_case(name, (Text){full, name.length}))
            covered |= (uint64_t)1 << i;
    }
    return covered;
}

static bool take_prefix(Text *text, Text prefix) {
    if (text->length < prefix.length ||
        !text_equal_ignoring_case((Text){text->data, prefix.length}, prefix))
        return false;
    *text = text_from(*text, prefix.length);
    return true;
}

static void copy_bits(uint64_t *to, uint64_t from, uint64_t which) {
    *to = (*to & ~which) | (from & which);
}

bool change_warnings(WarningState *state, WarningState initial, Text setting) {
    WarningState wanted = {UINT64_MAX, UINT64_MAX};
    if (take_prefix(&setting, TEXT("*")))
        wanted = initial;
    else if (take_prefix(&setting, TEXT("-")) || take_prefix(&setting, TEXT("no-")))
        wanted = (WarningState){0};
    else
        take_prefix(&setting, TEXT("+"));
    if (text_equal_ignoring_case(setting, TEXT("none"))) {
        state->enabled = 0;
        return true;
    }
    if (text_equal_ignoring_case(setting, TEXT("error"))) {
        state->fatal = wanted.fatal;
        return true;
    }
    bool as_error = take_prefix(&setting, TEXT("error="));
    uint64_t covered = classes_covered(setting);
    if (as_error)
        copy_bits(&state->fatal, wanted.fatal, covered);
    if (!as_error || wanted.enabled == UINT64_MAX)
        copy_bits(&state->enabled, wanted.enabled, covered);
    return covered != 0;
}
