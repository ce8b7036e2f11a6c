cmake_minimum_required(VERSION 3.21)

file(STRINGS include/mrjoin/version.hpp version REGEX "^#define MRJOIN_VERSION_[A-Z]+ [0-9]+$")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version "." version)
project(mrjoin VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Joins of data too big for memory, the MapReduce way")

include(GNUInstallDirs)
find_package(Threads REQUIRED)

add_library(mrjoin INTERFACE)
add_library(mrjoin::mrjoin ALIAS mrjoin)
target_compile_features(mrjoin INTERFACE cxx_std_20)
target_include_directories(mrjoin INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(mrjoin INTERFACE Threads::Threads)
# An object file for Windows has too few sections for a program of many templates, by default.
target_compile_options(mrjoin INTERFACE $<$<AND:$<PLATFORM_ID:Windows>,$<CXX_COMPILER_ID:GNU>>:-Wa,-mbig-obj>)

# Defines mrjoin::compiled, here and in the installed package. The user's own build compiles the
# engine, so the package suits every compiler, standard library and processor.
set(compiled_target ${PROJECT_BINARY_DIR}/mrjoin-compiled.cmake)
file(CONFIGURE OUTPUT ${compiled_target} @ONLY CONTENT [[
if(TARGET mrjoin::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
  return()
endif()

add_library(mrjoin_engine STATIC EXCLUDE_FROM_ALL)
foreach(part IN ITEMS joins tables clusters)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/mrjoin_${part}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include <mrjoin/implementation/${part}.hpp>\n")
  target_sources(mrjoin_engine PRIVATE "${source}")
endforeach()
set_target_properties(mrjoin_engine PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(mrjoin_engine PRIVATE MRJOIN_COMPILED)
target_link_libraries(mrjoin_engine PRIVATE mrjoin::mrjoin)
# A program that is being debugged still gets a fast engine.
if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O[1-3sfz]")
  target_compile_options(mrjoin_engine PRIVATE $<$<OR:$<CONFIG:Debug>,$<CONFIG:>>:-O2>)
endif()

# Imported, so that a user's library can link it and be exported without the engine.
add_library(mrjoin::compiled INTERFACE IMPORTED GLOBAL)
target_compile_definitions(mrjoin::compiled INTERFACE MRJOIN_COMPILED)
target_link_libraries(mrjoin::compiled INTERFACE mrjoin_engine mrjoin::mrjoin)
]])

# Defines mrjoin::parquet likewise, with the codecs that the user's own build finds.
set(parquet_target ${PROJECT_BINARY_DIR}/mrjoin-parquet.cmake)
file(CONFIGURE OUTPUT ${parquet_target} @ONLY CONTENT [[
function(mrjoin_link_if_found target name header)
  find_path(MRJOIN_${name}_HEADERS ${header})
  set(libraries "")
  foreach(library IN LISTS ARGN)
    find_library(MRJOIN_LIBRARY_${library} ${library})
    list(APPEND libraries "${MRJOIN_LIBRARY_${library}}")
  endforeach()
  if(MRJOIN_${name}_HEADERS AND NOT libraries MATCHES "-NOTFOUND")
    target_compile_definitions(${target} INTERFACE MRJOIN_WITH_${name})
    target_include_directories(${target} SYSTEM INTERFACE "${MRJOIN_${name}_HEADERS}")
    target_link_libraries(${target} INTERFACE ${libraries})
  elseif(PROJECT_NAME STREQUAL "mrjoin" AND PROJECT_IS_TOP_LEVEL)
    message(STATUS "mrjoin: no ${header}, so the command is built without that library")
  endif()
endfunction()

if(TARGET mrjoin::parquet OR NOT CMAKE_CXX_COMPILER_LOADED)
  return()
endif()

add_library(mrjoin::parquet INTERFACE IMPORTED GLOBAL)
target_link_libraries(mrjoin::parquet INTERFACE mrjoin::mrjoin)
mrjoin_link_if_found(mrjoin::parquet SNAPPY snappy-c.h snappy)
mrjoin_link_if_found(mrjoin::parquet ZSTD zstd.h zstd)
mrjoin_link_if_found(mrjoin::parquet ZLIB zlib.h z)
mrjoin_link_if_found(mrjoin::parquet LZ4 lz4.h lz4)
mrjoin_link_if_found(mrjoin::parquet BROTLI brotli/decode.h brotlienc brotlidec)
]])
include(${parquet_target})

if(NOT PROJECT_IS_TOP_LEVEL)
  include(${compiled_target})
  return()
endif()

option(MRJOIN_BUILD_TESTS "Build the tests, and get Catch2 if it is missing" OFF)
option(MRJOIN_BUILD_COMMAND "Build and install the mrjoin command" ON)
option(MRJOIN_HEADER_ONLY "Build the project's own programs without the compiled engine" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow)

# After the settings above, so that they reach the engine too.
include(${compiled_target})
if(MRJOIN_HEADER_ONLY)
  set(mrjoin_library mrjoin::mrjoin)
else()
  set(mrjoin_library mrjoin::compiled)
endif()

add_subdirectory(examples)
add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
if(MRJOIN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# Every installed file finds the others by a relative path, so the tree can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/mrjoin)
write_basic_package_version_file(mrjoin-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
file(CONFIGURE OUTPUT mrjoin-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/mrjoin-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/mrjoin-compiled.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/mrjoin-parquet.cmake")
]])
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT mrjoin.pc @ONLY CONTENT [[
Name: mrjoin
Description: @PROJECT_DESCRIPTION@ (needs C++20)
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@headers@ -pthread
Libs: -pthread
]])
file(CONFIGURE OUTPUT mrjoin-compiled.pc @ONLY CONTENT [[
implementation=${pcfiledir}/@headers@/mrjoin/implementation.hpp

Name: mrjoin-compiled
Description: mrjoin with its engine compiled once: compile the variable `implementation` as C++
Version: @PROJECT_VERSION@
Requires: mrjoin = @PROJECT_VERSION@
Cflags: -DMRJOIN_COMPILED
]])
install(DIRECTORY include/mrjoin TYPE INCLUDE)
install(TARGETS mrjoin EXPORT mrjoin-targets)
install(EXPORT mrjoin-targets NAMESPACE mrjoin:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/mrjoin-config.cmake ${compiled_target} ${parquet_target}
              ${PROJECT_BINARY_DIR}/mrjoin-config-version.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/mrjoin.pc ${PROJECT_BINARY_DIR}/mrjoin-compiled.pc
        DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(FILES LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ)
include(CPack)
