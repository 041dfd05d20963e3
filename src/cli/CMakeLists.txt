file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(asm ${sources})
add_executable(asm::asm ALIAS asm)
target_include_directories(asm PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(asm PRIVATE asm_library)
set_target_properties(asm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Under these names the program stands in for the tools that builds already call.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/compat)
foreach(name nasm ld)
  if(WIN32)
    # There it takes a privilege to make a symbolic link.
    add_custom_command(TARGET asm POST_BUILD
                       COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:asm>
                               ${PROJECT_BINARY_DIR}/compat/${name}.exe)
  else()
    file(CREATE_LINK ../asm ${PROJECT_BINARY_DIR}/compat/${name} SYMBOLIC)
  endif()
endforeach()
