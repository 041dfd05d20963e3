; int scale(int number)
%include "factor.inc"

global scale:function

section .text
scale:
    imul    eax, edi, FACTOR
    ret
