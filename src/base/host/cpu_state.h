/* The registers of an x86 program that is being watched, whether it runs or is interpreted. */
#ifndef BASE_HOST_CPU_STATE_H
#define BASE_HOST_CPU_STATE_H

#include <stdint.h>

enum { CPU_GENERAL_COUNT = 16, CPU_STACK_POINTER = 4 };

/* In the order of their numbers in the encoding. */
typedef enum CpuSegment {
    CPU_ES,
    CPU_CS,
    CPU_SS,
    CPU_DS,
    CPU_FS,
    CPU_GS,
    CPU_SEGMENT_COUNT,
} CpuSegment;

typedef enum CpuFlag {
    CPU_CARRY = 1 << 0,
    CPU_PARITY = 1 << 2,
    CPU_AUXILIARY = 1 << 4,
    CPU_ZERO = 1 << 6,
    CPU_SIGN = 1 << 7,
    CPU_TRAP = 1 << 8,
    CPU_INTERRUPTS = 1 << 9,
    CPU_DIRECTION = 1 << 10,
    CPU_OVERFLOW = 1 << 11,
} CpuFlag;

typedef struct CpuState {
    uint64_t general[CPU_GENERAL_COUNT]; /* by their numbers in the encoding, zero-extended */
    uint64_t ip;
    uint32_t flags; /* CpuFlag */
    uint16_t segments[CPU_SEGMENT_COUNT];
    uint64_t segment_bases[CPU_SEGMENT_COUNT]; /* what each adds to an offset */
} CpuState;

enum {
    CPU_X87_COUNT = 8,
    CPU_X87_SIZE = 10,
    CPU_VECTOR_COUNT = 32,
    CPU_VECTOR_SIZE = 64,
    CPU_MASK_COUNT = 8,
};

/* The rest, which are slower to fetch. Those that a processor lacks are zero. */
typedef struct FloatState {
    uint8_t x87[CPU_X87_COUNT][CPU_X87_SIZE]; /* from st0; the MMX registers are their low bytes */
    uint8_t x87_depth;                        /* how many of them are in use */
    uint8_t vectors[CPU_VECTOR_COUNT][CPU_VECTOR_SIZE];
    uint64_t masks[CPU_MASK_COUNT];
} FloatState;

#endif
