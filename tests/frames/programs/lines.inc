%macro twice 0
    inc ebx
    inc ebx
%endmacro
%macro quietly 0.nolist
    twice
    dec ebx
%endmacro
