; The frame round the cases of instructions.grammar. Each case begins with registers, flags and a
; window of memory that are drawn from a pool, and ends by writing a record of them all. The cases
; are run ROUNDS times, with other values each time.
;
; ds, es and ss are a paragraph apart, so an access through the wrong one shows in the window.
bits 16
cpu 386                             ; for near conditional jumps
org 0x100

CF equ 0x001
PF equ 0x004
AF equ 0x010
ZF equ 0x040
SF equ 0x080
TF equ 0x100
OF equ 0x800
ARITHMETIC equ CF | PF | AF | ZF | SF | OF
SETTABLE   equ 0x0ed5               ; those, with the direction and interrupt flags

WINDOW_SEGMENT equ 0x2000
WINDOW_SIZE    equ 0x180
POOL_SIZE      equ 0x2000
CASE_VECTOR    equ 0x60

; case UNDEFINED_FLAGS, and addressed_case, whose bx, bp, si and di point into the window.
%macro begin_with 2
    %push case
    call    %1
    dw      %$next, ~(%2)
%endmacro
%define case begin_with begin,
%define addressed_case begin_with begin_addressed,

%macro end_case 0
    jmp     finish
%$next:
    %pop
%endmacro

%macro set_vector 2
    mov     word [es:%1 * 4], %2
    mov     [es:%1 * 4 + 2], cs
%endmacro

; The pool follows this. Variables have a page to themselves, as QEMU is slow to write beside code.
%macro end_cases 0
    dec     word [cs:rounds_left]
    jnz     first_case
    int     0x20

    align 0x1000
record:
.case:      dw 0
.flags:     dw 0
.ax:        dw 0
.cx:        dw 0
.dx:        dw 0
.bx:        dw 0
.sp:        dw 0
.bp:        dw 0
.si:        dw 0
.di:        dw 0
.es:        dw 0
.cs:        dw 0
.ss:        dw 0
.ds:        dw 0
.checksum:  dw 0
.round:
rounds_left: dw ROUNDS
.end:
next_case:      dw 0
defined_flags:  dw 0
random:         dw 1
address_bits:   dw 0, 0             ; to keep, and to set
    times 64 dw 0
own_stack:
pool:
%endmacro

    cld
    mov     ax, WINDOW_SEGMENT
    mov     es, ax
    xor     ax, ax
    xor     di, di
    mov     cx, 0x8000
    rep stosw
    mov     es, ax
    set_vector 0, finish            ; a fault ends the case, with its frame in the window
    set_vector 5, finish
    set_vector 1, count_step
    set_vector 3, note_flags
    set_vector 4, note_flags
    set_vector CASE_VECTOR, note_flags
    mov     ax, cs
    mov     ss, ax
    mov     sp, own_stack
    jmp     first_case

count_step:
    lea     di, [di + 1]
    iret

note_flags:
    pushf
    pop     di
    iret

begin:
    mov     word [cs:address_bits], 0xffff
    mov     word [cs:address_bits + 2], 0
    jmp     draw_state
begin_addressed:
    mov     word [cs:address_bits], 0x001f
    mov     word [cs:address_bits + 2], 0x0040
draw_state:
    push    cs
    pop     ds
    cld
    pop     si
    lodsw
    mov     [next_case], ax
    lodsw
    mov     [defined_flags], ax
    mov     [record.case], si

    imul    si, [random], 25173
    add     si, 13849
    mov     [random], si
    shr     si, 3
    and     si, POOL_SIZE - 2
    add     si, pool
    push    WINDOW_SEGMENT
    pop     es
    xor     di, di
    mov     cx, WINDOW_SIZE / 2
    rep movsw

    mov     ax, [random]            ; the flags
    ror     ax, 5
    xor     ax, [si + 14]
    and     ax, SETTABLE
    push    ax
    mov     cx, 4                   ; di, si, bp and bx
.address:
    lodsw
    and     ax, [address_bits]
    or      ax, [address_bits + 2]
    push    ax
    loop    .address
    mov     ax, [si]
    mov     cx, [si + 2]
    mov     dx, [si + 4]
    pop     bx
    pop     bp
    pop     si
    pop     di
    push    WINDOW_SEGMENT
    pop     ds
    push    WINDOW_SEGMENT + 1
    pop     es
    popf
    mov     ss, [cs:.stack_segment]
    mov     sp, WINDOW_SIZE - 0x60
    jmp     [cs:record.case]
.stack_segment: dw WINDOW_SEGMENT + 2

finish:
%macro note 1-*
    %rep %0
    mov     [cs:record.%1], %1
    %rotate 1
    %endrep
%endmacro
    note    ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds
    mov     ax, cs
    mov     ss, ax
    mov     sp, own_stack
    pushf
    pop     ax
    and     ax, [cs:defined_flags]
    mov     [cs:record.flags], ax

    cld
    push    WINDOW_SEGMENT
    pop     ds
    xor     si, si
    xor     dx, dx
    mov     cx, WINDOW_SIZE / 2
.sum:
    lodsw
    rol     dx, 1
    add     dx, ax
    loop    .sum

    push    cs
    pop     ds
    mov     [record.checksum], dx
    mov     ah, 0x40
    mov     bx, 1
    mov     cx, rounds_left.end - record
    mov     dx, record
    int     0x21
    jmp     [next_case]

first_case:
