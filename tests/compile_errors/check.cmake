# Passes if the first error that the compiler prints has the expected words, or if there is neither.
# With BRIEF, all that it prints must be short, apart from the chain of includes.
separate_arguments(flags NATIVE_COMMAND "${FLAGS}")
if(NOT HEADER_ONLY)
  list(APPEND flags -DMRJOIN_COMPILED)
endif()
if(NOT BRIEF)
  list(APPEND flags -Wfatal-errors)
endif()
execute_process(
  COMMAND ${COMPILER} ${flags} -std=c++20 -fsyntax-only -DMISTAKE_${MISTAKE}
          -I${CMAKE_CURRENT_LIST_DIR}/../../include ${CMAKE_CURRENT_LIST_DIR}/mistakes.cpp
  ERROR_VARIABLE output)
string(REGEX MATCH "error: [^\n]*" error "${output}")
string(REGEX REPLACE "\n +from [^\n]*" "" output "${output}")
string(REGEX MATCHALL "\n" lines "${output}")
list(LENGTH lines lines)
if(NOT error MATCHES "${EXPECTED}" OR (BRIEF AND lines GREATER 20))
  message(FATAL_ERROR "expected \"${EXPECTED}\", but the compiler said:\n${output}")
endif()
