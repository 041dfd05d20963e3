# find_package(asm) gives asm::library, the library, and asm::asm, the program.
include("${CMAKE_CURRENT_LIST_DIR}/asm-targets.cmake")
