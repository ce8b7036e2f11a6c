// Builds messages, and words the sizes, counts and lists in them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/messages/escape.hpp"
#include "mrjoin/core/messages/option_names.hpp"

namespace mrjoin::detail {

// One argument of `message`: a view of text, an unsigned number, or the name of an option.
class MessagePart {
 public:
  // NOLINTBEGIN(*-explicit-*)
  MessagePart(std::string_view text) : text_(text.data()), number_(text.size()) {}
  MessagePart(const std::string& text) : text_(text.data()), number_(text.size()) {}
  MessagePart(const char* text) : text_(text), number_(std::strlen(text)) {}
  MessagePart(const OptionName& option) : MessagePart(SideOption{InputSide::any, option}) {}
  MessagePart(SideOption each)
      : text_(&each.option), number_(an_option + static_cast<std::uint64_t>(each.side)) {}
  MessagePart(std::uint64_t number) : text_(&no_text), number_(number) {}
  // NOLINTEND(*-explicit-*)

  // This is cold, so the compiler optimises the code around a message for size.
  [[gnu::cold]] static std::string joined(std::initializer_list<MessagePart> parts);

 private:
  // A number's `text_` is `&no_text`. An option's `number_` is `an_option` plus its side.
  static constexpr char no_text = 1;
  static constexpr std::uint64_t an_option = UINT64_MAX - 2;

  // The class is only two words, since every message builds several of them.
  const void* text_;
  std::uint64_t number_;  // or the size of the text
};

// Concatenates the parts. Only this wrapper is a template, so a new message is little to compile.
template <class... Parts>
[[gnu::always_inline]] inline std::string message(const Parts&... parts) {
  return MessagePart::joined({parts...});
}

// Returns a part of a message that reads differently in a program and in the command.
std::string two_spellings(std::string_view in_library, std::string_view flag);

// Returns the message with one spelling of each option: the command's flag if `names_flags`, or
// else the library's name.
std::string worded(std::string_view text, bool names_flags);

// Returns a text such as "1 row" or "2 rows".
std::string counted(std::uint64_t count, std::string_view noun);

// Returns a text such as "512 bytes" or "1.5 MiB".
std::string readable_size(std::uint64_t bytes);

// Returns the first `most` texts in quotes, separated by commas, and says how many more there are.
std::string listed(const std::vector<std::string>& texts, std::size_t most = 30);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/core/messages/message-inl.hpp"
#endif
