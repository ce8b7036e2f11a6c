// The wording of sizes, counts and lists in messages.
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

// Text, an unsigned number, or the name of an option. It refers to the text.
class MessagePart {
 public:
  // NOLINTBEGIN(*-explicit-*)
  MessagePart(std::string_view text) : text_(text.data()), number_(text.size()) {}
  MessagePart(const std::string& text) : text_(text.data()), number_(text.size()) {}
  MessagePart(const char* text) : text_(text), number_(std::strlen(text)) {}
  MessagePart(Option option) : MessagePart(SideOption{InputSide::any, option}) {}
  MessagePart(SideOption option)
      : text_(&an_option),
        number_(static_cast<std::uint64_t>(option.side) << 8U |
                static_cast<std::uint64_t>(option.option)) {}
  MessagePart(std::uint64_t number) : text_(&no_text), number_(number) {}
  // NOLINTEND(*-explicit-*)

  static std::string joined(std::initializer_list<MessagePart> parts);

 private:
  // Their addresses say what the number is.
  static constexpr char no_text = 1;
  static constexpr char an_option = 2;

  // Two plain words, since every message builds several of these.
  const char* text_;
  std::uint64_t number_;  // or the size of the text
};

// Only this wrapper is a template, so that each new message is little to compile.
template <class... Parts>
[[gnu::always_inline]] inline std::string message(const Parts&... parts) {
  return MessagePart::joined({parts...});
}

// "1 row", "2 rows".
std::string counted(std::uint64_t count, std::string_view noun);

// "512 bytes", "1.5 MiB".
std::string readable_size(std::uint64_t bytes);

// Users' texts in quotes, the first `most` of them.
std::string listed(const std::vector<std::string>& texts, std::size_t most = 30);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/core/messages/message-inl.hpp"
#endif
