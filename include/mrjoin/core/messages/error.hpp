// What mrjoin throws. An exception from user code is never wrapped in one of these.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/core/messages/message.hpp"

namespace mrjoin {

class Error : public std::runtime_error {
 public:
  explicit Error(std::string_view text);

 private:
  // Makes the message name the command's flags, in place of the library's options.
  friend void name_flags(Error& error) {
    static_cast<std::runtime_error&>(error) = error.with_flags_;
  }

  std::runtime_error with_flags_;  // unlike a string, it can be copied without throwing
};

// An input holds something that cannot be read as asked. The message is "file:line: cause".
class InputError : public Error {
 public:
  InputError(std::string_view file, std::uint64_t line, std::string_view cause);

  const std::string& file() const noexcept { return file_; }
  // Returns the physical line number, from 1, or 0 if the fault belongs to no line.
  std::uint64_t line() const noexcept { return line_; }

 private:
  std::string file_;
  std::uint64_t line_;
};

// The file system or the operating system has refused something, and `code()` says why.
class IoError : public Error {
 public:
  IoError(std::string_view action, std::string_view file, std::error_code code,
          std::string_view advice = {});
  IoError(std::string_view action, std::string_view file, std::errc code)
      : IoError(action, file, std::make_error_code(code)) {}

  std::error_code code() const noexcept { return code_; }

 private:
  std::error_code code_;
};

// The options, or the way that the parts were put together, make no sense.
class UsageError : public Error {
 public:
  using Error::Error;
};

// The chosen strategy cannot work within the memory budget.
class BudgetError : public Error {
 public:
  using Error::Error;
};

// The data broke a condition set with `validate` or `max_rows`.
class GuardError : public Error {
 public:
  using Error::Error;
};

// A stop was requested through `Options::stop`.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/core/messages/error-inl.hpp"
#endif
