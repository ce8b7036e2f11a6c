// Collects what a mapper or a reducer writes into batches.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/record_codec.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/io/input/item_batch.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// True if the first byte of such a value is the tag of its record.
template <class Value>
inline constexpr bool starts_with_tag = false;

class DoubtfulKeys;

// How a consumer wants the records of its input to be written.
struct RecordForm {
  Encoding values = Encoding::value;
  // If it is set, all records get this tag. Otherwise a `Tagged` value gives its own, for a
  // reducer.
  std::optional<std::uint8_t> side{};
  bool (*has_nan)(std::string_view key) = nullptr;  // a record with such a key is refused
  // This is set for a side of a join, where null fields make null keys.
  DoubtfulKeys* doubtful_keys = nullptr;
  TextKeys text_keys{};                 // likewise
  const KeyCheck* key_check = nullptr;  // likewise, though the check may be empty
};

template <class T>
struct IsFloating : std::is_floating_point<T> {};

class RecordWriter {
 public:
  RecordWriter(const Task& task, const Sink& sink, RecordForm form);

  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;

  // Text inside `text` will stay where it is until the next `flush`, so it is not copied.
  void borrow_from(std::string_view text) {
    lent_begin_ = address_of(text);
    lent_size_ = text.size();
  }

  // Sets the origin of the items that the next records come from. It must last until the next call.
  void read_from(Origin& origin);
  Origin& origin() const { return *origin_; }

  // Returns what the view means in a key, if it is a field of the current item.
  [[gnu::always_inline]] Nullness classify(std::string_view view) const {
    if (!null_filter_->may_hold(view) || form_.doubtful_keys == nullptr) [[likely]] {
      return Nullness::value;
    }
    return origin_->classify(view);
  }

  // Returns what a string of the current item means in a key, which its address cannot tell.
  [[gnu::always_inline]] Nullness classify_copy(std::string_view text) const {
    return text.empty()        ? form_.text_keys.empty
           : text == null_word ? form_.text_keys.spelled_null
                               : Nullness::value;
  }

  // Returns false if it refuses a key that has a NaN, which can happen only with `MayHaveNan`.
  template <class Key, class Value, bool MayHaveNan = false, class KeyFrom, class ValueFrom>
  [[gnu::always_inline]] bool write(const KeyFrom& key, const ValueFrom& value,
                                    Nullness nullness = Nullness::value) {
    constexpr std::size_t key_size = fixed_size<Key>();
    constexpr std::size_t value_size = fixed_size<Value>();
    Record& record = *next_;
    [[maybe_unused]] char* room = nullptr;
    if constexpr (key_size <= largest_fixed) {
      room = value_size <= largest_fixed ? take_room<true>(key_size + value_size)
                                         : take_room(key_size);
      encode_fixed<Key>(key, Encoding::key, room);
      record.hash = hash_bytes({room, key_size});  // first, while the key is still in registers
      record.key = {room, key_size};
      record.null = has_null_part(key);
      are_keys_hashed_ = true;
    } else if (const std::string_view text = key_as_is<Key>(key); is_lent(text)) {
      record.key = text;
      record.null = false;
    } else {
      record.key = encoded([&]() MRJOIN_INLINED { record.null = encode_key<Key>(bytes_, key); });
    }
    if (nullness != Nullness::value) [[unlikely]] {
      apply(nullness, Optional<Key>, record);
    }
    if constexpr (MayHaveNan) {
      if (form_.has_nan != nullptr && !record.null && form_.has_nan(record.key)) return false;
    }
    if constexpr (value_size <= largest_fixed) {
      room = key_size <= largest_fixed ? room + key_size : take_room(value_size);
      encode_fixed<Value>(value, form_.values, room);
      record.value = {room, value_size};
    } else if (const std::string_view text = TopLevelCodec<Value>::as_is(value); is_lent(text)) {
      record.value = text;
    } else {
      record.value = encoded(
          [&]() MRJOIN_INLINED { TopLevelCodec<Value>::encode(bytes_, value, form_.values); });
    }
    if constexpr (starts_with_tag<Value>) {
      record.tag = form_.side.value_or(static_cast<std::uint8_t>(record.value[0]));
    }
    next_ = &record + 1;
    if (next_ >= limit_) [[unlikely]] {
      reach_limit();
    }
    return true;
  }

  // Sends the batch to the sink. Keys whose size varies are hashed only here, since reading them
  // just after writing can stall.
  void flush();

 private:
  static constexpr std::size_t batch_bytes = 24 * kib;
  static constexpr std::size_t largest_fixed = batch_bytes / batch_size / 2;

  static std::uintptr_t address_of(std::string_view text) {
    return reinterpret_cast<std::uintptr_t>(text.data());
  }

  [[gnu::always_inline]] bool is_lent(std::string_view text) const {
    return text.data() != nullptr && address_of(text) - lent_begin_ < lent_size_;
  }

  // This compares capacities, since a buffer that grows twice may come back to its old address.
  [[gnu::always_inline]] bool has_grown() const { return bytes_.capacity() != home_size_; }

  template <class T, class From>
  [[gnu::always_inline, gnu::flatten]] void encode_fixed(const From& from, Encoding encoding,
                                                         char* room) {
    Encoder out(bytes_, encoding, room);
    Codec<T>::encode(out, from);
  }

  template <class Encode>
  [[gnu::always_inline]] std::string_view encoded(Encode encode) {
    const std::size_t start = bytes_.size();
    encode();
    const std::string_view all = bytes_.view();
    if (has_grown() || all.size() >= batch_bytes) [[unlikely]] {
      follow_moved_bytes();
    }
    return {all.data() + start, all.size() - start};
  }

  // Unless `AllFixed`, an encoder that has thrown may have moved the bytes.
  template <bool AllFixed = false>
  [[gnu::always_inline]] char* take_room(std::size_t size) {
    if (static_cast<std::size_t>(bytes_.limit() - bytes_.end()) <= size ||
        (!AllFixed && has_grown())) [[unlikely]] {
      make_room(size);
    }
    char* const room = bytes_.end();
    bytes_.set_end(room + size);
    return room;
  }

  // If keys are checked, every record reaches the limit. So no other pays for the check.
  void reach_limit();
  void reset_limit() { limit_ = records_.data() + (check_key_ ? 0 : batch_size); }

  void make_room(std::size_t size);
  void apply(Nullness nullness, bool is_key_optional, Record& record);

  // Points the records at the bytes again if those have moved, and ends a batch that has enough
  // bytes.
  void follow_moved_bytes();

  const Task& task_;
  const Sink& sink_;
  RecordForm form_;
  KeyCheck check_key_;
  Origin nowhere_;
  Origin* origin_ = &nowhere_;
  const TextFilter* null_filter_ = &nowhere_.null_filter();
  ByteBuffer bytes_;
  const char* home_ = nullptr;  // where the bytes were when the records last followed them
  std::size_t home_size_ = 0;
  std::uintptr_t lent_begin_ = 0;
  std::size_t lent_size_ = 0;
  bool are_keys_hashed_ = false;
  std::array<Record, batch_size> records_;
  Record* next_ = records_.data();
  Record* limit_ = nullptr;
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/operators/record_writer-inl.hpp"
#endif
