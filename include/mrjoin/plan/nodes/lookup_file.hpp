// Opening a lookup file, joining with it, and writing one.
#pragma once

#include <memory>
#include <string>

#include "mrjoin/config.hpp"
#include "mrjoin/join/prepared/image.hpp"
#include "mrjoin/plan/steps.hpp"
#include "mrjoin/platform/file_system.hpp"

namespace mrjoin::detail {

struct OpenLookupFile {
  prepared::Image image;
  prepared::Description description;
  FileInfo info;
};

using OpenLookupFilePtr = std::shared_ptr<const OpenLookupFile>;

MRJOIN_ON_DEMAND OpenLookupFilePtr open_lookup_file(const std::string& path,
                                                    const std::string& name);
MRJOIN_ON_DEMAND PlanPtr lookup_file_node(OpenLookupFilePtr file, RecordForm form,
                                          prepared::ValueMapper map_value);

struct LookupFileSettings {
  std::string path;
  prepared::Description description;
  prepared::Indexes indexes;
  prepared::ValueMapper map_value{};  // if it is set, it gives the value to store
};

// `input` is called once the file is open, and may complete the settings.
MRJOIN_ON_DEMAND Counters store_lookup_file(PlanInput input, LookupFileSettings& settings,
                                            Runner& runner);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/plan/nodes/lookup_file-inl.hpp"
#endif
