/* The classes of warning, by NASM's names, and which of them are on. */
#ifndef SYNTAX_WARNING_H
#define SYNTAX_WARNING_H

#include "base/text.h"

/* Each is X(identifier, name, default). docs/messages.md explains them. */
#define WARNING_CLASSES(X)                                                                         \
    X(CHECK_ALIGN, "check-align", ON)                                                              \
    X(CHECK_SHADOW, "check-shadow", ON)                                                            \
    X(CHECK_BALANCE, "check-balance", ON)                                                          \
    X(CHECK_PRESERVE, "check-preserve", ON)                                                        \
    X(CHECK_VARARGS, "check-varargs", ON)                                                          \
    X(CHECK_CLOBBER, "check-clobber", ON)                                                          \
    X(CHECK_EXIT, "check-exit", ON)                                                                \
    X(DB_EMPTY, "db-empty", ON)                                                                    \
    X(EA_ABSOLUTE, "ea-absolute", ON)                                                              \
    X(EA_DISPSIZE, "ea-dispsize", ON)                                                              \
    X(FLOAT_DENORM, "float-denorm", OFF)                                                           \
    X(FLOAT_OVERFLOW, "float-overflow", ON)                                                        \
    X(FLOAT_UNDERFLOW, "float-underflow", OFF)                                                     \
    X(LABEL_ORPHAN, "label-orphan", ON)                                                            \
    X(LABEL_REDEF, "label-redef", OFF)                                                             \
    X(NUMBER_OVERFLOW, "number-overflow", ON)                                                      \
    X(OBSOLETE_NOP, "obsolete-nop", ON)                                                            \
    X(OBSOLETE_REMOVED, "obsolete-removed", ON)                                                    \
    X(OBSOLETE_VALID, "obsolete-valid", ON)                                                        \
    X(ELIF_INVALID, "pp-elif-invalid", OFF)                                                        \
    X(ELIF_AFTER_ELSE, "pp-else-elif", ON)                                                         \
    X(ELSE_AFTER_ELSE, "pp-else-else", ON)                                                         \
    X(ENVIRONMENT, "pp-environment", ON)                                                           \
    X(DEFINE_CASE, "pp-macro-def-case-single", ON)                                                 \
    X(DEFINE_GREEDY, "pp-macro-def-greedy-single", ON)                                             \
    X(DEFINE_PARAMETERS, "pp-macro-def-param-single", ERROR)                                       \
    X(MACRO_DEFAULTS, "pp-macro-defaults", ON)                                                     \
    X(ARGUMENTS_LEGACY, "pp-macro-params-legacy", ON)                                              \
    X(ARGUMENTS_MULTI, "pp-macro-params-multi", ON)                                                \
    X(ARGUMENTS_SINGLE, "pp-macro-params-single", ON)                                              \
    X(MACRO_REDEFINED, "pp-macro-redef-multi", ON)                                                 \
    X(REP_NEGATIVE, "pp-rep-negative", ON)                                                         \
    X(SEL_RANGE, "pp-sel-range", ON)                                                               \
    X(TRAILING, "pp-trailing", ON)                                                                 \
    X(PRAGMA_BAD, "pragma-bad", OFF)                                                               \
    X(PRAGMA_EMPTY, "pragma-empty", OFF)                                                           \
    X(PRAGMA_UNKNOWN, "pragma-unknown", OFF)                                                       \
    X(PREFIX_BND, "prefix-bnd", ON)                                                                \
    X(PREFIX_HLE, "prefix-hle", ON)                                                                \
    X(PREFIX_LOCK, "prefix-lock-error", ON)                                                        \
    X(PREFIX_LOCK_XCHG, "prefix-lock-xchg", ON)                                                    \
    X(PREFIX_OPSIZE, "prefix-opsize", ON)                                                          \
    X(PREFIX_SEG, "prefix-seg", ON)                                                                \
    X(PTR, "ptr", ON)                                                                              \
    X(REGSIZE, "regsize", ON)                                                                      \
    X(RELOC_ABS_BYTE, "reloc-abs-byte", OFF)                                                       \
    X(RELOC_ABS_WORD, "reloc-abs-word", OFF)                                                       \
    X(RELOC_ABS_DWORD, "reloc-abs-dword", OFF)                                                     \
    X(RELOC_ABS_QWORD, "reloc-abs-qword", OFF)                                                     \
    X(RELOC_REL_BYTE, "reloc-rel-byte", OFF)                                                       \
    X(RELOC_REL_WORD, "reloc-rel-word", OFF)                                                       \
    X(RELOC_REL_DWORD, "reloc-rel-dword", OFF)                                                     \
    X(RELOC_REL_QWORD, "reloc-rel-qword", OFF)                                                     \
    X(UNKNOWN_WARNING, "unknown-warning", OFF)                                                     \
    X(USER, "user", ON)                                                                            \
    X(STACK_EMPTY, "warn-stack-empty", ON)                                                         \
    X(ZEROING, "zeroing", ON)                                                                      \
    X(ZEXT_RELOC, "zext-reloc", ON)                                                                \
    X(OTHER, "other", ON)

typedef enum Warning {
#define X(identifier, name, initially) WARN_##identifier,
    WARNING_CLASSES(X)
#undef X
        WARNING_COUNT
} Warning;

/* A bit for each class. */
typedef struct WarningState {
    uint64_t enabled, fatal;
} WarningState;

_Static_assert(WARNING_COUNT <= 64, "a class is a bit of a word");

WarningState default_warnings(void);
const char *warning_name(Warning warning);
/* WARN_OTHER if there is no such class. */
Warning warning_named(const char *name);

/* Applies a setting such as "+all", "-float", "*user" or "error=zeroing"; the star restores
 * `initial`. Returns false if it names no class. */
bool change_warnings(WarningState *state, WarningState initial, Text setting);

#endif
