// Where a format finds its bytes: at a path, or in something that the program has opened.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/input/item_batch.hpp"

namespace mrjoin::detail {

template <class Stream>
concept InputStream = std::is_class_v<Stream> && std::is_convertible_v<Stream*, std::istream*>;

// Reads a std::istream. It is a template, so that only a program that has a stream needs <istream>.
template <class Stream>
class StandardStream final : public ByteStream {
 public:
  StandardStream(Stream& stream, std::string name) : stream_(stream), name_(std::move(name)) {
    if (stream.good()) return;
    throw InputError(name_, 0,
                     stream.eof() ? "it has been read to its end already"
                                  : "it could not be opened, or an earlier read has failed");
  }

  bool ready_by(Deadline /*deadline*/) override { return stream_.rdbuf()->in_avail() != 0; }

  // Reads what is available, and waits for no more than one line.
  std::size_t read(std::span<char> to) override try {
    auto& buffer = *stream_.rdbuf();
    std::size_t count = 0;
    while (count < to.size() && (count == 0 || (to[count - 1] != '\n' && to[count - 1] != '\r'))) {
      if (const std::ptrdiff_t ready = buffer.in_avail(); ready > 0) {
        const std::ptrdiff_t most = std::min(ready, std::ssize(to.subspan(count)));
        const auto taken = static_cast<std::size_t>(buffer.sgetn(&to[count], most));
        if (taken > 0) return count + taken;
      }
      const auto byte = buffer.sbumpc();
      if (byte == Stream::traits_type::eof()) break;
      to[count++] = Stream::traits_type::to_char_type(byte);
    }
    if (count == 0) stream_.setstate(Stream::eofbit & ~stream_.exceptions());
    return count;
  } catch (const typename Stream::failure& failure) {
    throw InputError(name_, 0, failure.what());
  }

 private:
  Stream& stream_;
  std::string name_;
};

// A path, a descriptor or a stream. The program keeps ownership of a descriptor or a stream, which
// is read from its current position.
struct InputLocation {
  static InputLocation of_descriptor(int number) {
    return {.path = "file descriptor " + std::to_string(number),
            .descriptor = number,
            .was_read = shared<std::atomic<bool>>()};
  }

  template <InputStream Stream>
  static InputLocation of_stream(Stream& stream) {
    // The name is made dependent, since <iosfwd> alone leaves std::istream incomplete.
    using Base = std::conditional_t<InputStream<Stream>, std::istream, void>;
    return {.path = "a std::istream",
            .was_read = shared<std::atomic<bool>>(),
            .stream = static_cast<Base*>(&stream),
            .read_stream = [](const InputLocation& location) {
              return unique_as<ByteStream, StandardStream<Base>>(
                  *static_cast<Base*>(location.stream), location.path);
            }};
  }

  bool is_open() const { return descriptor || stream != nullptr; }

  std::string name() const { return path == "-" ? "standard input" : path; }

  std::string path;  // for a descriptor or a stream, what messages call it
  std::optional<int> descriptor{};
  // Whether a run has read the descriptor or stream. A run that stops early leaves it in the middle
  // of a row, so a second run is refused.
  std::shared_ptr<std::atomic<bool>> was_read{};
  void* stream = nullptr;
  ByteStreamPtr (*read_stream)(const InputLocation&) = nullptr;
};

}  // namespace mrjoin::detail
