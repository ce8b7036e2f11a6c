#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/join/lookup/ordered_index.hpp"
#include "mrjoin/join/prepared/writer.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND std::unique_ptr<prepared::Image> image_of(const LookupIndex<>& table,
                                                           const InexactRule& rule,
                                                           const Options& options) {
  const bool by_position = rule.has_positions();
  std::string bytes;
  EngineRunner runner(options);
  prepared::Writer<> writer(runner,
                            {!by_position, by_position ? rule.layout : nullptr, rule.has_intervals},
                            [&](std::string_view more) { bytes.append(more); });
  for (const std::string_view page : table.pages()) {
    stored::for_each(page, [&](const Record& record) { writer.add(record); });
  }
  writer.finish({});
  const auto kept = std::make_shared<Buffer>(bytes.size());  // which may get huge pages
  bytes.copy(kept->data(), bytes.size());
  return std::make_unique<prepared::Image>("a LookupTable",
                                           std::string_view(kept->data(), bytes.size()), kept);
}

}  // namespace mrjoin::detail
