#include <catch2/catch.hpp>
#include <string>

#include "support/files.hpp"

namespace rtti_test {

TEST_CASE("builds with RTTI and without read each other's files", "[rtti]") {
  const test::Folder folder;
  const std::string writer = GENERATE("with_rtti", "without_rtti");
  const std::string reader = GENERATE("with_rtti", "without_rtti");
  const std::string programs = MRJOIN_BINARY_DIR "/tests/";
  CAPTURE(writer, reader);
  REQUIRE(folder.shell(programs + writer + " write prices").status == 0);
  CHECK_THAT(folder.read("prices"),
             Catch::Contains(writer == "with_rtti" ? "codec(5Money)" : "codec()"));
  CHECK(folder.shell(programs + reader + " read prices").out == "500\n198\n");
  CHECK_THAT(folder.shell(programs + reader + " misread prices").err,
             Catch::Contains("but the program reads (codec("));
}

}  // namespace rtti_test
