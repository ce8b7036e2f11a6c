// A task's inputs and outputs. It replays what the driver has found out about them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mrjoin/cluster/cluster_storage.hpp"
#include "mrjoin/cluster/task/assignment.hpp"
#include "mrjoin/cluster/task/split_stream.hpp"
#include "mrjoin/cluster/task/task_outputs.hpp"

namespace mrjoin::detail {

class TaskStorage final : public ClusterStorage {
 public:
  // The arguments must outlive this object.
  TaskStorage(Environment& environment, TaskPort& port, const Assignment& assignment, Note& note)
      : ClusterStorage(environment, port.briefing()),
        port_(port),
        briefing_(port.briefing()),
        assignment_(assignment),
        note_(note) {}

  FileSystem& input_files() override { return port_; }

  Listing list(const std::string& path, const TopReader* /*top*/) override {
    const std::size_t number = next_input(path);
    Listing listing = describe(number);
    if (assignment_.input == number && assignment_.file != nullptr) add_own_split(listing);
    return listing;
  }

  std::string local_path(const std::string& /*path*/) override {
    return briefing_.shipped("file", local_files_++);
  }

  Findings once(FunctionRef<Findings()> /*find*/) override {
    if (findings_ == briefing_.findings.size()) throw_diverged();
    return briefing_.findings[findings_++];
  }

  std::size_t next_input() {
    if (inputs_ == briefing_.inputs.size()) throw_diverged();
    return inputs_++;
  }

  ByteStreamPtr open_split() const {
    return std::make_unique<SplitStream>(port_.read({*assignment_.file}, assignment_.split->start),
                                         *assignment_.file, *assignment_.split);
  }

  std::string part_name() const {
    return detail::part_name(port_.is_map() ? 'm' : 'r', assignment_.part);
  }

 private:
  std::size_t next_input(const std::string& path) {
    const std::size_t number = next_input();
    if (briefing_.inputs[number].path != path) throw_diverged();
    return number;
  }

  const ClusterInput& list_files(const std::string& path) override {
    return briefing_.inputs[next_input(path)];
  }

  void add_own_split(Listing& listing) {
    const ClusterFile& file = *assignment_.file;
    own_split_ = {
        .path = file.name, .stream = this, .read_stream = [](const InputLocation& location) {
          return static_cast<const TaskStorage*>(location.stream)->open_split();
        }};
    listing.files.emplace_back(file.described()).open_location = &own_split_;
    if (assignment_.split->start == 0 || !file.layout) return;
    listing.layout = std::make_shared<const Layout>(*file.layout);
    listing.is_bare_text = file.cut.header.empty();
  }

  // The name is not compared, since a lookup file has another in each process.
  Portion plan_tasks(const std::string& /*name*/, std::size_t splits, std::uint64_t /*bytes*/,
                     PlaceOf /*place_of*/) override {
    const std::size_t number = next_input();
    const std::vector<Split>& tasks = briefing_.inputs[number].splits;
    if (tasks.empty() || tasks.back().end_planned != splits) throw_diverged();
    if (assignment_.input != number) return {.inputs = {number}, .count = 0};
    const Split& own = *assignment_.split;
    return {{number}, own.first_planned, own.end_planned - own.first_planned};
  }

  std::unique_ptr<Destination> open_directory(std::size_t number, const Target& target) override {
    return std::make_unique<TaskDirectory>(port_, note_, number, part_name() + target.extension);
  }

  std::unique_ptr<Destination> open_on_driver(std::size_t number, const Target& /*target*/,
                                              const OutputContext& /*context*/) override {
    return std::make_unique<TaskPieces>(port_, note_, number);
  }

  TaskPort& port_;
  const Briefing& briefing_;
  const Assignment& assignment_;
  Note& note_;
  InputLocation own_split_{};
  std::size_t inputs_ = 0;
  std::size_t findings_ = 0;
  std::size_t local_files_ = 0;
};

}  // namespace mrjoin::detail
