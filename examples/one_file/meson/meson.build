# Copy asm.c to subprojects/asm, then: meson setup build && ninja -C build
project('scale', 'c')

assemble = generator(subproject('asm').get_variable('nasm'),
  output: '@BASENAME@.o',
  depfile: '@BASENAME@.d',
  arguments: ['-f', 'elf64', '-MD', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])

executable('scale', 'main.c', assemble.process('scale.asm'))
