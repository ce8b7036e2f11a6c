#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/task.hpp"
#include "mrjoin/io/output/field_names.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND std::string_view member_name(std::string_view spelling) {
  spelling = spelling.substr(0, spelling.find_last_not_of(")}]") + 1);
  return spelling.substr(spelling.find_last_of(".:") + 1);
}

MRJOIN_ON_DEMAND void FieldNames::add_unnamed(std::size_t count) {
  names_.resize(names_.size() + count);
}

MRJOIN_ON_DEMAND void FieldNames::label(std::size_t first, std::string_view name, bool is_prefix) {
  if (name.empty()) return;
  const std::span<std::string> fields = std::span(names_).subspan(first);
  const bool is_alone = std::count(fields.begin(), fields.end(), "") == 1;
  std::size_t number = 0;
  for (std::string& field : fields) {
    if (field.empty()) {
      field = is_alone ? message(name) : message(name, "_", ++number);
    } else if (is_prefix) {
      field = message(name, "_", field);
    }
  }
}

MRJOIN_ON_DEMAND std::vector<std::string> FieldNames::take() {
  if (does_width_vary_) return {};
  Counts seen;
  for (std::string& name : names_) {
    while (counter(seen, name)++ > 0) name += "_right";
  }
  return std::move(names_);
}

}  // namespace mrjoin::detail
