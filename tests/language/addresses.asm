; formats: bin
bits 32
        mov eax, [ebx + eax]
        mov eax, [ebx * 1 + eax]
        mov eax, [ebx + eax + 4 + 4]
        mov eax, [4 + 4 + esi + ebp]
        mov eax, [esi + ebp + 4 - 4]
        mov eax, [(ebx + 2) * 4 + ecx]
        mov eax, [ebx * 5]
        mov eax, [ebx * 2]
        mov eax, [nosplit ebx * 2]
        mov eax, [nosplit ebx + ebx]
        mov eax, [ebx + ecx - ebx]
        mov eax, [byte ebx]
        mov eax, [dword ebx + 1]
        mov eax, [ebx + 8, ecx * 4]
        mov eax, [, ecx * 4]
        mov eax, [es:table + ebx]
        mov eax, es:[ebx]
        mov eax, table[ebx * 4]
        mov eax, [a16 bx + si]
        mov (eax), (ebx)
        lea eax, table
        push strict dword 1
        add ebx, small
        add ebx, [ecx + small]
        jmp 8:table
        call far [table]
table:  jz short table
        jmp near table
small   equ 4
bits 64
        vaddps zmm0{k1}{z}, zmm1, [rax + 64]{1to16}
        vaddps zmm0 {K2}, zmm1, zmm2, {rn-sae}
        {vex3} vaddps xmm0, xmm1, xmm2
        v4fmaddps zmm0, zmm4+3, [rax]
default rel
        mov eax, [table]
        fs mov eax, [table]
        mov eax, [gs:table]
