# Some C files are written during the build, by programs that are built first. A cross build cannot
# run its own programs, so it takes them from a second build, made with the machine's own compiler.
# That is `cc`, or whatever the environment variable CC_FOR_BUILD names.
if(CMAKE_CROSSCOMPILING AND NOT ASM_NATIVE_BUILD)
  include(ExternalProject)
  set(ASM_NATIVE_BUILD ${PROJECT_BINARY_DIR}/native)
  set(build_generators ${CMAKE_COMMAND} --build . --target generators)
  # Make shares its parallel jobs only with a command that calls it by this name.
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(build_generators "$(MAKE)" generators)
  endif()
  ExternalProject_Add(
    native_generators
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${ASM_NATIVE_BUILD}
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env "CC=$ENV{CC_FOR_BUILD}" --unset=CFLAGS --unset=LDFLAGS
                      --unset=CMAKE_TOOLCHAIN_FILE
                      ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} -DCMAKE_BUILD_TYPE=None
                      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} <SOURCE_DIR>
    BUILD_COMMAND ${build_generators}
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
endif()
add_custom_target(generators)

# asm_generator(NAME SOURCES file... USES layer...) builds a program that runs during the build.
function(asm_generator name)
  cmake_parse_arguments(GENERATOR "" "" "SOURCES;USES" ${ARGN})
  if(NOT CMAKE_CROSSCOMPILING)
    add_executable(${name} ${GENERATOR_SOURCES})
    list(TRANSFORM GENERATOR_USES PREPEND asm_)
    target_link_libraries(${name} PRIVATE ${GENERATOR_USES} ${host_libraries})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                             $<1:${PROJECT_BINARY_DIR}/generators>)
    add_dependencies(generators ${name})
    return()
  endif()
  add_executable(${name} IMPORTED GLOBAL)
  set(program ${ASM_NATIVE_BUILD}/generators/${name})
  if(CMAKE_HOST_WIN32)
    string(APPEND program .exe)
  endif()
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${program})
  if(TARGET native_generators)
    add_dependencies(${name} native_generators)
  endif()
endfunction()
