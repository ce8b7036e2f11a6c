// The files of one text input, and how they are shared out among workers.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/io/text/layout.hpp"
#include "mrjoin/io/text/open_text.hpp"

namespace mrjoin::detail {

// A split cannot tell by itself where its first row starts, since it may begin inside quotes.
// So each one hears from the one before, which knows as soon as it has indexed its own text.
class Baton {
 public:
  struct Position {
    std::uint64_t offset;
    std::uint64_t line;
  };

  explicit Baton(Position start) : position_(start) {}

  std::optional<Position> try_take(std::size_t split) {
    const std::lock_guard lock(mutex_);
    return split_ == split ? std::optional(position_) : std::nullopt;
  }

  Position take(std::size_t split, const Task& task) {
    std::unique_lock lock(mutex_);
    task.wait(passed_, lock, [&] { return split_ == split; });
    return position_;
  }

  void pass(Position next) {
    {
      const std::lock_guard lock(mutex_);
      position_ = next;
      ++split_;
    }
    passed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  std::size_t split_ = 0;
  Position position_;
};

// A large plain file is read in many splits. Any other is one split, and is read as a stream.
struct TextFile {
  InputFile input;
  std::string name;
  std::shared_ptr<const Layout> layout{};  // set once its top has been read
  std::unique_ptr<Baton> baton{};          // of a file in many splits
  std::unique_ptr<Window> window{};        // of a stream whose top was read before the run
};

class TextFiles {
 public:
  // Reads the top of a file, given the first layout of the input that has columns, if any yet.
  // Workers call it at once.
  using Inspect = std::function<Layout(Window&, const TextFile&, const TextFile* first)>;

  TextFiles(Environment& environment, const std::string& path, std::string encoding,
            Inspect inspect)
      : environment_(environment), encoding_(std::move(encoding)), inspect_(std::move(inspect)) {
    std::vector<InputFile> inputs = list_input(environment, path);
    files_.reserve(inputs.size());
    for (InputFile& input : inputs) {
      environment.check_stop();
      std::string name = input.name();
      add(files_.emplace_back(std::move(input), std::move(name)));
    }
  }

  const SplitMap& splits() const { return splits_; }
  std::uint64_t size_hint() const { return size_hint_; }
  TextFile& operator[](std::size_t file) { return files_[file]; }
  // The first file that has columns, or null.
  const TextFile* first() const { return first_; }

  // Makes `window` start at the first row of a file that is one split.
  std::shared_ptr<const Layout> open_stream(TextFile& file, Window& window) const {
    if (file.window) {
      window = std::move(*file.window);
      return file.layout;
    }
    window.open(open_text(environment_, file.input, encoding_).stream);
    return std::make_shared<const Layout>(inspect_(window, file, first_));
  }

 private:
  // Small files are left to the workers, so that ten thousand of them are no serial phase.
  void add(TextFile& file) {
    constexpr std::uint64_t usual_ratio = 4;
    const std::uint64_t size = file.input.size();
    const std::size_t split = environment_.resources().split;
    std::size_t splits = 1;
    bool packed = false;
    if (first_ == nullptr || (file.input.is_regular() && size > split)) {
      OpenedText text = open_text(environment_, file.input, encoding_);
      packed = !text.is_plain && file.input.is_regular();
      const bool splittable = text.is_plain && size > split;
      if (splittable || first_ == nullptr) inspect_now(file, std::move(text.stream));
      if (file.layout && file.layout->columns.size() == 0) {
        file.window.reset();
        splits = 0;
      } else if (splittable) {
        const Layout& layout = *file.layout;
        file.window.reset();
        file.baton = std::make_unique<Baton>(Baton::Position{layout.data_offset, layout.data_line});
        splits = (size - std::min(size, layout.data_offset) + split - 1) / split;
      }
    }
    splits_.add_file(splits);
    size_hint_ = add_sizes(size_hint_, packed ? size * usual_ratio : size);
  }

  void inspect_now(TextFile& file, ByteStreamPtr stream) {
    file.window = std::make_unique<Window>();
    file.window->open(std::move(stream));
    file.layout = std::make_shared<const Layout>(inspect_(*file.window, file, first_));
    if (first_ == nullptr && file.layout->columns.size() > 0) first_ = &file;
  }

  Environment& environment_;
  std::string encoding_;
  Inspect inspect_;
  std::vector<TextFile> files_;
  const TextFile* first_ = nullptr;
  SplitMap splits_;
  std::uint64_t size_hint_ = 0;
};

}  // namespace mrjoin::detail
