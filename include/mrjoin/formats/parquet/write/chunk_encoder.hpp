// Encodes the values of one leaf as the pages of a chunk.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/spec/checksum.hpp"
#include "mrjoin/formats/parquet/spec/codecs.hpp"
#include "mrjoin/formats/parquet/spec/hybrid.hpp"
#include "mrjoin/formats/parquet/spec/leaf_values.hpp"
#include "mrjoin/formats/parquet/write/bounds.hpp"
#include "mrjoin/formats/parquet/write/dictionary.hpp"
#include "mrjoin/formats/parquet/write/piece.hpp"

namespace mrjoin::detail::parquet {

// What the encoders of one row group share.
struct PageStore {
  struct Page {
    std::size_t offset;  // of its bytes, which its header follows here
    std::size_t size;
    std::size_t header_size;
  };

  // Compresses a page, and adds it to the summary.
  Page add(PageHeader header, std::string_view plain, ChunkSummary& summary) {
    if (plain.size() > 1536 * mib) throw Error("a value is too large for a page of Parquet");
    const std::size_t offset = pages.size();
    const std::size_t bound = codec.bound(plain.size());
    char* const stored = pages.room(bound + 1);
    header.plain_size = plain.size();
    header.size = codec.compress(plain, {stored, bound});
    header.checksum = checksum_of({stored, header.size});
    pages.set_end(stored + header.size);
    std::string bytes;
    header.write(bytes);
    pages.append_long(bytes);
    summary.add_page(header, bytes.size());
    return {offset, header.size, bytes.size()};
  }

  void append_to(ByteBuffer& piece, const Page& page) const {
    piece.append_long(pages.view().substr(page.offset + page.size, page.header_size));
    piece.append_long(pages.view().substr(page.offset, page.size));
  }

  PageCodec codec;
  std::size_t page_bytes;
  ByteBuffer pages{};
  ByteBuffer scratch{};
};

// Each call that adds levels must end with a whole row, since a page may end there.
class ChunkEncoder {
 public:
  // Both must outlive this object.
  ChunkEncoder(const Node& leaf, PageStore& store)
      : leaf_(leaf), store_(store), dictionary_(leaf.has_bytes()), bounds_(leaf) {}

  const Node& leaf() const { return leaf_; }
  Dictionary& dictionary() { return dictionary_; }
  // Returns the bytes that it holds outside the store.
  std::size_t memory() const {
    return dictionary_.memory() + values_.size() + definitions_.size() + repetitions_.size();
  }

  // Takes decoded values, and uses a dictionary for as long as that pays.
  void add(const LeafValues& some) {
    if (has_plain_values_ || leaf_.element.type == Physical::boolean) return add_plain(some);
    const std::span<std::uint32_t> indices = more_indices(some.count);
    if (leaf_.has_bytes()) {
      find_indices(some.values, indices,
                   [](const char* value) { return load<ByteRange>(value).view(); });
    } else if (leaf_.width == 8) {
      find_indices(some.values, indices,
                   [](const char* value) { return std::string_view(value, 8); });
    } else {
      find_indices(some.values, indices,
                   [&](const char* value) { return std::string_view(value, leaf_.width); });
    }
    is_on_trial_ = pages_.empty();
    add_levels(some);
    if (is_on_trial_ && values_.size() >= 4 * trial_values) judge_dictionary();
    has_plain_values_ |= dictionary_.page().size() >= 8 * store_.page_bytes;
  }

  // These two take values that keep the encoding they came in.

  void add_plain(const LeafValues& some) {
    if (some.count > 0) set_coded(false);
    has_plain_values_ |= some.count > 0;
    bounds_.add(some.values, some.count);
    if (leaf_.has_bytes()) {
      for (std::size_t i = 0; i < some.count; ++i) {
        append_sized(load<ByteRange>(some.values + i * leaf_.width).view());
      }
    } else {
      values_.append_long({some.values, some.count * leaf_.width});
    }
    add_levels(some);
  }

  // Returns room for indices into `dictionary()`. Fill it, and then call `add_levels`.
  std::span<std::uint32_t> more_indices(std::size_t count) {
    set_coded(true);
    char* const room = values_.room(4 * count);
    values_.set_end(room + 4 * count);
    return {reinterpret_cast<std::uint32_t*>(room), count};
  }

  void add_levels(const LeafValues& some) {
    const auto append = [&](ByteBuffer& to, const std::uint8_t* levels) {
      to.append_long({reinterpret_cast<const char*>(levels), some.levels});
    };
    if (leaf_.repetition > 0) append(repetitions_, some.repetitions);
    if (some.count < some.levels) {
      fill_definitions();
      append(definitions_, some.definitions);
    }
    levels_ += some.levels;
    nulls_ += some.levels - some.count;
    if (values_.size() >= store_.page_bytes || levels_ >= store_.page_bytes) end_page();
  }

