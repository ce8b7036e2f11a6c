# Passes if the first error that the compiler prints has the expected words, or if there is neither.
separate_arguments(flags NATIVE_COMMAND "${FLAGS}")
if(NOT HEADER_ONLY)
  list(APPEND flags -DMRJOIN_COMPILED)
endif()
execute_process(
  COMMAND ${COMPILER} ${flags} -std=c++20 -fsyntax-only -Wfatal-errors -DMISTAKE_${MISTAKE}
          -I${CMAKE_CURRENT_LIST_DIR}/../../include ${CMAKE_CURRENT_LIST_DIR}/mistakes.cpp
  ERROR_VARIABLE output)
string(REGEX MATCH "error: [^\n]*" error "${output}")
if(NOT error MATCHES "${EXPECTED}")
  message(FATAL_ERROR "expected \"${EXPECTED}\", but the compiler said:\n${output}")
endif()
