; formats: bin
bits 32
; NASM's order of passes leaves this jump long, though short would fit.
        times 85 jmp far_away
        jmp near_by
        times 126 nop
near_by:
        times 300 int3
far_away:
; Each copy is sized alone.
again:  times 66 jmp again
; The preprocessor sees a distance that the first pass has wrong.
first:  jmp last
second:
%if second - first == 2
  %error only an early pass comes here
%endif
%rep 8 - (second - first)
        nop
%endrep
        db (second - first) dup (1)
        db __?PASS?__
        times 200 nop
last:
