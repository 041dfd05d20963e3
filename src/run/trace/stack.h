/* What each part of the stack is for, worked out as the program uses it; and pictures of that. */
#ifndef RUN_TRACE_STACK_H
#define RUN_TRACE_STACK_H

#include "run/trace/tracer.h"

typedef enum StackRole {
    STACK_PADDING, /* room that no instruction is seen to use */
    STACK_LOCAL,
    STACK_PUSHED,
    STACK_SAVED,
    STACK_RETURN_ADDRESS,
    STACK_ARGUMENT,
    STACK_SHADOW_SPACE,
    STACK_RED_ZONE,
    STACK_UNTRACED, /* the frames of a library, or the kernel's for a signal */
} StackRole;

typedef struct StackPart {
    uint64_t address, size;
    uint64_t named_by; /* an instruction whose memory operand is this part, or NO_ADDRESS */
    Text detail;       /* such as the register that was pushed; it lasts as long as the job */
    StackRole role;
    DataItem item; /* ITEM_NONE for a buffer, or for one integer */
} StackPart;

typedef VECTOR(StackPart) StackParts;

struct StackModel {
    Tracer *tracer;
    StackParts parts;    /* from the highest address down to the stack pointer, with no gaps */
    StackParts red_zone; /* those below the stack pointer that have been written, in that order */
    uint64_t bottom;     /* the stack pointer, as it was last seen */
    uint64_t highest_change; /* the end of the highest part that has changed in this event */
};

StackModel *stack_model_new(Tracer *tracer);

/* These set TraceEffects.changes_stack if the picture is different. stack_step comes before the
 * step begins or ends any activation. */
void stack_arrive(StackModel *stack);
void stack_step(StackModel *stack, const TraceStep *step);
void stack_mark_arguments(StackModel *stack, const DescribedCall *call);

/* The index of the first part that starts below `address`, or the count. */
size_t first_part_below(const StackParts *parts, uint64_t address);

/* picture.c */

typedef struct PictureRow {
    uint64_t address;
    Text kind;  /* one word, by the StackRole; "more" for parts that are left out */
    Text label; /* as in "saved rbp" */
    Text value;
} PictureRow;

enum { MOST_PICTURE_ROWS = 32 };

typedef struct FramePicture {
    PictureRow rows[MOST_PICTURE_ROWS];
    size_t count;
} FramePicture;

/* Of one activation. The texts are in the scratch arena. */
void draw_frame(const StackModel *stack, size_t activation, FramePicture *picture);

/* Which of the stack and frame pointers point at the address, as in "rbp, rsp"; or empty. */
Text pointers_at(const StackModel *stack, uint64_t address);

#endif
