# Each folder is a target that names the folders it may use, so dependencies point one way.
# asm_layer(NAME [USES layer...]) compiles every C file in the calling folder and below it.
function(asm_layer name)
  cmake_parse_arguments(LAYER "" "" "USES;EXCLUDE;GENERATED" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  foreach(pattern IN LISTS LAYER_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${pattern}")
  endforeach()
  list(TRANSFORM LAYER_USES PREPEND asm_)
  add_library(asm_${name} OBJECT ${sources} ${LAYER_GENERATED})
  target_include_directories(asm_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src
                                                ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(asm_${name} PUBLIC ${LAYER_USES})
  target_sources(asm_library PRIVATE $<TARGET_OBJECTS:asm_${name}>)
endfunction()

add_library(asm_library STATIC)
set_target_properties(asm_library PROPERTIES OUTPUT_NAME asm LINKER_LANGUAGE C
                                             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(asm_library PUBLIC ${PROJECT_SOURCE_DIR}/include)

foreach(folder base x86 object syntax preproc assemble link dump api cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
