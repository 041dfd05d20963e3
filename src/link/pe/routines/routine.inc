; What every routine here starts with. The linker gives `routine` the name that the link needs, and
; puts the name of the function that it is to call in place of `callee`. The assembler works out the
; unwind tables of the 64-bit ones.
;
; `__imp_f` is the slot that holds the address of the import `f`. In 32-bit code, names from C have
; an underscore in front.
default rel

; Every 64-bit routine that calls another has this frame: 32 bytes that the callee may use, then its
; own variables. With the return address it keeps the stack aligned to 16 bytes.
FRAME_SIZE equ 88
LOCALS equ 32

; A program that runs off the end of its own code stops here, rather than in the routine.
times 16 db 0xcc

global routine
