// What is particular to Windows. All of mrjoin follows <windows.h> and its macros here.

#include <windows.h>

// This must follow <windows.h>.
#include <sddl.h>

#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <future>
#include <mrjoin/cluster/main.hpp>
#include <mrjoin/formats/arrow.hpp>
#include <mrjoin/formats/parquet.hpp>
#include <mrjoin/lookup_file.hpp>
#include <mrjoin/platform/limits.hpp>
#include <mrjoin/table_join.hpp>
#include <mrjoin/test_bench.hpp>
#include <string>
#include <vector>

#include "support/pipelines.hpp"

namespace windows_test {

using Catch::Contains;
using mrjoin::Output;
using test::Strings;
namespace win32 = mrjoin::detail::platform::win32;

static_assert(sizeof(win32::Overlapped) == sizeof(OVERLAPPED));
static_assert(offsetof(win32::Overlapped, offset) == offsetof(OVERLAPPED, Offset));
static_assert(sizeof(win32::SecurityAttributes) == sizeof(SECURITY_ATTRIBUTES));
static_assert(sizeof(win32::FileInformation) == sizeof(BY_HANDLE_FILE_INFORMATION));
static_assert(sizeof(win32::FindData) == sizeof(WIN32_FIND_DATAW));
static_assert(sizeof(win32::MemoryStatus) == sizeof(MEMORYSTATUSEX));
static_assert(sizeof(win32::JobLimits) == sizeof(JOBOBJECT_EXTENDED_LIMIT_INFORMATION));

const test::Entries two{{"1", "a"}, {"2", "b"}};

std::string with_backslashes(std::string path) {
  std::replace(path.begin(), path.end(), '/', '\\');
  return path;
}

TEST_CASE("a path may have backslashes, any letter case, a prefix, or a drive alone") {
  const test::Folder folder;
  folder.write("in/day=1/a.csv", "k\n1\n");
  const std::string home = with_backslashes(folder.path());
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(test::native(folder.path()));
  for (const std::string& path :
       {home + R"(\IN\)", home + R"(\in\*\*.CSV)", R"(\\?\)" + home + R"(\in)",
        home.substr(0, 2) + "in", std::string(R"(.\i?)")}) {
    CAPTURE(path);
    CHECK(test::read_rows(path).texts() == Strings{"1|1"});
  }
  test::write_entries(two, Output::file(home.substr(0, 2) + "out"), {.durable = true});
  std::filesystem::current_path(before);
  CHECK(folder.names() == Strings{"in", "out"});
}

TEST_CASE("a path may be longer than 260 characters") {
  const test::Folder folder;
  const std::string deep = folder / std::string(200, 'a');
  const std::string deeper = deep + '/' + std::string(200, 'b');
  std::filesystem::create_directory(test::native(deep));
  test::write_entries(two, Output::directory(deeper));
  CHECK(test::read_rows(deeper, {.header = false}).texts() == Strings{"1|a", "2|b"});
}

TEST_CASE("names that differ only in case are one file") {
  const test::Folder folder;
  const std::string input = folder.write("a.csv", "k\n1\n");
  mrjoin::TableJoin join = test::join_on_k(input, input);
  CHECK_THROWS_WITH(join.run(Output::file(folder / "A.CSV")), Contains("it is the input"));
  CHECK_THROWS_AS(join.report_file(folder / "NEW").run(Output::file(folder / "new")),
                  mrjoin::UsageError);
  CHECK_THROWS_WITH(test::write_entries(two, Output::file(folder / "12:30")),
                    Contains("allows no"));
  CHECK_THROWS_WITH(test::write_entries(two, Output::directory(folder / "a?")),
                    Contains("allows no"));
  CHECK(folder.names() == Strings{"a.csv"});
}

TEST_CASE("partition values that Windows forbids are escaped, and those it confuses refused") {
  const test::Folder folder;
  const auto partition = [&](const std::string& rows, const std::string& name) {
    test::join_on_k(folder.write("in", "k,a,b\n" + rows), folder.write("keys", "k\n1\n2\n"))
        .run(Output::directory(folder / name).partition_by({"a", "b"}));
  };
  partition("1,<x|y>,Inc.\n2,NUL,end \n", "out");
  CHECK(test::read_rows(folder / "out").texts() == Strings{"1|<x|y>|Inc.", "2|NUL|end "});
  CHECK_THROWS_WITH(partition("1,x,p\n2,X,q\n", "no"), Contains("another letter case"));
  CHECK_THROWS_WITH(partition("1,x,p\n2,x,P\n", "no"), Contains("another letter case"));
  CHECK(folder.names() == Strings{"in", "keys", "out"});
}

TEST_CASE("a file that is open or mapped is not replaced, and the error says why") {
  const test::Folder folder;
  const std::vector<int> numbers{1, 2};
  const auto input = mrjoin::keyed(numbers, [](int number) { return number; });
  write_lookup_file(input, folder / "table");
  {
    const mrjoin::LookupFile<int, int> mapped(folder / "table");
    CHECK_THROWS_WITH(write_lookup_file(input, folder / "table"), Contains("has it mapped"));
  }
  write_lookup_file(input, folder / "table");

  std::ifstream late;
  const std::string out = folder.write("out", "earlier");
  const auto open_it = [&](const mrjoin::Progress& /*progress*/) { late.open(test::native(out)); };
  CHECK_THROWS_WITH(test::join_on_k(folder.write("in", "k\n1\n"), folder / "in")
                        .run(Output::file(out), {.progress = open_it}),
                    Contains("has it open"));
  CHECK(folder.read("out") == "earlier");
  CHECK(folder.names() == Strings{"in", "out", "table"});
}

TEST_CASE("the files that Explorer keeps in a folder are no parts") {
  const test::Folder folder;
  folder.write("a.csv", "k\n1\n");
  REQUIRE(::SetFileAttributesA(folder.write("desktop.ini", "[x]\n").c_str(),
                               FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM) != 0);
  CHECK(test::read_rows(folder.path()).texts() == Strings{"1"});
}

std::string access_list_of(const std::string& path) {
  std::vector<char> security(4096);
  DWORD size = 0;
  char* text = nullptr;
  REQUIRE(::GetFileSecurityA(path.c_str(), DACL_SECURITY_INFORMATION, security.data(), 4096,
                             &size) != 0);
  REQUIRE(::ConvertSecurityDescriptorToStringSecurityDescriptorA(
              security.data(), SDDL_REVISION_1, DACL_SECURITY_INFORMATION, &text, nullptr) != 0);
  const std::unique_ptr<char, decltype(&::LocalFree)> owner(text, ::LocalFree);
  return text;
}

TEST_CASE("a replaced file keeps its access list") {
  const test::Folder folder;
  const std::string out = folder.write("out", "earlier");
  const std::string usual = access_list_of(out);
  const std::string fewer = usual.substr(0, usual.rfind('('));
  void* security = nullptr;
  REQUIRE(::ConvertStringSecurityDescriptorToSecurityDescriptorA(fewer.c_str(), SDDL_REVISION_1,
                                                                 &security, nullptr) != 0);
  REQUIRE(::SetFileSecurityA(out.c_str(), DACL_SECURITY_INFORMATION, security) != 0);
  ::LocalFree(security);
  const std::string own = access_list_of(out);
  REQUIRE(own != usual);
  test::write_entries(two, Output::file(out));
  CHECK(access_list_of(out) == own);
}

// A new thread's arithmetic may round a long double to 53 bits.
TEST_CASE("an as-of tolerance is exact for integers on any thread") {
  constexpr std::int64_t within = std::int64_t{1} << 62;
  const std::vector<std::int64_t> times{0};
  const mrjoin::LookupTable table(mrjoin::keyed(times, [](std::int64_t time) { return time; }));
  const auto finds = [&](std::int64_t time) {
    return !table.find_as_of(time, {.within = within}).empty();
  };
  CHECK(std::async(std::launch::async, finds, within).get());
  CHECK(!std::async(std::launch::async, finds, within + 1).get());
}

// Wine keeps no limits for a job, so mrjoin's call is linked to this in place of the system's.
JOBOBJECT_EXTENDED_LIMIT_INFORMATION job_limits{};

int query_job(void* job, int kind, void* to, std::uint32_t room,
              std::uint32_t* /*size*/) __asm__("QueryInformationJobObject");
int query_job(void* job, int kind, void* to, std::uint32_t room, std::uint32_t* /*size*/) {
  if (job != nullptr || kind != JobObjectExtendedLimitInformation || room != sizeof job_limits) {
    return 0;
  }
  *static_cast<JOBOBJECT_EXTENDED_LIMIT_INFORMATION*>(to) = job_limits;
  return 1;
}

TEST_CASE("the lower of a job object's limits bounds the memory") {
  using mrjoin::detail::platform::available_memory;
  job_limits.ProcessMemoryLimit = 80 << 20;
  job_limits.JobMemoryLimit = 60 << 20;
  CHECK(available_memory() > 80 << 20);
  job_limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY;
  CHECK(available_memory() == 80 << 20);
  job_limits.BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_JOB_MEMORY;
  CHECK(available_memory() == 60 << 20);
  job_limits = {};
}

}  // namespace windows_test
