asm_layer(nasm)

# The packages are NASM source.
asm_embed(nasm packages.inc preproc/packages/*.mac)
