; formats: bin
; One line runs many times while what its names stand for changes in kind.
%macro test 1
  %if %1 * 2 == value + scaled(%1) || flag
        db 1
  %else
        db 0
  %endif
  %assign result -%1 * value
        dq result
%endmacro
%macro tests 0
  %rep 3
        test 2
        test -2
        test 1 + 1
        test (1 + 1)
        test value
        test 0x100000000
  %endrep
%endmacro
%assign flag 0
%assign factor 1
%assign value 2
%define scaled(x) (x * factor)
        tests
%assign factor 2
        tests
%define value 1 + 1
        tests
%define value (factor - 4)
%define scaled(x) x * 3
        tests
%undef factor
factor  equ 6
        tests
%define flag 0 && 0 || 1
        tests
%define flag (__?BITS?__ == 32)
        tests
bits 32
        tests
%define flag (%$on)
%rep 2
  %push
  %assign %$on 0
        tests
  %push
  %assign %$on 1
        tests
%endrep
