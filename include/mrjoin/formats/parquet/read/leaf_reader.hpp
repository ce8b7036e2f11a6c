// Decodes the levels and the values of one chunk, a window at a time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mrjoin/formats/parquet/read/chunk_pages.hpp"
#include "mrjoin/formats/parquet/read/value_decoders.hpp"
#include "mrjoin/formats/parquet/spec/leaf_values.hpp"

namespace mrjoin::detail::parquet {

// The repetition or the definition levels of a chunk.
class LevelReader {
 public:
  LevelReader(unsigned most, std::size_t window) : most_(most), levels_(most > 0 ? window : 0) {}

  // Takes the levels from the front of a page. `size` is known only in the second version.
  void start(std::string_view& page, const PageHeader& header, PageEncoding encoding,
             std::size_t size) {
    const auto width = static_cast<unsigned>(std::bit_width(most_));
    if (header.type == PageType::data_v2) {
      runs_ = {take(page, size), width};
    } else if (most_ > 0 && encoding == PageEncoding::bit_packed) {
      runs_ = {as_runs(take(page, (header.levels * width + 7) / 8), width), width};
    } else if (most_ > 0) {
      require(encoding == PageEncoding::rle, "a page's levels have an unknown encoding");
      runs_ = {take_sized(page), width};
    }
  }

  // Skips levels and returns true, if it is quick to see that all are the highest.
  bool skip_highest(std::size_t count) { return most_ == 0 || runs_.skip_run_of(most_, count); }

  // Returns how many of the next levels are the highest.
  std::size_t read(std::size_t count) {
    require(runs_.read(levels_.data(), count) <= most_, "a level is too high");
    return static_cast<std::size_t>(std::count(levels_.data(), levels_.data() + count, most_));
  }

  std::uint8_t* levels() { return levels_.data(); }

 private:
  // The oldest writers packed levels from the highest bit down.
  std::string_view as_runs(std::string_view packed, unsigned width) {
    std::vector<std::uint8_t> levels(8 * packed.size() / width);
    for (std::size_t bit = 0; bit < levels.size() * width; ++bit) {
      std::uint8_t& level = levels[bit / width];
      level = static_cast<std::uint8_t>(
          2 * level + (load<std::uint8_t>(&packed[bit / 8]) >> (7 - bit % 8) & 1U));
    }
    converted_.clear();
    append_packed<std::uint8_t>(converted_, levels, width);
    converted_.room(page_padding);
    return converted_.view();
  }

  unsigned most_;
  std::vector<std::uint8_t> levels_;
  HybridDecoder runs_;
  ByteBuffer converted_;
};

// Values stay in their page or dictionary where they can, so a window ends with its page.
class LeafReader {
 public:
  // The tree and the memory must outlive this object. The levels that it gives are the tree's.
  LeafReader(FileBytes file, const Chunk& chunk, const ColumnTree& tree, const Node& leaf,
             PageMemory& memory, std::size_t window)
      : pages_(file, chunk),
        room_{leaf, memory, values_, bytes_},
        window_(window),
        added_(tree.added_definition()),
        chunk_left_(chunk.levels),
        repetitions_(leaf.repetition, window),
        definitions_(leaf.definition - added_, window) {
    require(chunk.type == leaf.element.type, "a chunk has another type than its column");
  }
  LeafReader(const LeafReader&) = delete;
  LeafReader& operator=(const LeafReader&) = delete;

  const Node& leaf() const { return room_.leaf; }
  const char* dictionary() const { return dictionary_; }
  std::size_t dictionary_size() const { return dictionary_size_; }

  // Returns the next levels, which are none only at the end. They are valid until the next call.
  LeafValues next(std::size_t most = SIZE_MAX) {
    while (page_left_ == 0) {
      if (chunk_left_ == 0) return {};
      start_page(next_header());
    }
    const std::size_t levels = std::min({most, page_window_, page_left_});
    page_left_ -= levels;
    LeafValues read{.levels = levels, .count = levels};
    if (leaf().repetition > 0) {
      repetitions_.read(levels);
      read.repetitions = repetitions_.levels();
    }
    if (!definitions_.skip_highest(levels)) read.count = definitions_.read(levels);
    if (read.count < levels) {
      read.definitions = definitions_.levels();
      for (std::size_t i = 0; added_ > 0 && i < levels; ++i) ++definitions_.levels()[i];
    }
    if (read.count > 0) read_values(read);
    return read;
  }

