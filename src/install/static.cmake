# The program in Linux's .tar.gz is static, so that it runs on any distribution. It is linked only
# when cpack asks for it: a plain build needs no static C library, and takes no longer.
add_executable(asm_static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:asm>)
add_dependencies(asm_static asm)
target_link_libraries(asm_static PRIVATE asm_library)
# Where programs are loaded at random addresses, this one is too. It starts no slower for that.
include(CheckSymbolExists)
check_symbol_exists(__PIE__ "" ASM_PIE_BY_DEFAULT)
target_link_options(asm_static PRIVATE -s $<IF:$<BOOL:${ASM_PIE_BY_DEFAULT}>,-static-pie,-static>)
set_target_properties(asm_static PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME asm
                                            RUNTIME_OUTPUT_DIRECTORY $<1:${staged}/static>)

# Installing the component `static` links it, and puts it in place of the usual program.
configure_file(src/install/install_static.cmake.in ${staged}/install_static.cmake @ONLY)
install(SCRIPT ${staged}/install_static.cmake COMPONENT static EXCLUDE_FROM_ALL)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/src/install/each_package.cmake)
set(CPACK_ASM_STATIC_COMPONENT ${PROJECT_BINARY_DIR} ${PROJECT_NAME} static /)
