// Reads rows into structs.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/io/input/member_columns.hpp"
#include "mrjoin/io/input/row_accessors.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// It has the private accessors of all rows.
struct MemberReader {
  // Returns false, and makes the row a bad one, if the field does not fit the member. A string
  // keeps its memory from the row before.
  template <class Row, class T>
  [[gnu::always_inline]] static bool read(const bases::RowAccessors<Row>& row, const auto& cell,
                                          T& member) {
    constexpr bool is_string = std::same_as<WithoutOptional<T>, std::string>;
    using View = std::conditional_t<Optional<T>, std::optional<std::string_view>, std::string_view>;
    std::conditional_t<is_string, View, T> value{};
    if (!row.read_field(cell, value)) [[unlikely]] {
      row.skip_for(cell, describe_type<WithoutOptional<T>>);
      return false;
    }
    if constexpr (!is_string) {
      member = std::move(value);
    } else if constexpr (!Optional<T>) {
      assign_text(member, value);
    } else if (value) {
      assign_text(member ? *member : member.emplace(), *value);
    } else {
      member.reset();
    }
    return true;
  }
};

template <class T, class Row>
constexpr bool has_only_field_values() {
  bool all = true;
  for_each_index<std::tuple_size_v<FieldsOf<T>>>(
      [&](auto i) { all &= ReadableFrom<Element<i, FieldsOf<T>>, Row>; });
  return all;
}

// The item loop of `read_as`.
template <class Format, class T>
class StructLoop {
  using Row = typename Format::Item;
  static constexpr std::size_t count = std::tuple_size_v<FieldsOf<T>>;

 public:
  using Item = T;

  // The members must outlive the run.
  explicit StructLoop(MemberColumns& members) : members_(&members) {}

  template <class Visit>
  [[gnu::always_inline]] void for_each(ItemBatch& batch, Visit&& visit) {
    T item{};
    bool is_first = true;
    FormatLoop<Format>::for_each(batch, [&](const Row& row) MRJOIN_INLINED {
      if (std::exchange(is_first, false)) [[unlikely]] {
        find_columns(row);
      }
      if (read(row, item, std::make_index_sequence<count>())) visit(std::as_const(item));
    });
  }

 private:
  // JSON's rows each have their own columns, and find a member's by themselves.
  static constexpr bool has_own_columns = requires(
      const Row& row, std::string& name, std::size_t& hint) { find_member(row, name, hint); };

  [[gnu::noinline]] void find_columns(const Row& row) {
    if constexpr (!has_own_columns) {
      members_->find_in(row.names(), positions_);
    } else if (found_ == 0) {
      members_->note_found(0, [&] { return row.names(); });
    }
  }

  template <std::size_t... Index>
  [[gnu::always_inline]] bool read(const Row& row, T& item, std::index_sequence<Index...> /*all*/) {
    const auto members = fields_of(item);
    if constexpr (!has_own_columns) {
      return (MemberReader::read(row, positions_[Index], std::get<Index>(members)) && ...);
    } else {
      const std::array cells{find_member(row, members_->names()[Index], positions_[Index])...};
      const auto found =
          (std::uint64_t{0} | ... | (std::uint64_t{!cells[Index].is_missing} << Index));
      if ((found & ~found_) != 0) {
        members_->note_found(found_ |= found, [&] { return row.names(); });
      }
      return (MemberReader::read(row, cells[Index], std::get<Index>(members)) && ...);
    }
  }

  MemberColumns* members_;
  std::array<std::size_t, count> positions_{};
  std::uint64_t found_ = 0;
};

}  // namespace mrjoin::detail
