/* The whole library, for C and C++: assembling, linking and decoding.
 *
 *     AsmBuffer code = {0};
 *     AsmAssembly assembly = {.text = "ret", .text_length = 3, .output.buffer = &code,
 *                             .source.format = ASM_FORMAT_BIN};
 *     if (asm_assemble(NULL, &assembly) == ASM_OK)
 *         use(code.bytes, code.size);
 *     free(code.bytes);
 */
#ifndef ASM_ASM_H
#define ASM_ASM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "asm/assemble.h"
#include "asm/inspect.h"
#include "asm/link.h"

#ifdef __cplusplus
}
#endif

#endif
