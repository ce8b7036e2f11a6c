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

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(MRJOIN_BUILD_TESTS "Build the tests, and get Catch2 if it is missing" OFF)
option(MRJOIN_BUILD_COMMAND "Build and install the mrjoin command" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow)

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
]])
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT mrjoin.pc @ONLY CONTENT [[
Name: mrjoin
Description: @PROJECT_DESCRIPTION@ (needs C++20)
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@headers@ -pthread
Libs: -pthread
]])
install(DIRECTORY include/mrjoin TYPE INCLUDE)
install(TARGETS mrjoin EXPORT mrjoin-targets)
install(EXPORT mrjoin-targets NAMESPACE mrjoin:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/mrjoin-config.cmake
              ${PROJECT_BINARY_DIR}/mrjoin-config-version.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/mrjoin.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(FILES LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ)
include(CPack)
