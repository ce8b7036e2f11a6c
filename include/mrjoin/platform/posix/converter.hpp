#pragma once

#include <locale.h>  // NOLINT(*-deprecated-headers): <clocale> has no uselocale
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mrjoin/platform/streams.hpp"

// This must follow a header of the C library.
#ifndef __GLIBC__
#include <iconv.h>
#endif

namespace mrjoin::detail::platform {

#ifdef __GLIBC__
// These declare glibc's own iconv. <iconv.h> may be GNU libiconv's, which would make every program
// need -liconv.
using iconv_t = void*;
iconv_t iconv_open(const char* to, const char* from) __asm__("iconv_open");
std::size_t iconv(iconv_t, char**, std::size_t*, char**, std::size_t*) __asm__("iconv");
int iconv_close(iconv_t) __asm__("iconv_close");
#endif

// Converts text from a named encoding to UTF-8.
class Converter {
 public:
  static constexpr std::string_view known_names = "`iconv -l` lists the names that are";

  explicit Converter(const std::string& encoding) : state_(iconv_open("UTF-8", encoding.c_str())) {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() {
    if (is_known()) iconv_close(state_);
  }

  bool is_known() const { return reinterpret_cast<std::intptr_t>(state_) != -1; }

  // Converts as much as fits, and advances both views past the bytes that it has used. If `from` is
  // empty, it flushes any letter that was held back in case an accent followed.
  Converted convert(std::string_view& from, std::span<char>& to) {
    char* in = const_cast<char*>(from.data());
    char* out = to.data();
    std::size_t in_left = from.size();
    std::size_t out_left = to.size();
    const bool stopped = iconv(state_, from.empty() ? nullptr : &in, &in_left, &out, &out_left) ==
                         static_cast<std::size_t>(-1);
    from = {in, in_left};
    to = {out, out_left};
    if (!stopped) return Converted::done;
    if (errno == E2BIG) return Converted::no_room;
    return errno == EINVAL ? Converted::cut_character : Converted::invalid;
  }

 private:
  iconv_t state_;
};

// Switches the calling thread to a UTF-8 locale while it lives, if the C library has one.
class Utf8Locale {
 public:
  Utf8Locale() : own_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(::uselocale(own_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    ::uselocale(before_);
    if (own_ != nullptr) ::freelocale(own_);
  }

 private:
  locale_t own_;
  locale_t before_;
};

}  // namespace mrjoin::detail::platform
