// The driver's inputs and outputs. What it finds out about them goes into the briefing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/cluster/cluster_storage.hpp"
#include "mrjoin/cluster/driver/driver_outputs.hpp"
#include "mrjoin/cluster/driver/shipment.hpp"
#include "mrjoin/cluster/driver/survey.hpp"

namespace mrjoin::detail {

class DriverStorage final : public ClusterStorage {
 public:
  // The arguments must outlive this object.
  DriverStorage(Environment& environment, Engine& engine, Briefing& briefing, Shipment& shipment,
                bool whole_files)
      : ClusterStorage(environment, briefing),
        engine_(engine),
        briefing_(briefing),
        shipment_(shipment),
        whole_files_(whole_files),
        files_(engine),
        outputs_(environment, engine, files_) {}

  DriverOutputs& outputs() { return outputs_; }
  ClusterFileSystem& input_files() override { return files_; }

  Listing list(const std::string& path, const TopReader* top) override {
    ClusterInput input = find_files(path);
    survey(input, files_, environment(), top, whole_files_ ? unknown_size : briefing_.split_size);
    for (const ClusterFile& file : input.files) {
      if (file.engine_unpacks) packed_.insert(file.name);
    }
    briefing_.inputs.push_back(std::move(input));
    Listing listing = describe(briefing_.inputs.size() - 1);
    listing.all_files = briefing_.inputs.back().described();
    return listing;
  }

  ByteStreamPtr read(const InputFile& file) override {
    return files_.read(
        {{.name = file.path, .size = file.size(), .engine_unpacks = packed_.contains(file.path)}});
  }

  std::string local_path(const std::string& path) override {
    const FileInfo info = required_info(path);
    const std::string name = briefing_.shipped("file", copied_.size());
    protect(copied_.emplace_back(path));
    shipment_.send_to_all(shipment_.write(name, *files_.read({{path, info.size}})));
    return shipment_.path(name);
  }

  Findings once(FunctionRef<Findings()> find) override {
    return briefing_.findings.emplace_back(find());
  }

  // Declares an input that is also a local file, so that no output on this machine replaces it.
  void protect(const std::string& name) {
    const std::string path = name.substr(name.starts_with("file:") ? 5 : 0);
    if (const auto info = try_info(environment().files(), path)) {
      environment().declare_input(*info, name);
    }
  }

 private:
  FileInfo required_info(const std::string& path) {
    std::error_code error;
    const FileInfo info = files_.info(path, error);
    throw_if(error, "open", path);
    if (info.kind == FileInfo::folder) throw IoError("open", path, std::errc::is_a_directory);
    return info;
  }

  ClusterInput find_files(const std::string& path) {
    ClusterInput input = list_on_cluster(files_, environment(), path);
    for (const ClusterFile& file : input.files) protect(file.name);
    return input;
  }

  const ClusterInput& list_files(const std::string& path) override {
    const ClusterInput& input = briefing_.inputs.emplace_back(find_files(path));
    engine_.expect(input.files);
    return input;
  }

  // Gives each task a range of splits. The ranges are about equal in size, and there is at least
  // one.
  Portion plan_tasks(const std::string& name, std::size_t splits, std::uint64_t bytes,
                     PlaceOf place_of) override {
    const std::uint64_t step = briefing_.split_size;
    const std::uint64_t tasks = (bytes - std::min(bytes, step / 10)) / step + 1;
    const std::uint64_t share = bytes / tasks + 1;
    std::uint64_t before = 0;  // the bytes of the earlier splits
    std::uint64_t current = 0;
    ClusterInput input{.path = name, .size_hint = bytes, .splits = {Split()}};
    for (std::size_t number = 0; number < splits; ++number) {
      const Reader::Place place = place_of(number);
      // A split goes to the task in whose share its middle lies.
      const std::uint64_t own = (before + place.size / 2) / share;
      if (number > 0 && own != current) input.splits.push_back({.first_planned = number});
      current = own;
      before += place.size;
      Split& task = input.splits.back();
      if (task.first_planned == number && !place.file.empty()) {
        task.file = input.files.size();
        task.start = task.end = place.offset;
        input.files.push_back({place.file});
      }
      task.end += place.size;
      task.end_planned = number + 1;
    }
    briefing_.inputs.push_back(std::move(input));
    return {.inputs = {briefing_.inputs.size() - 1}, .count = 0};
  }

  std::unique_ptr<Destination> open_directory(std::size_t number, const Target& target) override {
    return outputs_.open_directory(number, target);
  }

  std::unique_ptr<Destination> open_on_driver(std::size_t /*number*/, const Target& target,
                                              const OutputContext& context) override {
    std::unique_ptr<Destination> output = outputs_.open_here(target, context);
    for (const std::string& path : copied_) protect(path);
    return output;
  }

  Engine& engine_;
  Briefing& briefing_;
  Shipment& shipment_;
  bool whole_files_;
  ClusterFileSystem files_;
  DriverOutputs outputs_;
  std::set<std::string> packed_;     // the files that the engine unpacks
  std::vector<std::string> copied_;  // for `local_path`
};

}  // namespace mrjoin::detail
