#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/platform/streams.hpp"
#include "mrjoin/platform/windows/text.hpp"

namespace mrjoin::detail::platform {

inline constexpr win32::Dword utf16_little = 1200;
inline constexpr win32::Dword utf16_big = 1201;
inline constexpr win32::Dword utf16_marked = 1;  // the byte order mark has yet to be read

// Returns the code page for one of iconv's names, or 0.
inline win32::Dword code_page_named(std::string_view encoding) {
  std::string name;
  for (const char letter : encoding) {
    if (letter == '-' || letter == '_') continue;
    name += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  using Page = std::pair<std::string_view, win32::Dword>;
  static constexpr auto named = std::to_array<Page>({{"utf8", win32::utf8_page},
                                                     {"utf16", utf16_marked},
                                                     {"utf16le", utf16_little},
                                                     {"utf16be", utf16_big},
                                                     {"latin1", 28591},
                                                     {"latin2", 28592},
                                                     {"latin9", 28605},
                                                     {"ascii", 20127},
                                                     {"usascii", 20127},
                                                     {"macintosh", 10000},
                                                     {"koi8r", 20866},
                                                     {"koi8u", 21866},
                                                     {"shiftjis", 932},
                                                     {"sjis", 932},
                                                     {"eucjp", 20932},
                                                     {"euckr", 949},
                                                     {"gbk", 936},
                                                     {"gb2312", 936},
                                                     {"gb18030", 54936},
                                                     {"big5", 950}});
  for (const auto& [known, page] : named) {
    if (name == known) return page;
  }
  for (const auto& [prefix, base] :
       {Page{"cp", 0}, Page{"windows", 0}, Page{"ibm", 0}, Page{"iso8859", 28590}}) {
    if (!name.starts_with(prefix)) continue;
    const char* const end = name.data() + name.size();
    win32::Dword number = 0;
    const bool is_number = std::from_chars(name.data() + prefix.size(), end, number).ptr == end;
    // The pages from 50,000 on keep a state between characters, which a chunk's end would lose.
    if (is_number && base + number < 50'000 && win32::is_valid_code_page(base + number) != 0) {
      return base + number;
    }
  }
  return 0;
}

// It has the members of the POSIX `Converter`, which explains them.
class Converter {
 public:
  static constexpr std::string_view known_names =
      "give a name such as UTF-16, ISO-8859-1 or Shift_JIS, or a code page such as CP1252";

  explicit Converter(const std::string& encoding) : page_(code_page_named(encoding)) {}

  bool is_known() const { return page_ != 0; }

  Converted convert(std::string_view& from, std::span<char>& to) {
    if (page_ == utf16_marked && from.size() >= 2) {
      page_ = from.starts_with("\xfe\xff") ? utf16_big : utf16_little;
      if (page_ == utf16_big || from.starts_with("\xff\xfe")) from.remove_prefix(2);
    }
    while (!from.empty()) {
      if (to.size() < most_growth * longest_character) return Converted::no_room;
      // Windows converts all or nothing. So this drops a few bytes, in case a character is cut
      // there, and then halves the rest to close in on an invalid one.
      std::size_t size = std::min(from.size(), to.size() / most_growth);
      std::string text;
      for (std::size_t tries = 1; (text = converted(from.substr(0, size))).empty(); ++tries) {
        size = tries < longest_character
                   ? size - 1
                   : std::max(size / 2, std::min(size - 1, longest_character));
        if (size > 0) continue;
        return from.size() < longest_character ? Converted::cut_character : Converted::invalid;
      }
      to = to.subspan(text.copy(to.data(), to.size()));
      from.remove_prefix(size);
    }
    return Converted::done;
  }

 private:
  static constexpr std::size_t longest_character = 4;
  static constexpr std::size_t most_growth = 3;

  // Returns an empty string unless the bytes are whole, valid characters.
  std::string converted(std::string_view bytes) const {
    if (page_ != utf16_little && page_ != utf16_big && page_ != utf16_marked) {
      return to_utf8(to_wide(bytes, page_));
    }
    if (bytes.size() % 2 != 0) return {};
    const std::size_t high = page_ == utf16_big ? 0 : 1;
    std::wstring wide(bytes.size() / 2, L'\0');
    for (std::size_t i = 0; i < wide.size(); ++i) {
      wide[i] = static_cast<wchar_t>(static_cast<unsigned char>(bytes[2 * i + high]) << 8U |
                                     static_cast<unsigned char>(bytes[2 * i + 1 - high]));
    }
    return to_utf8(wide, InvalidText::refuse);
  }

  win32::Dword page_;
};

// Windows has no locale to switch to.
class [[maybe_unused]] Utf8Locale {};

}  // namespace mrjoin::detail::platform
