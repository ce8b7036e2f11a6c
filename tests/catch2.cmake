# Sets CATCH2_HEADERS to a directory with Catch2 2: the system's, Debian's package unpacked into the
# build directory (which needs no root), or the header from GitHub.
set(catch2_dir ${PROJECT_BINARY_DIR}/catch2)

macro(find_catch2)
  find_path(CATCH2_HEADERS catch2/catch.hpp PATHS ${catch2_dir}/usr/include NO_CMAKE_FIND_ROOT_PATH)
endmacro()

find_catch2()
find_program(APT_GET apt-get)
if(NOT CATCH2_HEADERS AND APT_GET)
  message(STATUS "mrjoin: getting Catch2 from the system's package archive")
  file(MAKE_DIRECTORY ${catch2_dir}/lists/partial ${catch2_dir}/cache)
  set(apt ${APT_GET} -qq -o Dir::State::Lists=${catch2_dir}/lists -o Dir::Cache=${catch2_dir}/cache)
  execute_process(COMMAND ${apt} update OUTPUT_QUIET ERROR_QUIET)
  execute_process(COMMAND ${apt} download catch2 WORKING_DIRECTORY ${catch2_dir} ERROR_QUIET)
  file(GLOB package ${catch2_dir}/catch2_2*.deb)
  if(package)
    execute_process(COMMAND dpkg-deb -x ${package} ${catch2_dir})
  endif()
  file(REMOVE_RECURSE ${catch2_dir}/lists ${catch2_dir}/cache)
  find_catch2()
endif()

if(NOT CATCH2_HEADERS)
  message(STATUS "mrjoin: getting Catch2 from GitHub")
  file(DOWNLOAD https://github.com/catchorg/Catch2/releases/download/v2.13.10/catch.hpp
       ${catch2_dir}/catch.hpp STATUS status TLS_VERIFY ON)
  if(NOT status MATCHES "^0;")
    message(FATAL_ERROR "mrjoin: cannot get Catch2 (${status}). Install version 2, or set "
                        "CATCH2_HEADERS to a directory that has catch2/catch.hpp.")
  endif()
  file(COPY ${catch2_dir}/catch.hpp DESTINATION ${catch2_dir}/usr/include/catch2)
  find_catch2()
endif()

# A directory of its own keeps the host's other headers away from a cross compiler.
file(COPY ${CATCH2_HEADERS}/catch2/catch.hpp DESTINATION ${catch2_dir}/only/catch2)
set(CATCH2_HEADERS ${catch2_dir}/only)
