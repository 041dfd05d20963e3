cmake_minimum_required(VERSION 3.16)
project(asm VERSION 0.1.0 DESCRIPTION "An x86 assembler and linker for NASM syntax" LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

option(ASM_TESTS "Build the unit tests, which need cmocka" OFF)
option(ASM_WERROR "Treat compiler warnings as errors" OFF)
set(ASM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE ASM_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
                    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings)
if(ASM_WERROR)
  add_compile_options(-Werror)
endif()
if(ASM_SANITIZE)
  add_compile_options(-fsanitize=${ASM_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${ASM_SANITIZE})
endif()

add_subdirectory(src)
if(ASM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
