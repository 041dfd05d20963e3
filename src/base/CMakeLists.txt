# The compiler knows best what it compiles for, so it is asked about each line of host/systems.txt.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_QUIET ON)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS host/systems.txt)
file(STRINGS host/systems.txt systems REGEX "^[a-z]")
set(unused_folders "")
foreach(line IN LISTS systems)
  string(REGEX MATCH "^([^ ]+) +(.*)" line "${line}")
  set(folder ${CMAKE_MATCH_1})
  check_c_source_compiles("#if !(${CMAKE_MATCH_2})\n#error\n#endif\nextern int is_used;"
                          ASM_HOST_USES_${folder})
  if(NOT ASM_HOST_USES_${folder})
    list(APPEND unused_folders /base/host/${folder}/)
  endif()
endforeach()

asm_layer(base EXCLUDE ${unused_folders})

# The other layers see only standard C.
target_compile_definitions(asm_base PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
