; formats: bin
        dw 200, 0200, 0200d, 0d200, 0t200, 0c8h, $0c8, 0xc8, 0hc8, 0C8X, 310q, 310o, 0o310, 0q310
        dw 11001000b, 1100_1000y, 0b1100_1000, 0y1100_1000, 0b1h, 0x1b, 0xAb, 0XaB, 1_0
        dq 4294967295, 4294967296, 0xffffffff, 0x0ffffffff, 18446744073709551615, -0x8000000000000000
        db 'a"b', "a'b", `\a\b\t\n\v\f\r\e\0\377\x7f\xg\u263a\U0001f600\`\\\?`, ''
        dw 'a', 'ab', 'abc'
        dd 'ninechars', 'abcd' + 1
        do "sixteen and a few more"
        dw __?utf16?__('añ€'), __?utf16be?__ "b", __utf16le__(`\U0001f600`)
        dd __?utf32?__('añ€'), __?utf32be?__('x')
        mov eax, __?utf16?__('ab')

        db -0.2, 1.5
        dw -0.5, __?bfloat16?__(3.0)
        dd 1.2, 1.222_222, 0x1p+2, 1e10, 1.e-10, $1.8p1, 0b1.1, 0o1.4, __?Infinity?__, -__?Infinity?__
        dq 1.5e300, __?QNaN?__, __?SNaN?__, __?float64?__(-2.5)
        dt 3.141592653589793238462, 12_345_678p, -0p33
        do 1.e+4000
        dq __?float80m?__(1.5), __?float80e?__(1.5), __?float128l?__(0.1), __?float128h?__(0.1)
float daz
        dd 1.0e-40
        db %str(__?FLOAT?__)
float default
        dd 1.0e-40
