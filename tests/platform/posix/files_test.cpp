// Links, permissions and descriptors.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <catch2/catch.hpp>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <mrjoin/platform/posix/local_files.hpp>
#include <mrjoin/table_join.hpp>
#include <string>

#include "support/pipelines.hpp"

namespace files_test {

namespace fs = std::filesystem;
using Catch::Contains;
using mrjoin::Output;
using test::Strings;

const test::Entries two{{"1", "a"}, {"2", "b"}};

TEST_CASE("a file is replaced through its link, and keeps its mode", "[output]") {
  const test::Folder folder;
  fs::permissions(folder.write("real", "old"), fs::perms(0640));
  fs::create_symlink("real", folder / "link");
  test::write_entries(two, Output::file(folder / "link"));
  CHECK(folder.read("real") == "1\ta\n2\tb\n");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::status(folder / "real").permissions() == fs::perms(0640));
  CHECK(folder.names() == Strings{"link", "real"});
}

// Lets user 4242 read, as `setfacl -m u:4242:r` does for a file of mode 600.
bool grant_access(const std::string& path, const char* attribute) {
  constexpr std::uint32_t no_id = UINT32_MAX;
  const std::array<std::uint32_t, 11> list{2,     0x60001, no_id, 0x40002, 4242, 0x4,
                                           no_id, 0x40010, no_id, 0x20,    no_id};
  return ::setxattr(path.c_str(), attribute, list.data(), sizeof list, 0) == 0;
}

TEST_CASE("a replaced file keeps its access list, and gets none from its folder", "[output]") {
  const test::Folder folder;
  constexpr const char* own_list = "system.posix_acl_access";
  fs::permissions(folder.write("plain", "old"), fs::perms(0640));
  if (!grant_access(folder.write("listed", "old"), own_list)) {
    WARN("this file system has no access lists");
    return;
  }
  test::write_entries(two, Output::file(folder / "listed"));
  CHECK(::getxattr((folder / "listed").c_str(), own_list, nullptr, 0) == 44);
  REQUIRE(grant_access(folder.path(), "system.posix_acl_default"));
  test::write_entries(two, Output::file(folder / "plain"));
  CHECK(::getxattr((folder / "plain").c_str(), own_list, nullptr, 0) == -1);
  CHECK(fs::status(folder / "plain").permissions() == fs::perms(0640));
}

TEST_CASE("a private file's replacement is private from the start", "[output]") {
  const test::Folder folder;
  fs::permissions(folder.write("out", "old"), fs::perms(0600));
  mrjoin::detail::platform::LocalFiles with_names(false);
  std::error_code error;
  const auto replacement = with_names.open(folder / "out", mrjoin::OpenMode::replacement, error);
  REQUIRE(folder.names().size() == 2);
  for (const std::string& name : folder.names()) {
    CHECK(fs::status(folder / name).permissions() == fs::perms(0600));
  }
}

TEST_CASE("a descriptor's name leads to the descriptor, which stays open", "[output]") {
  const test::Folder folder;
  const int file = ::open((folder / "out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  test::write_entries(two, Output::file("/dev/fd/" + std::to_string(file)));
  CHECK(::write(file, "end", 3) == 3);
  ::close(file);
  CHECK(folder.read("out") == "1\ta\n2\tb\nend");
}

TEST_CASE("without unnamed files, nothing is left behind either", "[output]") {
  const test::Folder folder;
  const std::string input = folder.write("in", test::numbered_rows(4000, 4000, 200));
  // It works as on systems other than Linux, and on some of its file systems.
  mrjoin::detail::platform::LocalFiles system(false);
  const mrjoin::Options options{
      .memory = test::least_memory, .temp_dir = folder.path(), .file_system = &system};
  CHECK_THROWS_AS(
      test::join_on_k(input, input).max_rows(3000).run(Output::file(folder / "out"), options),
      mrjoin::GuardError);
  CHECK(folder.names() == Strings{"in"});
  CHECK(test::join_on_k(input, input).run(Output::file(folder / "out"), options).spilled_bytes > 0);
  CHECK(test::lines_of(folder.read("out")).size() == 4001);
  CHECK(folder.names() == Strings{"in", "out"});
}

// Permissions do not bind root.
class OrdinaryUser {
 public:
  OrdinaryUser() { REQUIRE((before_ != 0 || ::seteuid(65534) == 0)); }
  OrdinaryUser(const OrdinaryUser&) = delete;
  OrdinaryUser& operator=(const OrdinaryUser&) = delete;
  ~OrdinaryUser() { CHECK(::seteuid(before_) == 0); }

 private:
  uid_t before_ = ::geteuid();
};

TEST_CASE("a folder that may not be entered is an error under every glob", "[folders]") {
  const OrdinaryUser user;
  const test::Folder folder;
  folder.write("s/a/p.csv", "k\n1\n");
  folder.write("s/b/p.csv", "k\n2\n");
  std::filesystem::permissions(folder / "s/b", std::filesystem::perms::none);
  for (const std::string path : {"s", "s/*", "s/*/p.csv", "s/*/*.csv", "s/**/p.csv", "s/[ab]/"}) {
    CAPTURE(path);
    CHECK_THROWS_WITH(test::read_rows(folder / path), Contains("s/b") && Contains("denied"));
  }
  std::filesystem::permissions(folder / "s/b", std::filesystem::perms::owner_all);
}

TEST_CASE("many small files need few descriptors", "[inputs]") {
  constexpr std::size_t files = 2'000;
  const test::Folder folder;
  for (std::size_t i = 0; i < files; ++i) std::ofstream(folder / std::to_string(i)) << "k,v\n1,a\n";
  rlimit before{};
  ::getrlimit(RLIMIT_NOFILE, &before);
  const rlimit few{64, before.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &few);
  CHECK(test::read_rows(folder.path(), {}, {.threads = 4}).rows.size() == files);
  ::setrlimit(RLIMIT_NOFILE, &before);
}

TEST_CASE("a link hides no input, no table's log and no loop", "[inputs]") {
  const test::Folder folder;
  const std::string input = folder.write("t/day=1/a.csv", "k\n1\n");
  fs::create_symlink(input, folder / "soft");
  CHECK_THROWS_WITH(test::join_on_k(input, input).run(Output::file(folder / "soft")),
                    Contains("it is the input"));
  fs::create_directory_symlink("..", folder / "t/day=1/loop");
  CHECK_THROWS_WITH(test::read_rows(folder / "t"),
                    Contains("loop: it is a link to a directory above it"));
  folder.write("t/_delta_log/0.json", "{}");
  fs::create_directory_symlink("t/day=1", folder / "link");
  CHECK_THROWS_WITH(test::read_rows(folder / "link"), Contains("Delta"));
}

TEST_CASE("a device is written to, not replaced", "[output]") {
  CHECK_THROWS_WITH(test::write_entries(two, Output::file("/dev/full")), Contains("No space left"));
}

}  // namespace files_test
