# A user's library, which finds mrjoin by itself, uses the compiled engine, and is exported.
if(FROM MATCHES "^(package|archive)$")
  find_package(mrjoin 1.1 REQUIRED PATHS ${WHERE} NO_DEFAULT_PATH)
endif()

add_library(user_library INTERFACE)
target_link_libraries(user_library INTERFACE mrjoin::compiled)
install(TARGETS user_library EXPORT user-targets)
install(EXPORT user-targets DESTINATION share/cmake/user)
