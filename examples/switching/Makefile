# make NASM=/usr/libexec/asm/nasm
NASM = nasm

scale: main.o scale.o

%.o: %.asm
	$(NASM) -f elf64 -MD $*.d -MP $< -o $@

-include scale.d
