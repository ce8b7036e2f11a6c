// Records between tasks: pages of them, each as one line with its line feeds escaped. So an engine
// stores and splits them as it does any text, and handles one object for thousands of records.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "mrjoin/core/source.hpp"
#include "mrjoin/io/byte_streams.hpp"
#include "mrjoin/io/window.hpp"

namespace mrjoin::detail {

namespace page_line {
// An engine would drop what looks like a byte-order mark from the start of a file.
inline constexpr char start = '#';
// No UTF-8 holds this byte. A 0 after it makes it itself, and a 1 a line feed.
inline constexpr char escape = '\xfe';
}  // namespace page_line

class PageLineWriter {
 public:
  void add(const Record& record) {
    page_.set_end(stored::write(page_.room(stored::size(record)), record));
  }
  std::size_t size() const { return page_.size(); }
  std::size_t capacity() const { return page_.capacity(); }

  // Appends the page as a line, and starts a new one.
  void take_line(ByteBuffer& to) {
    char* end = to.room(2 * page_.size() + 2);
    *end++ = page_line::start;
    for (const char byte : page_.view()) {
      const bool special = byte == '\n' || byte == page_line::escape;
      end[0] = special ? page_line::escape : byte;
      end[1] = byte == '\n' ? '\1' : '\0';
      end += special ? 2 : 1;
    }
    *end++ = '\n';
    to.set_end(end);
    page_.clear();
  }

 private:
  ByteBuffer page_;
};

inline void read_page_lines(ByteStreamPtr stream, const Sink& consume) {
  constexpr std::size_t step = 256 * kib;
  Window window;
  window.open(std::move(stream));
  ByteBuffer page;
  BatchReader batches;
  for (bool more = true; more;) {
    more = window.fill(window.size() + std::max(step, window.size()));
    std::string_view text = window.view();
    for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
      std::string_view line = text.substr(1, end - 1);
      text.remove_prefix(end + 1);
      page.clear();
      for (auto at = line.find(page_line::escape); at != std::string_view::npos;
           at = line.find(page_line::escape)) {
        page.append(line.substr(0, at));
        page.append_raw(line[at + 1] == '\1' ? '\n' : page_line::escape);
        line.remove_prefix(at + 2);
      }
      page.append(line);
      batches.read(page.view(), consume);
    }
    window.drop(window.size() - text.size());
  }
  if (window.size() > 0) throw Error("a file of stored records is cut short");
}

class PageLineSource final : public Source {
 public:
  PageLineSource(ByteStreamPtr stream, std::uint64_t size)
      : stream_(std::move(stream)), size_(size) {}

  std::size_t splits() const override { return 1; }
  std::uint64_t size_hint() const override { return size_; }

  void read(Task& task, const Sink& sink) override {
    while (task.next_split(1)) read_page_lines(std::move(stream_), sink);
  }

 private:
  ByteStreamPtr stream_;
  std::uint64_t size_;
};

}  // namespace mrjoin::detail
