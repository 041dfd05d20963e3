; formats: elf64
; A lone ? is an operator, but becomes part of any name that expansion puts beside it.
%define same(x) x
%macro declare 2
  %ifndef ?%1
    %assign ?%1 %2
  %endif
  %define %1? %2 + 1
%endmacro
        declare size, 3
        declare size, 4
        db ?size, size?
        db same(?)same(size), same(size)same(?)
%define which size
%define ?%[which]_too 8
        db ?size_too
%macro choose 2
  %assign chosen %1? %2:9
        db chosen
  %assign chosen (%1)?(%2):9
        db chosen
%endmacro
%rep 20
        choose 1, 6
        choose 0, 6
%endrep
