; formats: elf32
%macro repeat 0
  %push repeat
%$begin:
%endmacro
%macro until 1
        j%-1 %$begin
  %pop repeat
%endmacro
        repeat
        repeat
%assign %$$outer 1
%define %$inner 2
        db %$$outer, %$inner
        until e
%repl renamed
%ifctx renamed
        db %$outer
%endif
%repl repeat
        until ne

%push
%stacksize flat
%assign %$localsize 0
%arg first:dword, second:word, third:qword
%local a:byte, b:qword
        enter %$localsize, 0
        mov eax, [first]
        mov ax, [second]
        fld qword [third]
        mov al, [a]
        fld qword [b]
%stacksize small
%arg far_argument:word
        mov ax, [far_argument]
%pop
%push fused
%macro label_in_context 1
prefix_%$name_%1: db %$name_%1 - prefix_%$name_%1
%$name_%1:
%endmacro
        label_in_context one
x%$y:   db x%$y - $ + 1
%pop
