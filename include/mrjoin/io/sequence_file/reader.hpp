// Shares SequenceFiles out among workers, and types their records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/io/origin.hpp"
#include "mrjoin/io/remote.hpp"
#include "mrjoin/io/sequence_file/scanner.hpp"

namespace mrjoin::detail {

template <class Key, class Value>
class SequenceReader : public Reader {
 public:
  SequenceReader(Environment& environment, const std::string& path)
      : environment_(environment), split_(environment.resources().split) {
    if (Remote* remote = environment.remote()) {
      RemoteInput input = remote->open_input(path, {}, {});
      if (input.split) add(std::move(input.split->input));
      upstream_ = std::move(input.upstream);
      size_hint_ = input.size_hint;
    } else {
      for (InputFile& input : list_input(environment, path)) add(std::move(input));
    }
  }

  Upstream upstream() const { return upstream_; }
  std::size_t splits() const { return splits_.splits(); }
  std::uint64_t size_hint() const { return size_hint_; }

  template <class Visitor>
  void read(Task& task, Visitor& visitor) {
    Cursor cursor(environment_);
    const Part* current = nullptr;
    std::shared_ptr<const File> file;
    while (const auto split = task.next_split(splits())) {
      const SplitMap::Place place = splits_.locate(*split);
      const Part& part = files_[place.file];
      const bool new_file = &part != current;
      if (new_file && current != nullptr) visitor.end();
      if (new_file) file = std::make_shared<File>(part.input.open(environment_));
      current = &part;
      const std::uint64_t begin = open(cursor.scanner, part, file, place.split);
      if (new_file) visitor.begin(cursor);
      deliver(cursor.scanner, visitor);
      visitor.flush();
      task.advance(part.header ? split_ : cursor.scanner.offset() - begin);
    }
    if (current != nullptr) visitor.end();
  }

 private:
  struct Part {
    InputFile input;
    std::optional<SequenceHeader> header;  // of a file in many splits
  };

  class Cursor final : public Origin {
   public:
    explicit Cursor(const Environment& environment) : scanner(environment) {}
    std::string_view file() const override { return scanner.file(); }
    [[noreturn]] void reject(std::string_view cause) override { scanner.fail(cause); }

    SequenceScanner scanner;
  };

  void add(InputFile input) {
    const std::uint64_t size = input.size();
    std::optional<SequenceHeader> header;
    std::size_t splits = size == 0 && input.is_part ? 0 : 1;
    if (input.is_regular() && size > split_) {
      SequenceScanner scanner(environment_);
      scanner.open(std::make_unique<FileStream>(environment_, input), input.name());
      header = scanner.header();
      splits = (size - header->size + split_ - 1) / split_;
    }
    files_.push_back({std::move(input), std::move(header)});
    splits_.add_file(splits);
    size_hint_ = add_sizes(size_hint_, size);
  }

  // Returns the offset at which the split begins.
  std::uint64_t open(SequenceScanner& scanner, const Part& part,
                     const std::shared_ptr<const File>& file, std::size_t split) const {
    const std::uint64_t begin = part.header ? part.header->size + split * split_ : 0;
    auto stream = std::make_unique<FileStream>(file, begin, part.input.size());
    if (part.header) {
      scanner.open_split(std::move(stream), part.input.name(), *part.header, begin, begin + split_);
    } else {
      scanner.open(std::move(stream), part.input.name());
    }
    return begin;
  }

  template <class T>
  static Writable checked(const SequenceScanner& scanner, const std::string& name,
                          std::string_view what) {
    const Writable stored = writable_named(name);
    if (can_read<T>(stored)) return stored;
    throw InputError(scanner.file(), 0,
                     message("its ", what, " are ", in_quotes(name), ", but the program reads ",
                             class_of(writable_of<T>())));
  }

  template <class Visitor>
  static void deliver(SequenceScanner& scanner, Visitor& visitor) {
    const Writable key_type = checked<Key>(scanner, scanner.header().key_class, "keys");
    const Writable value_type = checked<Value>(scanner, scanner.header().value_class, "values");
    std::pair<Key, Value> item;
    for (std::string_view key, value; scanner.next(key, value);) {
      if (!read_writable(key, key_type, item.first) ||
          !read_writable(value, value_type, item.second)) {
        scanner.damaged();
      }
      visitor(std::as_const(item));
    }
  }

  Environment& environment_;
  std::size_t split_;
  std::vector<Part> files_;
  SplitMap splits_;
  Upstream upstream_;
  std::uint64_t size_hint_ = 0;
};

}  // namespace mrjoin::detail
