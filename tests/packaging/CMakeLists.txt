# A user's project. FROM says how it gets mrjoin, and WHERE from where.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

add_subdirectory(library)

if(FROM STREQUAL "git")
  include(FetchContent)
  FetchContent_Declare(mrjoin GIT_REPOSITORY ${WHERE} GIT_TAG HEAD)
  FetchContent_MakeAvailable(mrjoin)
elseif(FROM STREQUAL "subdirectory")
  add_subdirectory(${WHERE} mrjoin)
else()
  find_package(mrjoin 1.0 REQUIRED PATHS ${WHERE} NO_DEFAULT_PATH)
  find_package(mrjoin REQUIRED) # A second time, as another package's config would.
endif()
if(TARGET mrjoin_cli)
  message(FATAL_ERROR "mrjoin adds its own programs to a user's build")
endif()

get_target_property(codecs mrjoin::parquet INTERFACE_COMPILE_DEFINITIONS)
if(NOT MRJOIN_WITH_SNAPPY IN_LIST codecs)
  message(FATAL_ERROR "mrjoin::parquet has not found Snappy")
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE mrjoin::mrjoin mrjoin::parquet)

add_executable(compiled_consumer EXCLUDE_FROM_ALL consumer.cpp)
target_link_libraries(compiled_consumer PRIVATE user_library)
