// Takes chosen rows of a flat column to an encoder. Dictionary indices stay indices, and plain
// values stay plain, so no value is hashed more than once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/write/chunk_encoder.hpp"

namespace mrjoin::detail::parquet {

// All its windows must have the same dictionary, if any.
class RowPicker {
 public:
  // Without `keeps_dictionary`, all values become plain.
  RowPicker(ChunkEncoder& to, bool keeps_dictionary)
      : to_(to),
        keeps_dictionary_(keeps_dictionary && to.leaf().element.type != Physical::boolean) {}

  // Adds these rows, in any order. The window's first row has the number `first`.
  void pick(const LeafValues& window, std::size_t dictionary_size,
            std::span<const std::uint32_t> rows, std::uint32_t first) {
    window_ = window;
    if (keeps_dictionary_) translated_.resize(dictionary_size, unknown);
    if (window.definitions != nullptr) number_values();
    for (std::size_t at = 0; at < rows.size(); at += LeafValues::most_levels) {
      add(rows.subspan(at, std::min(rows.size() - at, LeafValues::most_levels)), first);
    }
  }

 private:
  static constexpr std::uint32_t unknown = UINT32_MAX;

  // The lowest bit of each number says whether the row has a value.
  void number_values() {
    value_of_row_.resize(window_.levels);
    for (std::uint32_t row = 0, value = 0; row < window_.levels; ++row) {
      value_of_row_[row] = 2 * value + window_.definitions[row];
      value += window_.definitions[row];
    }
  }

  void add(std::span<const std::uint32_t> rows, std::uint32_t first) {
    std::uint8_t* const definitions = definitions_.data();
    std::uint32_t* const picks = picks_.data();
    const std::size_t levels = rows.size();
    if (window_.definitions != nullptr) {
      const std::uint32_t* const value_of_row = value_of_row_.data();
      std::size_t count = 0;
      for (std::size_t i = 0; i < levels; ++i) {
        const std::uint32_t value = value_of_row[rows[i] - first];
        picks[count] = value / 2;
        definitions[i] = value % 2;
        count += value % 2;
      }
      rows = {picks, count};
      first = 0;
    }
    LeafValues some{.levels = levels, .definitions = definitions, .count = rows.size()};
    if (window_.indices != nullptr && keeps_dictionary_) {
      translate_indices(rows, first);
      return to_.add_levels(some);
    }
    if (window_.indices != nullptr) {
      for (std::size_t i = 0; i < rows.size(); ++i) picks[i] = window_.indices[rows[i] - first];
      rows = {picks, rows.size()};
      first = 0;
    }
    switch (to_.leaf().width) {
      case 4:
        some.values = gather(rows, first, std::integral_constant<std::size_t, 4>());
        break;
      case 8:
        some.values = gather(rows, first, std::integral_constant<std::size_t, 8>());
        break;
      case 16:
        some.values = gather(rows, first, std::integral_constant<std::size_t, 16>());
        break;
      default:
        some.values = gather(rows, first, to_.leaf().width);
    }
    to_.add_plain(some);
  }

  const char* gather(std::span<const std::uint32_t> picks, std::uint32_t first, auto width) {
    char* to = values_.room(picks.size() * width);
    const char* const from = window_.values;
    for (const std::uint32_t pick : picks) {
      std::memcpy(std::exchange(to, to + width), from + (pick - first) * width, width);
    }
    return values_.data();
  }

  void translate_indices(std::span<const std::uint32_t> picks, std::uint32_t first) {
    std::uint32_t* const translated = translated_.data();
    const std::uint32_t* const indices = window_.indices;
    std::uint32_t* to = to_.more_indices(picks.size()).data();
    for (const std::uint32_t pick : picks) {
      const std::uint32_t index = indices[pick - first];
      if (translated[index] == unknown) [[unlikely]] {
        translated[index] = index_in_output(index);
      }
      *to++ = translated[index];
    }
  }

  [[gnu::noinline]] std::uint32_t index_in_output(std::uint32_t index) {
    return to_.dictionary().index_of(to_.leaf().value_at(window_.values, index));
  }

  ChunkEncoder& to_;
  bool keeps_dictionary_;
  LeafValues window_;
  std::vector<std::uint32_t> translated_;  // the output's index for each of the input's
  std::vector<std::uint32_t> value_of_row_;
  std::vector<std::uint32_t> picks_ = std::vector<std::uint32_t>(LeafValues::most_levels);
  std::vector<std::uint8_t> definitions_ = std::vector<std::uint8_t>(LeafValues::most_levels);
  ByteBuffer values_;
};

}  // namespace mrjoin::detail::parquet
