#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "mrjoin/core/codec/members.hpp"
#include "mrjoin/io/delimited/fields.hpp"
#include "mrjoin/io/values/parse.hpp"
#include "mrjoin/mapreduce/braces_with_views.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin {

namespace detail {

// Gives direct access to the writer, for the library's own mappers, which know their nulls already.
template <class AnyContext>
RecordWriter& writer_of(AnyContext& context) {
  return context.state_.writer;
}

// Writes a record of a `Key` and a `Value`, with the Codecs of `WrittenKey` and `WrittenValue`.
template <class Key, class Value, class WrittenKey = Key, class WrittenValue = Value, class KeyFrom,
          class ValueFrom>
[[gnu::always_inline]] inline void write_record(RecordWriter& writer, const KeyFrom& key,
                                                const ValueFrom& value, Nullness nullness) {
  constexpr bool has_codecs = !lacks_codec<Key>() && !lacks_codec<Value>();
  static_assert(
      has_codecs,
      "mrjoin: this key or value has no Codec, as it or a member is no plain struct: give "
      "that `auto fields() { return std::tie(a, b); }` or a mrjoin::Codec");
  constexpr bool fits = !narrows<Key, KeyFrom>() && !narrows<Value, ValueFrom>();
  static_assert(fits,
                "mrjoin: write() would narrow this number: declare the wider type, or cast it");
  constexpr bool is_whole = !loses_members<Value>();
  static_assert(is_whole,
                "mrjoin: this value's fields() leaves out a member, which would be lost: list "
                "every member, or write a struct that has only those that are needed");
  if constexpr (has_codecs && fits && is_whole) {
    constexpr bool may_have_nan = has_part<IsFloating, Key>();
    if (!writer.write<WrittenKey, WrittenValue, may_have_nan>(key, value, nullness)) {
      writer.origin().skip("its key ends in NaN, which is neither before nor after any number");
    }
  }
}

}  // namespace detail

// Lets a mapper or a reducer write records, count, and read the cache. It is valid only during the
// call that receives it.
template <class Key, class Value>
class Context {
  static_assert(!detail::has_part<detail::IsFields, Key>(),
                "mrjoin: Fields keep their file's delimiter, so they make no key: write the "
                "columns as a tuple");

  template <class T>
  using WithViews = detail::BracesWithViews<T>;

 public:
  using KeyType = Key;
  using ValueType = Value;

  explicit Context(detail::TaskState& state) : state_(state) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Writes a record. It copies the key and the value at once, so a view serves for a string, and
  // braces for a tuple or a struct. A number that would be narrowed does not compile. An empty
  // optional in a key makes the key null. In a join, so does the view of a null field of the
  // current row.
  template <class KeyFrom = detail::Braced<Key>, class ValueFrom = detail::Braced<Value>>
  [[gnu::always_inline]] void write(const KeyFrom& key, const ValueFrom& value) {
    using WrittenKey = std::conditional_t<std::same_as<KeyFrom, WithViews<Key>>, KeyFrom, Key>;
    using WrittenValue =
        std::conditional_t<std::same_as<ValueFrom, WithViews<Value>>, ValueFrom, Value>;
    using detail::nullness_of;
    detail::write_record<Key, Value, WrittenKey, WrittenValue>(state_.writer, key, value,
                                                               nullness_of(key, state_.writer));
  }

  // These overloads take braces that have views in place of a struct's strings. Each calls the one
  // above: its own first parameter is an `int`, so `write<A, B>` cannot mean itself.
  template <int = 0, class KeyFrom = detail::Braced<Key>>
  void write(const KeyFrom& key, const WithViews<Value>& value) {
    write<KeyFrom, WithViews<Value>>(key, value);
  }
  template <int = 0, class ValueFrom = detail::Braced<Value>>
  void write(const WithViews<Key>& key, const ValueFrom& value) {
    write<WithViews<Key>, ValueFrom>(key, value);
  }
  template <int = 0>
  void write(const WithViews<Key>& key, const WithViews<Value>& value) {
    write<WithViews<Key>, WithViews<Value>>(key, value);
  }

  const DistributedCache& cache() const { return state_.cache; }

  // Returns this task's part of a counter, which the run sums. Keep the reference from `setup` to
  // save the look-up.
  std::int64_t& counter(std::string_view name) { return state_.task.counter(name); }

  // These return the file that is being read, and the physical line, from 1. They are empty and 0
  // if there is no file.
  std::string_view file() const { return state_.writer.origin().file(); }
  std::uint64_t line() const { return state_.writer.origin().line(); }

  // Returns a mapper's split, which ascends with the order of the input, or a reducer's partition.
  std::size_t split() const { return split_in_input(state_.task); }

  // Returns the position of a named column of the input. An unknown name is an InputError.
  std::size_t column(std::string_view name) const { return state_.writer.origin().column(name); }

  // Declares the current record bad. That throws an InputError that names file, line and `cause`,
  // or under `BadRows::skip` counts the row. What was written for the record before stays.
  [[noreturn]] void reject(std::string_view cause) const {
    state_.writer.origin().reject([&] { return cause; });
  }

  // Does what `reject` does, but under `BadRows::skip` it returns, which is far quicker than an
  // exception. It always returns for an item of a join, a job or a range. `cause` is text, or a
  // function that gives it, which is called only if it will be shown.
  template <class Cause>
  void skip(const Cause& cause) const {
    state_.writer.origin().skip_on_request([&] {
      if constexpr (std::invocable<const Cause&>) {
        return std::string(cause());
      } else {
        return std::string(cause);
      }
    });
  }

  // Parses a number, a bool or a time, as `Row::get` does. Invalid text rejects the record.
  template <class T>
  T parse(std::string_view text) const {
    if (const std::optional<T> value = try_parse<T>(text)) return *value;
    state_.writer.origin().reject([&] {
      return detail::message(detail::in_quotes(text), " is not ", detail::describe_type<T>());
    });
  }

  // Parses as `parse` does, but returns an empty optional for invalid text.
  template <class T>
  std::optional<T> try_parse(std::string_view text) const {
    T value{};
    return detail::parse_quickly(text, value) || detail::parse_loosely(text, value)
               ? std::optional(value)
               : std::nullopt;
  }

 private:
  template <class AnyContext>
  friend detail::RecordWriter& detail::writer_of(AnyContext& context);

  detail::TaskState& state_;
};

}  // namespace mrjoin
