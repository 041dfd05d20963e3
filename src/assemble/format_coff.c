#include "assemble/format.h"

const Format win64_format = {.id = ASM_FORMAT_WIN64, .name = "win64"};
const Format win32_format = {.id = ASM_FORMAT_WIN32, .name = "win32"};
const Format coff_format = {.id = ASM_FORMAT_COFF, .name = "coff"};
