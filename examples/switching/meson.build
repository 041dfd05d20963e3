# PATH=/usr/libexec/asm:$PATH meson setup build
project('scale', 'c', 'nasm', meson_version: '>= 0.64')

executable('scale', 'main.c', 'scale.asm')
