include(catch2.cmake)

if(WIN32)
  set(system platform/windows)
else()
  set(system platform/posix)
endif()

add_library(catch2_main STATIC main.cpp ${system}/system.cpp)
target_include_directories(catch2_main PRIVATE .)
target_include_directories(catch2_main SYSTEM PUBLIC ${CATCH2_HEADERS})
target_compile_options(catch2_main PRIVATE -O0)

set(MRJOIN_TEST_FILES "." CACHE STRING "A pattern for the files of library_tests to build")

# A program's files are compiled as one, so that the headers are parsed and instantiated once.
function(add_test_program name)
  list(TRANSFORM ARGN APPEND "/*_test.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  if(name STREQUAL "library_tests")
    list(FILTER sources INCLUDE REGEX "${MRJOIN_TEST_FILES}")
  endif()
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name} PRIVATE . ../examples)
  target_compile_definitions(${name} PRIVATE MRJOIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                             MRJOIN_BINARY_DIR="${PROJECT_BINARY_DIR}")
  target_link_libraries(${name} PRIVATE catch2_main ${mrjoin_library})
  if(NOT CMAKE_CROSSCOMPILING)
    target_link_libraries(${name} PRIVATE mrjoin_libraries)
  endif()
  add_test(NAME ${name} COMMAND ${name} $<$<PLATFORM_ID:Windows>:~[posix]>)
endfunction()

set(parts platform core io compression table mapreduce join)
if(WIN32)
  add_test_program(library_tests ${parts})
  # GNU's assembler allows only 10 MB for the names of an object file's sections there.
  set_target_properties(library_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 4)
  add_test_program(windows_tests ${system})
  return()  # the others need a POSIX shell
endif()

add_test_program(library_tests ${parts} ${system})
# A sanitizer brings its own allocator.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  target_sources(library_tests PRIVATE support/eager_allocator.cpp)
  set_source_files_properties(support/eager_allocator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                                     COMPILE_OPTIONS -O2)
endif()
add_test_program(program_tests examples)
add_test_program(format_tests formats)
target_link_libraries(format_tests PRIVATE mrjoin_json)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_test_program(small_run_tests small_runs)
  target_link_libraries(small_run_tests PRIVATE ${CMAKE_DL_LIBS})
endif()

function(add_mistake mistake expected)
  cmake_parse_arguments(PARSE_ARGV 2 is BRIEF "" "")
  add_test(NAME mistake_${mistake}
           COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}"
                   -DMISTAKE=${mistake} "-DEXPECTED=${expected}"
                   -DHEADER_ONLY=${MRJOIN_HEADER_ONLY} -DBRIEF=${is_BRIEF}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/check.cmake)
endfunction()

add_mistake(NONE "^$")
add_mistake(KEY_TYPES "different key types: give both the same Key in Mapper")
add_mistake(NO_CODEC "has no Codec, as it or a member is no plain struct: give that `auto fields" BRIEF)
add_mistake(OMITTED_MEMBER "leaves out a member, which would be lost" BRIEF)
add_mistake(MAP_SIGNATURE "cannot take this input.*records: write a public `void map")
add_mistake(REDUCER_TYPES "other types than its mappers write: the first two arguments of Reducer")
add_mistake(NOT_COPYABLE "each task copies the mapper: hold what cannot be copied in a std::shared")
add_mistake(SETUP_SIGNATURE "setup cannot be called: write a public `void setup")
add_mistake(NARROWING "would narrow this number: declare the wider type" BRIEF)
add_mistake(NARROWING_IN_BRACES "would narrow this number: declare the wider type" BRIEF)
add_mistake(KEY_WITHOUT_CODEC "this key has no Codec, as it is no plain struct: give it `auto fields" BRIEF)
add_mistake(NO_RANGE "in_memory cannot read this: give it a range" BRIEF)
add_mistake(CONST_RANGE "keyed cannot read this: .* must not be const" BRIEF)
add_mistake(KEYED_ROWS "items are views into a file: write a mapper" BRIEF)
add_mistake(GENERATED_WITHOUT_CODEC "in no container, so they need a Codec" BRIEF)
add_mistake(COLLECTED_VIEWS "a view would dangle in what collect.. returns" BRIEF)
add_mistake(NOT_PLAIN "read_as needs a plain struct: an aggregate of up to 64 members" BRIEF)
add_mistake(UNREADABLE_MEMBER "give any other type a mrjoin::TextForm")
add_mistake(ENUM_WITH_GAP "EnumNames names the values 0, 1, 2 and so on" BRIEF)
add_mistake(ENUM_WITH_MORE "list a name for each" BRIEF)
add_mistake(SECOND_KEY "group_by takes one key" BRIEF)
add_mistake(INEXACT_DECIMAL "a double is not exact" BRIEF)
add_mistake(FILTER_OF_OTHER_ITEM "this function cannot take the step's item")
add_mistake(RUN_TO_PATH "a path is no output: write Output::file")
add_mistake(TEE_TO_PATH "a path is no output: write Output::file")
add_mistake(UNLIKE_STEPS "concat needs steps with the same Item" BRIEF)
add_mistake(CALLBACK_WITHOUT_CODEC "a callback and rows.. need items with a Codec")

add_test(NAME no_exceptions
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fno-exceptions -fsyntax-only
                 -I${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/examples/staff.cpp)
set_tests_properties(no_exceptions PROPERTIES
                     PASS_REGULAR_EXPRESSION "mrjoin reports errors as exceptions"
                     FAIL_REGULAR_EXPRESSION "throw|try")

# One program, with RTTI and without, for examples/rtti_test.cpp. The second has its own engine.
add_executable(with_rtti programs/own_codec.cpp)
target_link_libraries(with_rtti PRIVATE ${mrjoin_library})
add_executable(without_rtti programs/own_codec.cpp)
target_link_libraries(without_rtti PRIVATE mrjoin::mrjoin)
target_compile_options(without_rtti PRIVATE -fno-rtti)

# For formats/test_arrow_streams.py.
add_library(arrow_bridge MODULE EXCLUDE_FROM_ALL formats/arrow_bridge.cpp)
target_include_directories(arrow_bridge PRIVATE .)
target_link_libraries(arrow_bridge PRIVATE ${mrjoin_library} mrjoin::parquet)

# For cluster/run.
foreach(name IN ITEMS formats pipelines sequence_files)
  add_executable(cluster_${name} EXCLUDE_FROM_ALL cluster/${name}.cpp)
  target_include_directories(cluster_${name} PRIVATE ../examples)
  target_link_libraries(cluster_${name} PRIVATE ${mrjoin_library} mrjoin_libraries)
endforeach()
target_link_libraries(cluster_formats PRIVATE mrjoin_json)
