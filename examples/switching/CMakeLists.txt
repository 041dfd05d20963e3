# cmake -B build -DCMAKE_ASM_NASM_COMPILER=/usr/libexec/asm/nasm
cmake_minimum_required(VERSION 3.16)
project(scale C ASM_NASM)

add_executable(scale main.c scale.asm)
target_include_directories(scale PRIVATE .)
