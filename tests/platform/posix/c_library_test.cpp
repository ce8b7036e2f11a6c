// mrjoin reads formatted times and IP addresses itself, since Windows cannot. The C library is the
// peer.

#include <arpa/inet.h>

#include <array>
#include <catch2/catch.hpp>
#include <ctime>
#include <mrjoin/table/keys/ip_address.hpp>
#include <mrjoin/table/keys/time_format.hpp>
#include <string>

#include "support/random.hpp"

namespace c_library_test {

TEST_CASE("a formatted time is read as strptime reads it", "[times]") {
  const char* const format = GENERATE(
      "%d/%m/%Y", "%Y%m%d%H%M%S", "%e %b %y %I:%M %p", "%A, %B %d, %Y %T %z", "%F %R", "%D %r",
      "%c", "%Y-%j", "%Y %U %w", "%Y %W %a", "%-d.%-m.%C%y %k%%", "%x%n%X", "%C %m %d");
  const mrjoin::detail::TimeFormat ours(format);
  test::Random random(7);
  for (int round = 0; round < 500; ++round) {
    const auto instant = static_cast<std::time_t>(random.below(3'000'000'000));
    std::tm parts{};
    ::gmtime_r(&instant, &parts);
    parts.tm_gmtoff = 1800 * (static_cast<long>(random.below(40)) - 20);
    std::array<char, 80> text{};
    REQUIRE(std::strftime(text.data(), text.size(), format, &parts) > 0);
    CAPTURE(format, text.data());
    parts = {};
    REQUIRE(::strptime(text.data(), format, &parts) != nullptr);
    const long offset = parts.tm_gmtoff;
    const auto time = ours.parse(text.data());
    REQUIRE(time);
    REQUIRE(time->days * 86'400 + time->nanoseconds / 1'000'000'000 == ::timegm(&parts) - offset);
    REQUIRE(!ours.parse(text.data() + std::string("x")));
  }
  CHECK_THROWS_WITH(mrjoin::detail::TimeFormat("%G-%V"), Catch::Contains("%G"));
}

TEST_CASE("an IP address is read as inet_pton reads it, and written as inet_ntop does", "[keys]") {
  test::Random random(3);
  int valid = 0;
  for (int round = 0; round < 100'000; ++round) {
    std::string text = random.one_in(9) ? "::" : "";
    const bool is_dotted = random.one_in(5);
    for (std::size_t parts = random.below(9); parts > 0; --parts) {
      text += random.pick({"0", "0", "0", "1", "255", "00", "256", "ffff", "A0b", "12345", "+1"});
      text += is_dotted ? "." : random.one_in(9) ? "::" : ":";
    }
    text += random.pick({"0", "7", "", "10.0.0.1", "1.2.3", "ffff"});
    CAPTURE(text);
    const int family = text.find(':') == text.npos ? AF_INET : AF_INET6;
    std::array<char, 16> bytes{};
    const auto address = mrjoin::detail::parse_ip_address(text);
    REQUIRE(address.has_value() == (::inet_pton(family, text.c_str(), bytes.data()) == 1));
    // The C library writes those that start with 96 zeros in a form that is deprecated.
    if (!address || (family == AF_INET6 && address->number >> 32U == 0)) continue;
    std::array<char, INET6_ADDRSTRLEN> written{};
    REQUIRE(ip_address_text(*address) ==
            ::inet_ntop(family, bytes.data(), written.data(), written.size()));
    ++valid;
  }
  CHECK(valid > 3000);
}

}  // namespace c_library_test
