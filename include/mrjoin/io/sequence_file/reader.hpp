// Shares SequenceFiles out among workers, and types their records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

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
      if (input.split) files_.push_back(std::move(input.split->input));
      divide();
      upstream_ = std::move(input.upstream);
      size_hint_ = input.size_hint;
    } else {
      files_ = list_input(environment, path);
      divide();
    }
  }

  Upstream upstream() const { return upstream_; }
  std::size_t splits() const { return splits_.splits(); }
  std::uint64_t size_hint() const { return size_hint_; }

  template <class Visitor>
  void read(Task& task, Visitor& visitor) {
    Cursor cursor(environment_);
    const InputFile* current = nullptr;
    std::shared_ptr<const File> file;
    std::optional<SequenceHeader> header;  // of a file in many splits
    while (const auto split = task.next_split(splits())) {
      const SplitMap::Place place = splits_.locate(*split);
      const InputFile& input = files_[place.file];
      const bool new_file = &input != current;
      if (new_file) {
        if (current != nullptr) visitor.end();
        current = &input;
        file = std::make_shared<File>(input.open(environment_));
        header = header_if_large(input);
      }
      const std::uint64_t begin = header ? header->size + place.split * split_ : 0;
      if (header) {
        cursor.scanner.open_split(std::make_unique<FileStream>(file, begin, input.size()),
                                  input.name(), *header, begin, begin + split_);
      } else {
        cursor.scanner.open(std::make_unique<FileStream>(file, input), input.name());
      }
      if (new_file) visitor.begin(cursor);
      deliver(cursor.scanner, visitor);
      visitor.flush();
      task.advance(header ? split_ : cursor.scanner.offset());
    }
    if (current != nullptr) visitor.end();
  }

 private:
  class Cursor final : public Origin {
   public:
    explicit Cursor(const Environment& environment) : scanner(environment) {}
    std::string_view file() const override { return scanner.file(); }
    void skip(std::string_view cause) override { scanner.fail(cause); }

    SequenceScanner scanner;
  };

  std::optional<SequenceHeader> header_if_large(const InputFile& input) const {
    if (!input.is_regular() || input.size() <= split_) return std::nullopt;
    SequenceScanner scanner(environment_);
    scanner.open(std::make_unique<FileStream>(environment_, input), input.name());
    return scanner.header();
  }

  void divide() {
    for (const InputFile& input : files_) {
      const std::uint64_t size = input.size();
      if (const auto header = header_if_large(input)) {
        splits_.add_file((size - header->size + split_ - 1) / split_);
      } else {
        splits_.add_file(size == 0 && input.is_part ? 0 : 1);
      }
      size_hint_ = add_sizes(size_hint_, size);
    }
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
  InputFiles files_;
  SplitMap splits_;
  Upstream upstream_;
  std::uint64_t size_hint_ = 0;
};

}  // namespace mrjoin::detail
