#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/core/messages/message.hpp"
#include "mrjoin/io/text/columns.hpp"

namespace mrjoin::detail {

// For each of the input's columns, the field of `part` that holds it. Empty if they agree.
[[gnu::cold]] inline std::vector<std::uint32_t> align_columns(const Columns& input,
                                                              const Columns& part,
                                                              const std::string& file,
                                                              const std::string& first_file) {
  if (part.names() == input.names()) return {};
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> uses(part.size());
  for (const std::string& name : input.names()) {
    const std::optional<std::size_t> field = part.find(name);
    if (!field || uses[*field]++ > 0) break;
    order.push_back(static_cast<std::uint32_t>(*field));
  }
  if (order.size() == input.size() && order.size() == part.size()) return order;
  throw InputError(
      file, 0,
      message("its columns are ", listed(part.names()), ", but those of ", printable(first_file),
              " are ", listed(input.names()), " (see ", Option::union_columns, ")"));
}

}  // namespace mrjoin::detail
