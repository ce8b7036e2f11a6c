#pragma once

#include <memory>
#include <stop_token>

namespace mrjoin::detail {

// Holds a std::stop_token. libc++ 19 has those only with -fexperimental-library, and the layout of
// `Options` must be the same in source files with and without that flag.
class StopToken {
 public:
  StopToken() = default;

#ifdef __cpp_lib_jthread
  // NOLINTBEGIN(*-explicit-*)
  StopToken(const std::stop_token& token)
      : token_(token.stop_possible() ? std::make_shared<std::stop_token>(token) : nullptr),
        is_requested_([](const void* held) {
          return static_cast<const std::stop_token*>(held)->stop_requested();
        }) {}

  operator std::stop_token() const {
    return token_ ? *static_cast<const std::stop_token*>(token_.get()) : std::stop_token();
  }
  // NOLINTEND(*-explicit-*)
#endif

  bool stop_possible() const { return token_ != nullptr; }
  bool stop_requested() const { return token_ && is_requested_(token_.get()); }

 private:
  std::shared_ptr<const void> token_;
  bool (*is_requested_)(const void*) = nullptr;
};

}  // namespace mrjoin::detail
