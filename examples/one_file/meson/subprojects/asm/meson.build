project('asm', 'c', license: 'MIT', default_options: 'warning_level=0')

# Under this name the program has NASM's defaults.
nasm = executable('nasm', 'asm.c', native: true, dependencies: dependency('threads', native: true))
