; formats: elf64
%use altreg
%use "fp"
%use smartalign
        mov r0l, r3h
        mov R4D, r8d
        mov r9l, r6b
        dd float32(1.5), Inf, NaN
        bf16 -3.25, 2000.0

%macro every_gap 0
  %assign gap 1
  %rep 20
        align 32, db 0
        times 32 - gap db 0
        align 32
    %assign gap gap + 1
  %endrep
        nop
        align 256
%endmacro
%macro every_mode 1
  bits %1
  alignmode generic
        every_gap
  alignmode k7
        every_gap
  alignmode k8, nojmp
        every_gap
  alignmode p6, 4
        every_gap
  alignmode nop
        every_gap
%endmacro
        every_mode 16
        every_mode 32
        every_mode 64

%use masm
code    segment
routine proc far
        mov eax, dword ptr value
        mov eax, dword ptr flat:value
        mov eax, dword ptr [rbx]
        mov eax, offset value
        fld tbyte ptr value
        ret
routine endp
        ret
value   dd 0
code    ends
        end
