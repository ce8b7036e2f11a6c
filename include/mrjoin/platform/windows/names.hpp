// What Windows says of names: patterns, random ones, and the folder for temporary files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/platform/windows/descriptor.hpp"

namespace mrjoin::detail::platform {

// Compares as the file system does, whatever the case. The result has the sign of `a - b`.
inline int compare_names(std::wstring_view a, std::wstring_view b) {
  return win32::compare_ordinal(a.data(), static_cast<int>(a.size()), b.data(),
                                static_cast<int>(b.size()), 1) -
         2;
}

inline bool is_same_name(const std::string& a, const std::string& b) {
  return compare_names(system_path(a), system_path(b)) == 0;
}

// Removes a character, `?` or a set such as `[!a-z]` from the front of a pattern. Returns true if
// `letter` matches that.
inline bool take_match(std::wstring_view& pattern, std::wstring_view letter) {
  const bool is_negated = pattern.starts_with(L"[!") || pattern.starts_with(L"[^");
  const std::size_t first = is_negated ? 2 : 1;
  const std::size_t end = pattern[0] == L'[' ? pattern.find(L']', first + 1) : pattern.npos;
  const std::wstring_view item = pattern.substr(0, end == pattern.npos ? 1 : end + 1);
  pattern.remove_prefix(item.size());
  if (item.size() == 1) return item == L"?" || compare_names(item, letter) == 0;
  bool is_in_set = false;
  for (std::size_t low = first; low < end;) {
    const std::size_t high = low + 2 < end && item[low + 1] == L'-' ? low + 2 : low;
    is_in_set |= compare_names(item.substr(low, 1), letter) <= 0 &&
                 compare_names(letter, item.substr(high, 1)) <= 0;
    low = high + 1;
  }
  return is_in_set != is_negated;
}

// Matches one name as a POSIX shell does, but in any letter case. Windows itself knows no sets.
inline bool matches_pattern(const std::string& pattern, const std::string& name) {
  if (name.starts_with('.') && !pattern.starts_with('.')) return false;
  const std::wstring items = to_wide(pattern);
  const std::wstring letters = to_wide(name);
  std::wstring_view rest = items;
  std::wstring_view after_star;
  std::size_t star_end = letters.npos;  // of the letters that the last star stands for
  for (std::size_t at = 0; at < letters.size();) {
    if (rest.starts_with(L'*')) {
      after_star = rest = rest.substr(1);
      star_end = at;
    } else if (!rest.empty() && take_match(rest, {&letters[at], 1})) {
      ++at;
    } else if (star_end != letters.npos) {
      rest = after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  return rest.find_first_not_of(L'*') == rest.npos;
}

inline std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  if (win32::fill_randomly(&bits, sizeof bits) != 0) return bits;
  throw std::system_error(last_error(), "cannot read random bytes");
}

// Only opening a named pipe would tell, and that uses up a connection.
inline std::error_code check_writable(const std::string& /*pipe*/) { return {}; }

inline std::string default_temp_folder() {
  return path_from_system(
      filled_text([](wchar_t* to, win32::Dword room) { return win32::temp_path(room, to); }));
}

}  // namespace mrjoin::detail::platform
