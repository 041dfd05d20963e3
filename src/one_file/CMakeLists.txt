# The target one-file writes asm.c, the whole program as one C file: see generator/amalgam.h.
file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.c)
asm_generator(one_file_generator SOURCES ${generator_sources} USES base)

file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
get_target_property(features asm_base COMPILE_DEFINITIONS)
set(feature_macros "")
foreach(feature IN LISTS features)
  string(REGEX MATCH "^([^=]+)=?(.*)" feature "${feature}")
  set(value "${CMAKE_MATCH_2}")
  if(value STREQUAL "")
    set(value 1)
  endif()
  string(APPEND feature_macros "#ifndef ${CMAKE_MATCH_1}\n#define ${CMAKE_MATCH_1} ${value}\n#endif\n")
endforeach()
set(opening ${CMAKE_CURRENT_BINARY_DIR}/opening.txt)
configure_file(opening.in ${opening} @ONLY)

# Adds files to `inputs`, and to `lines` with their names as they are from `root`.
function(list_inputs root)
  foreach(path IN LISTS ARGN)
    file(RELATIVE_PATH name ${root} ${path})
    if(NOT name MATCHES "/generator/")
      list(APPEND inputs ${path})
      string(APPEND lines "${name} ${path}\n")
    endif()
  endforeach()
  set(inputs ${inputs} PARENT_SCOPE)
  set(lines "${lines}" PARENT_SCOPE)
endfunction()

set(inputs "")
set(lines "")
foreach(root ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${root}/*.c ${root}/*.h)
  list_inputs(${root} ${files})
endforeach()
get_property(generated GLOBAL PROPERTY ASM_GENERATED_FILES)
list_inputs(${PROJECT_BINARY_DIR}/src ${generated})
set(input_list ${CMAKE_CURRENT_BINARY_DIR}/inputs.txt)
file(GENERATE OUTPUT ${input_list} CONTENT "${lines}")

set(systems ${PROJECT_SOURCE_DIR}/src/base/host/systems.txt)
set(output ${PROJECT_BINARY_DIR}/asm.c)
add_custom_command(OUTPUT ${output}
                   COMMAND one_file_generator ${output} ${opening} ${input_list} ${systems}
                   DEPENDS one_file_generator ${opening} ${input_list} ${systems} ${inputs}
                   COMMENT "Generating asm.c"
                   VERBATIM)
add_custom_target(one-file DEPENDS ${output})
get_property(generating_layers GLOBAL PROPERTY ASM_GENERATING_LAYERS)
add_dependencies(one-file ${generating_layers})
