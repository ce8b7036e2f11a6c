// Converts between mrjoin's UTF-8 and the UTF-16 of Windows, for names and for paths.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/platform/system.hpp"
#include "mrjoin/platform/windows/api.hpp"

namespace mrjoin::detail::platform {

// Returns an empty string if the text is not valid in that code page.
inline std::wstring to_wide(std::string_view text, win32::Dword page = win32::utf8_page) {
  constexpr win32::Dword refuse_invalid = 8;
  const auto size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  wide.resize(static_cast<std::size_t>(
      win32::to_wide(page, refuse_invalid, text.data(), size, wide.data(), size)));
  return wide;
}

// What half of a surrogate pair gives: U+FFFD in its place, or an empty string for the whole text.
enum class InvalidText : std::uint8_t { replace = 0, refuse = 0x80 };

inline std::string to_utf8(std::wstring_view wide, InvalidText invalid = InvalidText::replace) {
  const auto size = static_cast<int>(wide.size());
  std::string text(3 * wide.size(), '\0');
  text.resize(static_cast<std::size_t>(
      win32::from_wide(win32::utf8_page, static_cast<win32::Dword>(invalid), wide.data(), size,
                       text.data(), 3 * size, nullptr, nullptr)));
  return text;
}

// Calls `fill(to, room)`, which returns the text's length, or the room that it needs if that is
// more.
std::wstring filled_text(auto fill) {
  std::wstring text(255, L'\0');
  for (std::size_t room = 0; text.size() > room;) {
    room = text.size();
    text.resize(fill(text.data(), static_cast<win32::Dword>(room)));
  }
  return text;
}

// Returns the absolute path, in the form that may be longer than 260 characters. A device or a
// named pipe has a form of its own, which starts with `\\.\`. It is empty if the path is invalid.
inline std::wstring system_path(std::string_view path) {
  const std::wstring wide = to_wide(path);
  std::wstring full = filled_text([&](wchar_t* to, win32::Dword room) {
    return win32::full_path(wide.c_str(), room, to, nullptr);
  });
  if (full.empty() || full.starts_with(LR"(\\.\)") || full.starts_with(LR"(\\?\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

inline std::string path_from_system(std::wstring_view wide) {
  std::string path = to_utf8(wide);
  use_forward_slashes(path);
  return path;
}

}  // namespace mrjoin::detail::platform
