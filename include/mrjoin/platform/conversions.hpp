// Parses times and IP addresses with the C library.
#pragma once

#include <arpa/inet.h>

#include <array>
#include <cstddef>
#include <ctime>
#include <optional>
#include <string>

namespace mrjoin::detail::platform {

// Parses a time in a strptime `format` at the front of `text`, removes it from there, and sets the
// members of `time` that the format has. Returns false if the text does not start with such a time.
inline bool take_time(std::string& text, const std::string& format, std::tm& time) {
  const char* const end = ::strptime(text.c_str(), format.c_str(), &time);
  if (end != nullptr) text.erase(0, static_cast<std::size_t>(end - text.c_str()));
  return end != nullptr;
}

inline long seconds_ahead_of_utc(const std::tm& time) { return time.tm_gmtoff; }

struct IpAddress {
  __uint128_t number;
  bool is_version_6;
};

inline std::optional<IpAddress> parse_ip_address(const std::string& text) {
  const bool is_version_6 = text.find(':') != std::string::npos;
  std::array<unsigned char, 16> bytes{};
  if (text.find('\0') != std::string::npos ||
      ::inet_pton(is_version_6 ? AF_INET6 : AF_INET, text.c_str(), bytes.data()) != 1) {
    return std::nullopt;
  }
  __uint128_t number = 0;
  for (std::size_t i = 0; i < (is_version_6 ? 16U : 4U); ++i) number = number << 8U | bytes.at(i);
  return IpAddress{number, is_version_6};
}

inline std::string ip_address_text(IpAddress address) {
  std::array<unsigned char, 16> bytes{};
  for (std::size_t i = address.is_version_6 ? 16 : 4; i-- > 0; address.number >>= 8U) {
    bytes.at(i) = static_cast<unsigned char>(address.number);
  }
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(address.is_version_6 ? AF_INET6 : AF_INET, bytes.data(), text.data(),
                     text.size());
}

}  // namespace mrjoin::detail::platform