  // Appends the chunk to a piece, and starts a new one.
  void finish(ByteBuffer& piece) {
    end_page();
    ChunkSummary first;
    if (has_coded_page_) {
      const PageHeader header{.type = PageType::dictionary, .levels = dictionary_.size()};
      pages_.insert(pages_.begin(), store_.add(header, dictionary_.page(), first));
      for (std::size_t i = 0; i < dictionary_.size(); ++i) bounds_.add(dictionary_[i]);
    }
    summary_.dictionary_size = first.size;
    summary_.size += first.size;
    summary_.plain_size += first.plain_size;
    summary_.encodings |= first.encodings;
    std::exchange(summary_, {}).append_to(piece, bounds_.statistics(std::exchange(nulls_, 0)));
    for (const PageStore::Page& page : pages_) store_.append_to(piece, page);
    pages_.clear();
    dictionary_.clear();
    bounds_ = Bounds(leaf_);
    is_coded_ = has_coded_page_ = has_plain_values_ = false;
  }

 private:
  static constexpr std::size_t trial_values = 16'384;

  template <class ValueAt>
  void find_indices(const char* values, std::span<std::uint32_t> indices, ValueAt value_at) {
    const std::size_t width = leaf_.width;
    for (std::uint32_t& index : indices) {
      index = dictionary_.index_of(value_at(std::exchange(values, values + width)));
    }
  }

  [[gnu::always_inline]] void append_sized(std::string_view value) {
    char* const to = values_.room(4 + value.size());
    store(to, static_cast<std::uint32_t>(value.size()));
    values_.set_end(copy_bytes(to + 4, value));
  }

  std::span<const std::uint32_t> indices() const {
    return {reinterpret_cast<const std::uint32_t*>(values_.data()), values_.size() / 4};
  }

  // If hardly any of the first values repeat, the chunk is plain from its start.
  void judge_dictionary() {
    is_on_trial_ = false;
    if (values_.empty() || 32 * dictionary_.size() <= 31 * indices().size()) return;
    const std::vector<std::uint32_t> coded(indices().begin(), indices().end());
    values_.clear();
    for (const std::uint32_t index : coded) {
      leaf_.has_bytes() ? append_sized(dictionary_[index]) : values_.append(dictionary_[index]);
    }
    for (std::size_t i = 0; i < dictionary_.size(); ++i) bounds_.add(dictionary_[i]);
    dictionary_.clear();
    is_coded_ = false;
    has_plain_values_ = true;
  }

  void set_coded(bool is_coded) {
    if (is_coded != is_coded_ && !values_.empty()) end_page();
    is_coded_ = is_coded;
  }

  // Until a page has a null, its definition levels are not kept.
  void fill_definitions() {
    const std::size_t missing = levels_ - definitions_.size();
    definitions_.set_end(
        std::fill_n(definitions_.room(missing), missing, static_cast<char>(leaf_.definition)));
  }

  void append_levels(ByteBuffer& page, std::string_view levels, unsigned most) const {
    page.append_raw(std::uint32_t{0});
    const std::size_t start = page.size();
    const auto width = static_cast<unsigned>(std::bit_width(most));
    levels.empty()
        ? append_run(page, most, levels_, width)
        : append_hybrid<std::uint8_t>(
              page, {reinterpret_cast<const std::uint8_t*>(levels.data()), levels.size()}, width);
    store(page.data() + start - 4, static_cast<std::uint32_t>(page.size() - start));
  }

  void end_page() {
    if (levels_ == 0) return;
    if (is_on_trial_) judge_dictionary();
    ByteBuffer& page = store_.scratch;
    page.clear();
    if (leaf_.repetition > 0) append_levels(page, repetitions_.view(), leaf_.repetition);
    if (!definitions_.empty()) fill_definitions();
    append_levels(page, definitions_.view(), leaf_.definition);
    if (is_coded_) {
      const auto width =
          static_cast<unsigned>(std::bit_width(std::max<std::size_t>(dictionary_.size(), 2) - 1));
      page.append_raw(static_cast<std::uint8_t>(width));
      append_hybrid(page, indices(), width);
    } else if (leaf_.element.type == Physical::boolean) {
      pack_bits(std::span(values_.view()), page);
    } else {
      page.append_long(values_.view());
    }
    const PageHeader header{.type = PageType::data,
                            .levels = std::exchange(levels_, 0),
                            .encoding = is_coded_ ? PageEncoding::dictionary : PageEncoding::plain};
    pages_.push_back(store_.add(header, page.view(), summary_));
    has_coded_page_ |= is_coded_;
    for (ByteBuffer* const buffer : {&values_, &definitions_, &repetitions_}) {
      // Or each column would keep the room of its largest value.
      buffer->capacity() > 4 * store_.page_bytes ? void(*buffer = {}) : buffer->clear();
    }
  }

  const Node& leaf_;
  PageStore& store_;
  Dictionary dictionary_;
  Bounds bounds_;  // of the plain values; the dictionary's are added at the end
  ChunkSummary summary_;
  std::vector<PageStore::Page> pages_;
  std::uint64_t nulls_ = 0;
  bool has_coded_page_ = false;
  bool has_plain_values_ = false;
  bool is_on_trial_ = false;  // the dictionary can still be dropped, as no page refers to it

  // These are of the current page.
  bool is_coded_ = false;  // `values_` has indices into the dictionary
  std::size_t levels_ = 0;
  ByteBuffer values_;
  ByteBuffer definitions_;
  ByteBuffer repetitions_;
};

}  // namespace mrjoin::detail::parquet
