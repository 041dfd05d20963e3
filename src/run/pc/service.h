/* Interrupts, and the services of DOS and the BIOS that programs reach through them. */
#ifndef RUN_PC_SERVICE_H
#define RUN_PC_SERVICE_H

#include "run/pc/pc.h"

typedef struct PcPointer {
    uint16_t segment, offset;
} PcPointer;

typedef enum PcVector {
    PC_DIVIDE_VECTOR = 0x00,
    PC_TRAP_VECTOR = 0x01,
    PC_BREAKPOINT_VECTOR = 0x03,
    PC_OVERFLOW_VECTOR = 0x04,
    PC_BOUND_VECTOR = 0x05,
    PC_TIMER_VECTOR = 0x08,
    PC_KEY_PRESS_VECTOR = 0x09,
    PC_VIDEO_VECTOR = 0x10,
    PC_KEYBOARD_VECTOR = 0x16,
    PC_TICK_VECTOR = 0x1c,
    PC_TERMINATE_VECTOR = 0x20,
    PC_DOS_VECTOR = 0x21,
    PC_LINUX_VECTOR = 0x80,
    PC_VECTOR_COUNT = 0x100,
} PcVector;

/* interrupts.c */

PcPointer pc_handler_of(const Pc *pc, uint8_t vector);
void pc_set_handler(Pc *pc, uint8_t vector, PcPointer handler);
bool pc_has_own_handler(const Pc *pc, uint8_t vector);

/* Points every vector at the ROM. */
void pc_install_vectors(Pc *pc);

/* The handler returns to the next instruction; after a fault, to the same one. */
void pc_interrupt(Pc *pc, uint8_t vector);
void pc_fault(Pc *pc, uint8_t vector);
void pc_return_from_interrupt(Pc *pc);

/* Follows an instruction that began with the trap flag set. */
void pc_trap(Pc *pc);

/* Follows an instruction that leaves cs in the ROM. */
void pc_enter_rom(Pc *pc);

/* service.c */

/* It takes its arguments from the registers, and leaves its results there. */
typedef void PcService(Pc *pc);

/* Most interrupts have many functions, and ah says which is wanted. */
enum { PC_ANY_FUNCTION = -1 };

typedef struct PcProvidedService {
    PcService *run;
    PcVector vector;
    int function;
} PcProvidedService;

void pc_provide(Pc *pc, PcVector vector, int function, PcService *run);
void pc_install_services(Pc *pc);

/* NULL if it is not provided. */
PcService *pc_find_service(const Pc *pc, uint8_t vector, uint8_t function);

/* Stops the program if that service is not provided. */
void pc_serve(Pc *pc, uint8_t vector, uint8_t function);

/* Says what the service did, if anyone has asked. */
void pc_describe(Pc *pc, const char *format, ...) PRINTF_LIKE(2, 3);

/* For descriptions: "Hi\r\n" and 'a'. */
const char *pc_quote(Pc *pc, Span bytes);
const char *pc_quote_character(Pc *pc, uint8_t character);

/* The copy lasts for this step. */
Span pc_read_bytes(Pc *pc, PcPointer from, size_t size);
void pc_write_bytes(Pc *pc, PcPointer to, Span bytes);

/* Writes a service's result to the program's memory. */
void pc_fill(Pc *pc, PcPointer to, Span bytes);

/* service_names.c */

/* NULL if it has none. */
const char *pc_interrupt_name(uint8_t vector);
COLD void pc_refuse_service(Pc *pc, uint8_t vector, uint8_t function);

void pc_provide_dos(Pc *pc);
void pc_provide_keyboard(Pc *pc);
void pc_provide_video(Pc *pc);

#endif
