; int scale(int number)
global scale

section .text
scale:
    imul    eax, edi, 7
    ret
