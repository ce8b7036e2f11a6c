// The blocks that map tasks send to reducers:
//
//   | label (4) | checksum (8) | bytes |
//
// A map task's last block for each reducer is a receipt. It shows whether the reducer has got all
// pages, and whether all reducers have got them from attempts that wrote the same.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/cluster/pages.hpp"
#include "mrjoin/cluster/task/task_port.hpp"

namespace mrjoin::detail {

// Why a reducer gets a record. The last two are guests, as engine/spreading.hpp describes.
enum class Route : std::uint8_t { home, spread, copied };
inline constexpr std::size_t routes = 3;

inline std::uint32_t label_of(std::size_t dataset, Route route) {
  return static_cast<std::uint32_t>(dataset * routes + static_cast<std::size_t>(route));
}
// This block is a map task's note, which reducer 0 forwards to the driver.
inline constexpr std::uint32_t note_label = UINT32_MAX;
inline constexpr std::uint32_t receipt_label = UINT32_MAX - 1;

struct Receipt {
  std::uint64_t own_pages = 0;  // the sum of the checksums of this reducer's pages
  std::uint64_t digest = 0;     // of the pages for all reducers
};

class ShuffleOutput {
 public:
  explicit ShuffleOutput(TaskPort& port) : port_(port), sums_(port.briefing().job.reducers) {}

  // Returns the size of the block.
  std::size_t send_page(std::size_t reducer, std::uint32_t label, std::string_view page) {
    sums_[reducer] += send(reducer, label, page);
    return sizeof label + sizeof(std::uint64_t) + page.size();
  }

  void finish(const Note& note) {
    std::uint64_t digest = note.task;
    for (const std::uint64_t sum : sums_) digest = rehash(digest ^ sum, 1);
    for (std::size_t reducer = 0; reducer < sums_.size(); ++reducer) {
      ByteBuffer receipt;
      receipt.append_raw(Receipt{sums_[reducer], digest});
      send(reducer, receipt_label, receipt.view());
    }
    send(0, note_label, pack(note));
  }

 private:
  std::uint64_t send(std::size_t reducer, std::uint32_t label, std::string_view bytes) {
    const std::uint64_t checksum = prepared::checksum_of(bytes, label);
    ByteBuffer front;
    front.append_raw(label);
    front.append_raw(checksum);
    port_.send(static_cast<Frame>(reducer), front.view(), bytes);
    return checksum;
  }

  TaskPort& port_;
  std::vector<std::uint64_t> sums_;  // for each reducer
};

class ShuffleInput {
 public:
  // A reducer takes all its blocks, which come in any order, and puts each label's pages in a file.
  explicit ShuffleInput(TaskPort& port) : environment_(port.environment()) {
    if (port.is_map()) return;
    std::uint64_t missing = 0;
    while (const auto block = port.next_block()) {
      const std::size_t front = std::min(block->size(), sizeof(std::uint32_t));
      const auto label = static_cast<std::uint32_t>(load_short(block->substr(0, front)));
      const std::string_view bytes = checked_page(block->substr(front), label, "in the shuffle");
      if (label == note_label) {
        notes.emplace_back(bytes);
      } else if (label == receipt_label) {
        const auto receipt = load<Receipt>(bytes.data());
        missing += receipt.own_pages;
        digests += receipt.digest;
        ++map_tasks;
      } else {
        missing -= load<std::uint64_t>(block->data() + front);
        pages(label)->add(bytes);
      }
    }
    if (missing != 0) throw Error("the shuffle has lost a page, or has repeated one");
  }

  std::shared_ptr<ReceivedPages> pages(std::uint32_t label) {
    std::shared_ptr<ReceivedPages>& pages = received_[label];
    if (!pages) pages = std::make_shared<ReceivedPages>(environment_);
    return pages;
  }

  bool has(std::uint32_t label) const { return received_.contains(label); }

  std::uint64_t bytes() const {
    std::uint64_t sum = 0;
    for (const auto& [label, pages] : received_) sum += pages->bytes();
    return sum;
  }

  std::vector<std::string> notes;  // of the map tasks
  std::size_t map_tasks = 0;
  std::uint64_t digests = 0;

 private:
  Environment& environment_;
  std::map<std::uint32_t, std::shared_ptr<ReceivedPages>> received_;
};

}  // namespace mrjoin::detail
