// Hadoop's binary files of keys and values.
//
//   C++                        is written as             and also reads
//   std::string, string_view   Text, or BytesWritable    either
//   std::int32_t               IntWritable               VIntWritable
//   std::int64_t               LongWritable              IntWritable, VIntWritable, VLongWritable
//   float, bool                FloatWritable, BooleanWritable
//   double                     DoubleWritable            FloatWritable
//   Nothing                    NullWritable              anything, which it ignores
//   any other with a Codec     BytesWritable, with its signature in the metadata
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/io/files/input_location.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/output/target.hpp"
#include "mrjoin/io/sequence_file/encoder.hpp"
#include "mrjoin/io/sequence_file/pair_loop.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {
namespace detail {

MRJOIN_ON_DEMAND std::unique_ptr<Reader> open_sequence_files(Storage& storage,
                                                             const InputLocation& location,
                                                             StoredType key, StoredType value);

}  // namespace detail

// SequenceFiles as an input. The mapper gets a pair, whose views are valid until `map` returns.
// `path` is as for `Delimited`. A compressed file needs its format in `Options::compressions`. With
// one template argument, the `Item` of a join or a job, the mapper gets such items.
template <class Key, class Value = void>
class SequenceFile {
 public:
  using Item = std::conditional_t<std::is_void_v<Value>, Key, std::pair<Key, Value>>;

  explicit SequenceFile(Path path) : location_{std::move(path)} {}

  // These two read once, from the input's current position, and leave it open.
  explicit SequenceFile(int descriptor)
      : location_(detail::InputLocation::of_descriptor(descriptor)) {}
  template <detail::InputStream Stream>
  explicit SequenceFile(Stream& stream) : location_(detail::InputLocation::of_stream(stream)) {}

  std::string name() const { return location_.name(); }
  bool is_read_once() const { return location_.is_open(); }
  std::unique_ptr<formats::Reader> open(formats::InputContext& context) const {
    using Parts = detail::StoredParts<Item>;
    return detail::open_sequence_files(storage_of(context), location_,
                                       detail::stored_type_of<typename Parts::Key>(),
                                       detail::stored_type_of<typename Parts::Value>());
  }

  using Batch = detail::SequenceBatch;
  template <class Visit>
  [[gnu::always_inline]] static void for_each(Batch& batch, formats::ReadTask& /*task*/,
                                              Visit&& visit) {
    detail::for_each_record<Item>(batch, visit);
  }

 private:
  detail::InputLocation location_;
};

// The options of a SequenceFile as an output: `Output::file("out.seq", SequenceFileFormat{})`.
struct SequenceFileFormat {
  Compression compression{};
  // Compresses each value alone, as Hadoop's RECORD mode does. Blocks are far smaller and faster.
  bool per_record{};
  // These write strings as BytesWritable instead of Text, which is meant for UTF-8.
  bool binary_keys{};
  bool binary_values{};
};

namespace detail {

struct SequenceOutput : SequenceFileFormat {
  template <class Item>
  SequenceEncoder writer(const OutputContext& context) const {
    const auto chosen = [](const StoredType& usual, bool binary) {
      return usual.writable == Writable::text && binary ? StoredType{Writable::bytes} : usual;
    };
    return {chosen(stored_type_of<typename StoredParts<Item>::Key>(), binary_keys),
            chosen(stored_type_of<typename StoredParts<Item>::Value>(), binary_values), compression,
            !per_record, context.nonce()};
  }
};

}  // namespace detail
}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/sequence_file/sequence_file-inl.hpp"
#endif
