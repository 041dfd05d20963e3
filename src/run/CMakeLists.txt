asm_layer(run)
asm_embed(run page.inc trace/page/*)
