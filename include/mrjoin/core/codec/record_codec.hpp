// Encodes and decodes the whole key or value of a record. A record knows their sizes, and has a
// flag for a null key.
#pragma once

#include <concepts>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "mrjoin/core/codec/codec.hpp"

namespace mrjoin::detail {

template <class T>
concept FlatStruct = HasFields<T> && is_flat<T>();

// These two are each one function for a whole struct, so that their position stays in a register.

template <class T>
[[gnu::flatten, gnu::noinline]] void encode_flat(ByteBuffer& bytes, const T& from) {
  Encoder out(bytes, Encoding::value, bytes.room(most_bytes_of(from)));
  Codec<T>::encode(out, from);
  bytes.set_end(end_of_room(out));
}

template <class T>
[[gnu::flatten, gnu::noinline]] void decode_flat(std::string_view bytes, T& to,
                                                 Unescaped& unescaped) {
  Decoder(bytes, Encoding::value, unescaped)(to);
}

// How a T is stored when it is a whole key or value rather than a part of one. The record knows
// where it ends, so some types need less than their `Codec` writes.
template <class T>
struct TopLevelCodec {
  // Returns `from` if it already is the bytes that `encode` would write, or else a null view.
  template <class From>
  [[gnu::always_inline]] static std::string_view as_is(const From& /*from*/) {
    return {};
  }

  template <class From>
  [[gnu::always_inline]] static void encode(ByteBuffer& bytes, const From& from,
                                            Encoding encoding) {
    if constexpr (FlatStruct<T> && std::same_as<From, T>) {
      if (encoding == Encoding::value) return encode_flat(bytes, from);
    }
    Encoder out(bytes, encoding);
    Codec<T>::encode(out, from);
  }

  [[gnu::always_inline]] static void decode(std::string_view bytes, T& to, Encoding encoding,
                                            Unescaped& unescaped) {
    if constexpr (FlatStruct<T> && !std::is_trivially_destructible_v<T>) {
      if (encoding == Encoding::value) return decode_flat(bytes, to, unescaped);
    }
    Decoder(bytes, encoding, unescaped)(to);
  }
};

// Text that is a whole key or value needs no length prefix and no escapes.
template <Text T>
struct TopLevelCodec<T> {
  template <class From>
  [[gnu::always_inline]] static std::string_view as_is(const From& from) {
    if constexpr (std::same_as<From, std::string_view>) return from;
    return {};
  }

  // `from` is text, or a function that appends text to a `ByteBuffer`.
  template <class From>
  [[gnu::always_inline]] static void encode(ByteBuffer& bytes, const From& from,
                                            Encoding /*encoding*/) {
    if constexpr (std::invocable<From, ByteBuffer&>) {
      from(bytes);
    } else {
      bytes.append(from);
    }
  }

  [[gnu::always_inline]] static void decode(std::string_view bytes, T& to, Encoding /*encoding*/,
                                            Unescaped& /*unescaped*/) {
    assign_text(to, bytes);
  }
};

// A specialisation with a static `is_null(key)` says when a key of that type is null.
template <class T>
struct NullRule {};

template <class T>
concept HasNullRule = requires(const T& key) { NullRule<T>::is_null(key); };

// As in SQL, a composite key is null if any part of it is.
template <class T>
bool has_null_part(const T& key) {
  if constexpr (std::same_as<T, std::nullopt_t>) {
    return true;
  } else if constexpr (Optional<T>) {
    return !key || has_null_part(*key);
  } else if constexpr (TupleLike<T>) {
    return std::apply([](const auto&... part) { return (has_null_part(part) || ...); }, key);
  } else if constexpr (HasNullRule<T>) {
    return NullRule<T>::is_null(key);
  } else if constexpr (HasFields<T>) {
    return has_null_part(fields_of(key));
  } else {
    return false;
  }
}

// Encodes a key, and returns true if it is null. An optional<K> that holds a key has that key's
// bytes, so the two types can be joined; an empty one has no bytes.
template <class Key, class From>
[[gnu::always_inline]] inline bool encode_key(ByteBuffer& bytes, const From& from) {
  if constexpr (Optional<Key>) {
    if_present(from, [&](const auto& key) { encode_key<typename Key::value_type>(bytes, key); });
  } else {
    TopLevelCodec<Key>::encode(bytes, from, Encoding::key);
  }
  return has_null_part(from);
}

template <class Key, class From>
[[gnu::always_inline]] inline std::string_view key_as_is(const From& from) {
  if constexpr (Optional<From>) {
    return from ? TopLevelCodec<WithoutOptional<Key>>::as_is(*from) : std::string_view();
  } else {
    return TopLevelCodec<WithoutOptional<Key>>::as_is(from);
  }
}

// Decodes into objects that are used again and again, so that strings keep their memory.
class RecordDecoder {
 public:
  // Invalidates the views that were decoded so far.
  void next_record() {
    if (!unescaped_.empty()) [[unlikely]] {
      unescaped_.clear();
    }
  }

  template <class T>
  [[gnu::always_inline]] void value(std::string_view bytes, T& to,
                                    Encoding encoding = Encoding::value) {
    TopLevelCodec<T>::decode(bytes, to, encoding, unescaped_);
  }

  // Decodes one part from the front of `bytes`. Unlike in `value`, a string marks its own end.
  template <class T>
  [[gnu::always_inline]] void part(std::string_view bytes, T& to, Encoding encoding) {
    Decoder(bytes, encoding, unescaped_)(to);
  }

  template <class Key>
  [[gnu::always_inline]] void key(std::string_view bytes, bool null, Key& to) {
    if constexpr (!Optional<Key>) {
      value(bytes, to, Encoding::key);
    } else if (null && bytes.empty()) {
      to.reset();
    } else {
      value(bytes, to ? *to : to.emplace(), Encoding::key);
    }
  }

  Unescaped& unescaped() { return unescaped_; }

 private:
  Unescaped unescaped_;
};

}  // namespace mrjoin::detail
