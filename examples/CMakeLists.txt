# The small libraries that are installed, each with a MRJOIN_WITH_ macro.
add_library(mrjoin_libraries INTERFACE)
target_link_libraries(mrjoin_libraries INTERFACE mrjoin::parquet)
mrjoin_link_if_found(mrjoin_libraries ISAL isa-l/igzip_lib.h isal)
mrjoin_link_if_found(mrjoin_libraries ARCHIVE archive.h archive)
mrjoin_link_if_found(mrjoin_libraries UTF8PROC utf8proc.h utf8proc)

add_library(mrjoin_json INTERFACE)
find_package(simdjson QUIET)
if(simdjson_FOUND AND NOT CMAKE_CROSSCOMPILING)
  target_compile_definitions(mrjoin_json INTERFACE MRJOIN_WITH_JSON)
  target_link_libraries(mrjoin_json INTERFACE simdjson::simdjson)
endif()

if(MRJOIN_BUILD_COMMAND)
  add_executable(mrjoin_cli cli/main.cpp cli/options.cpp cli/pages.cpp cli/request.cpp)
  # As one file, so that the headers are compiled once.
  set_target_properties(mrjoin_cli PROPERTIES UNITY_BUILD ON)
  target_link_libraries(mrjoin_cli PRIVATE ${mrjoin_library} mrjoin_libraries)
  set_target_properties(mrjoin_cli PROPERTIES OUTPUT_NAME mrjoin
                                              RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                              INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS mrjoin_cli)
  foreach(page IN ITEMS "man;${CMAKE_INSTALL_MANDIR}/man1;mrjoin.1"
                        "bash;${CMAKE_INSTALL_DATADIR}/bash-completion/completions;mrjoin"
                        "zsh;${CMAKE_INSTALL_DATADIR}/zsh/site-functions;_mrjoin")
    list(POP_FRONT page kind folder name)
    if(NOT CMAKE_CROSSCOMPILING)
      add_custom_command(TARGET mrjoin_cli POST_BUILD COMMAND mrjoin_cli --generate ${kind} > page.${kind})
      install(FILES ${CMAKE_CURRENT_BINARY_DIR}/page.${kind} DESTINATION ${folder} RENAME ${name})
    endif()
  endforeach()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${mrjoin_library})
  if(NOT MRJOIN_BUILD_TESTS)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()