  // Skips levels. Whole pages are not even read.
  void skip(std::uint64_t levels) {
    while (levels > 0) {
      if (page_left_ > 0) {
        levels -= next(levels).levels;
      } else if (const PageHeader header = next_header(); header.levels <= levels) {
        levels -= header.levels;
      } else {
        start_page(header);
      }
    }
  }

 private:
  PageHeader next_header() {
    for (;;) {
      const std::optional<PageHeader> header = pages_.next();
      require(header && (!header->has_data() || header->levels <= chunk_left_),
              "a column has other rows than its footer says");
      if (header->type == PageType::dictionary) load_dictionary(*header);
      if (!header->has_data()) continue;
      chunk_left_ -= header->levels;
      return *header;
    }
  }

  void load_dictionary(const PageHeader& header) {
    require(dictionary_ == nullptr, "a chunk has two dictionaries");
    require(
        header.encoding == PageEncoding::plain || header.encoding == PageEncoding::plain_dictionary,
        "a dictionary has an unknown encoding");
    const std::string_view page = pages_.load(header, dictionary_page_, room_.memory);
    dictionary_ =
        PlainDecoder(page, {leaf(), room_.memory, dictionary_values_, bytes_}).read(header.levels);
    dictionary_size_ = header.levels;
  }

  void start_page(const PageHeader& header) {
    if (header.levels == 0) return;
    encoded_ = pages_.load(header, page_, room_.memory);
    repetitions_.start(encoded_, header, header.repetition_encoding, header.repetition_size);
    definitions_.start(encoded_, header, header.definition_encoding, header.definition_size);
    header_ = header;
    page_left_ = header.levels;
    page_window_ = window_;
    // These values may take far more room than their page.
    if (header.encoding == PageEncoding::delta_bytes && !encoded_.empty()) {
      const std::size_t longest = DeltaBytesDecoder::longest_in(encoded_, header.levels);
      page_window_ = std::clamp<std::size_t>(64 * window_ / (longest + 1), 1, window_);
    }
    decoder_.reset();
    index_runs_.reset();
  }

  // A page of nulls may have no bytes for its values, so a decoder starts only at the first one.
  void read_values(LeafValues& read) {
    if (!header_.is_coded()) {
      if (!decoder_) decoder_ = decoder_for(header_.encoding, encoded_, room_);
      read.values = decoder_->read(read.count);
      return;
    }
    if (!index_runs_) {
      const unsigned width = take_byte(encoded_);
      index_runs_.emplace(encoded_, width);
    }
    const std::span<std::uint32_t> indices = room_.values<std::uint32_t>(read.count);
    require(index_runs_->read(indices.data(), indices.size()) < dictionary_size_,
            "a value is not in its dictionary");
    read.values = dictionary_;
    read.indices = indices.data();
  }

  ChunkPages pages_;
  Buffer page_;
  Buffer values_;
  Buffer bytes_;
  Buffer dictionary_page_;
  Buffer dictionary_values_;
  DecodingRoom room_;
  std::size_t window_;
  unsigned added_;
  std::uint64_t chunk_left_;  // the levels after the current page
  const char* dictionary_ = nullptr;
  std::size_t dictionary_size_ = 0;

  // These are of the current page.
  std::size_t page_left_ = 0;
  std::size_t page_window_ = 0;
  LevelReader repetitions_;
  LevelReader definitions_;
  std::string_view encoded_;
  PageHeader header_;
  std::unique_ptr<ValueDecoder> decoder_;
  std::optional<HybridDecoder> index_runs_;
};

}  // namespace mrjoin::detail::parquet
