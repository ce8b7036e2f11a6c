// Hadoop's binary files of keys and values.
//
//   C++                        is written as             and also reads
//   std::string, string_view   Text, or BytesWritable    either
//   std::int32_t               IntWritable               VIntWritable
//   std::int64_t               LongWritable              IntWritable, VIntWritable, VLongWritable
//   float, bool                FloatWritable, BooleanWritable
//   double                     DoubleWritable            FloatWritable
//   Nothing                    NullWritable              anything, which it ignores
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/io/input_place.hpp"
#include "mrjoin/io/output/target.hpp"
#include "mrjoin/io/sequence_file/encoder.hpp"
#include "mrjoin/io/sequence_file/pair_loop.hpp"

namespace mrjoin {
namespace detail {

MRJOIN_ON_DEMAND Readable describe_sequence_files(const InputPlace& place, Writable key_type,
                                                  Writable value_type);

}  // namespace detail

// As an input. Its mapper gets a pair, whose views are valid until `map` returns.
// `path` is as for `Delimited`. A compressed file needs its format in `Options::compressions`.
template <class Key, class Value>
class SequenceFile {
 public:
  using Item = std::pair<Key, Value>;

  explicit SequenceFile(std::string path) : place_{std::move(path)} {}

  // These two read from where the input stands, once, and leave it open.
  explicit SequenceFile(int descriptor) : place_(detail::InputPlace::of_descriptor(descriptor)) {}
  template <detail::InputStream Stream>
  explicit SequenceFile(Stream& stream) : place_(detail::InputPlace::of_stream(stream)) {}

  // For the engine.
  using ItemLoop = detail::PairLoop<Key, Value>;
  detail::Readable describe() const {
    return detail::describe_sequence_files(place_, detail::writable_of<Key>(),
                                           detail::writable_of<Value>());
  }

 private:
  detail::InputPlace place_;
};

// As the format of a job's output: `Output::file("out.seq", SequenceFileFormat{})`.
struct SequenceFileFormat {
  Compression compression{};
  // Compress each value alone, as Hadoop's RECORD mode does. Blocks are far smaller and faster.
  bool per_record{};
  // Write strings as BytesWritable. Text is meant for UTF-8.
  bool binary_keys{};
  bool binary_values{};
};

namespace detail {

struct SequenceOutput : SequenceFileFormat {
  static std::string extension() { return {}; }

  template <class Item>
  SequenceEncoder encoder(const EncoderContext& context) const {
    static_assert(is_instance<Item, std::pair>,
                  "mrjoin: a SequenceFile holds keys and values: pass the join to a Job whose "
                  "mapper writes them");
    const auto chosen = [](Writable usual, bool binary) {
      return usual == Writable::text && binary ? Writable::bytes : usual;
    };
    return {chosen(writable_of<typename Item::first_type>(), binary_keys),
            chosen(writable_of<typename Item::second_type>(), binary_values), compression,
            !per_record, context.nonce};
  }
};

}  // namespace detail
}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/sequence_file-inl.hpp"
#endif
