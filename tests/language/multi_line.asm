; formats: elf64
[warning -pp-macro-params]
%define SHOW(x+) db %str(x), 10

%macro defaults 1-3 eax, [ebx + 2]
        SHOW(%0 %1 %2 %3)
%endmacro
        defaults 1
        defaults 1, 2
        defaults {1, 2}, , 3
        defaults 1,

%macro greedy 1-2+ a, b
        SHOW(%0 %1 / %2)
%endmacro
        greedy 1
        greedy 1, 2, 3

%macro ranges 1-*
        SHOW(%{2:3} / %{-1:1} / %{1}0 %1%2 x%1)
  %rotate -1
        SHOW(%1)
%endmacro
        ranges a, b, c

%macro push 2
        push %1
        push %2
%endmacro
        push rax, rbx
        push rcx

%macro unless 1
        j%-1 %%skip
        set%+1 al
%%skip:
%endmacro
        unless ne
        unless PO

%imacro Named 0
        SHOW(%00 %? %??)
%endmacro
ahead:  NAMED
kept    defaults 1

%macro maker 2
  %macro %1 0-1 %2
        SHOW(%? %1)
  %endmacro
%endmacro
        maker made, 9
        made
%unmacro made 0-1
%ifnmacro made
        db 1
%endif
%ifmacro defaults 3-5
        db 2
%endif

%macro early 1
  %if %1
    %exitmacro
  %endif
        db 3
%endmacro
        early 0
        early 1

%macro open_if 1
  %if %1
%endmacro
        open_if 1
        db 4
%endif

%macro directive 2
        %1 made_by_argument %2
%endmacro
        directive %define, 6
        db made_by_argument

%macro floating 2
        dd %1e+%2, %1.%2
        db 0x%1%2, %1%2h
%endmacro
        floating 1, 5

%macro blank 1
        SHOW(%0)
%endmacro
%define empty
        blank empty
        blank a,
%pragma preproc sane_empty_expansion
        greedy 1,
