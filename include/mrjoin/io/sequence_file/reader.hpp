// Reads SequenceFiles, and divides them into splits for the workers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/storage.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/sequence_file/pair_loop.hpp"
#include "mrjoin/io/sequence_file/scanner.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class SequenceReader final : public Reader {
 public:
  // `key_type` and `value_type` are how the program would store the types that it reads.
  SequenceReader(Storage& storage, const InputLocation& location, StoredType key_type,
                 StoredType value_type)
      : environment_(storage.environment()),
        key_type_(std::move(key_type)),
        value_type_(std::move(value_type)) {
    Listing listing = storage.find(location, nullptr);
    split_ = environment_.resources().split;
    files_ = std::move(listing.files);
    divide();
    properties_ = listing.properties(size_hint_);
  }

  std::size_t splits() const override { return splits_.splits(); }

  void read(ReadTask& task) override {
    Cursor cursor(environment_);
    const InputFile* current = nullptr;
    std::shared_ptr<const File> file;
    std::optional<SequenceHeader> header;  // set for a file that has several splits
    while (const auto split = task.next_split(splits())) {
      const auto position = splits_.locate(*split);
      const InputFile& input = files_[position.file];
      const bool new_file = &input != current;
      if (new_file) {
        task.end_file();
        current = &input;
        header = header_if_large(input);
        file = header ? shared<File>(input.open(environment_)) : nullptr;
      }
      const std::uint64_t begin = header ? header->size + position.split * split_ : 0;
      if (header) {
        cursor.scanner.open_split(unique_as<ByteStream, FileStream>(file, begin, input.size()),
                                  input.name(), *header, begin, begin + split_);
      } else {
        cursor.scanner.open(read_input(environment_, input), input.name());
      }
      if (new_file) begin_origin(task, cursor);
      const SequenceHeader& stored = cursor.scanner.header();
      cursor.key_type =
          checked(cursor.scanner, stored.key_class, stored.key_signature, key_type_, "keys");
      cursor.value_type = checked(cursor.scanner, stored.value_class, stored.value_signature,
                                  value_type_, "values");
      task.emit(static_cast<SequenceBatch&>(cursor));
      task.advance(header ? split_ : cursor.scanner.offset());
    }
    task.end_file();
  }

 private:
  class Cursor final : public Origin, public SequenceBatch {
   public:
    explicit Cursor(const Environment& environment) : scanner(environment) {}
    std::string_view file() const override { return scanner.file(); }
    void skip(std::string_view cause) override { scanner.fail(cause); }
    bool next(std::string_view& key, std::string_view& value) override {
      return scanner.next(key, value);
    }
    void throw_damaged() const override { scanner.damaged(); }

    SequenceScanner scanner;
  };

  std::optional<SequenceHeader> header_if_large(const InputFile& input) const {
    if (!input.is_regular() || input.size() <= split_) return std::nullopt;
    SequenceScanner scanner(environment_);
    scanner.open(read_input(environment_, input), input.name());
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
      size_hint_ = add_sizes(size_hint_, input.size_hint());
    }
  }

  // Returns the Writable with that class name. Throws if it cannot be read as the `wanted` type.
  static Writable checked(const SequenceScanner& scanner, const std::string& name,
                          const std::string& signature, const StoredType& wanted,
                          std::string_view what) {
    const Writable stored = writable_named(name);
    if (wanted.writable == Writable::null ||
        (can_read(wanted.writable, stored) && signatures_match(signature, wanted.signature))) {
      return stored;
    }
    throw InputError(
        scanner.file(), 0,
        message("its ", what, " are ", signature.empty() ? in_quotes(name) : printable(signature),
                ", but the program reads ",
                wanted.signature.empty() ? class_of(wanted.writable) : wanted.signature));
  }

  Environment& environment_;
  std::size_t split_ = 0;
  StoredType key_type_;
  StoredType value_type_;
  InputFiles files_;
  SplitMap splits_;
  std::uint64_t size_hint_ = 0;
};

}  // namespace mrjoin::detail
