// What the driver and a task must do alike with inputs and outputs, so that they number them alike.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/io/files/storage.hpp"
#include "mrjoin/io/input/input_format.hpp"

namespace mrjoin::detail {

[[noreturn]] inline void refuse_on_cluster(std::string_view what, std::string_view instead) {
  throw UsageError(message("a cluster cannot ", what, ": ", instead));
}

// Reads this process's portion of another reader's splits.
class PortionReader final : public Reader {
 public:
  PortionReader(ReaderPtr whole, Portion portion, std::uint64_t size)
      : whole_(std::move(whole)), portion_(std::move(portion)) {
    properties_ = {.size = size, .ordered = true, .lineage = {portion_.inputs}};
  }

  std::size_t splits() const override { return portion_.splits_of(whole_->splits()); }

  void read(ReadTask& task) override {
    portion_.restrict(task_of(task), [&] { whole_->read(task); });
  }

 private:
  void expect_probing(ProbedTable& table) override { announce_probing(*whole_, table); }

  ReaderPtr whole_;
  Portion portion_;
};

class ClusterStorage : public Storage {
 public:
  // The briefing must outlive this object. The driver's grows as it lists inputs.
  ClusterStorage(Environment& environment, const Briefing& briefing)
      : Storage(environment), briefing_(briefing) {}

  ReaderPtr share(const std::string& name, FunctionRef<ReaderPtr()> open) final {
    cut_inputs_.clear();
    listed_bytes_ = 0;
    ReaderPtr reader = open();
    const Properties known = properties_of(*reader);
    if (!known.lineage.inputs.empty()) return reader;
    const std::size_t splits = reader->splits();
    // The number of tasks goes by the size, so it must have one.
    const bool has_size = known.size != unknown_size;
    const std::uint64_t size = has_size            ? known.size
                               : listed_bytes_ > 0 ? listed_bytes_
                                                   : splits * mib;
    // A format that wraps a reader of text has just this task's piece of it already.
    if (cut_inputs_.size() == 1) {
      return std::make_shared<PortionReader>(reader, Portion{cut_inputs_}, size);
    }
    if (!cut_inputs_.empty() || known.useful_workers > std::max<std::size_t>(splits, 1)) {
      refuse_on_cluster("read " + name, "its format must know all its splits once it is open");
    }
    const auto place_of = [&](std::size_t split) { return reader->place_of(split); };
    return std::make_shared<PortionReader>(
        reader, has_size ? plan_tasks(name, splits, size, place_of) : divide(name, splits, size),
        size);
  }

  InputFiles list_whole(const std::string& path) final {
    const ClusterInput& input = list_files(path);
    listed_bytes_ += input.size_hint;
    return input.described();
  }

  Portion divide(const std::string& name, std::size_t splits, std::uint64_t bytes) final {
    return plan_tasks(name, splits, bytes,
                      [&](std::size_t /*split*/) { return Reader::Place{.size = bytes / splits}; });
  }

  std::unique_ptr<Destination> open(const Target& target, const OutputContext& context) final {
    const std::size_t number = outputs_++;
    const bool is_in_memory = target.kind == Target::container || target.kind == Target::callback;
    if (is_in_memory || (number == 0 && target.kind != Target::directory)) {
      const std::string_view kind = target.kind == Target::file        ? "one file"
                                    : target.kind == Target::container ? "a container"
                                    : target.kind == Target::callback  ? "a callback"
                                                                      : "a pipe or standard output";
      refuse_on_cluster(message("write to ", kind),
                        message("each task writes a part, so use ", Option::output_dir));
    }
    return target.kind == Target::directory ? target.framed(open_directory(number, target), context)
                                            : open_on_driver(number, target, context);
  }

  std::uint64_t nonce() final { return rehash(hash_bytes(briefing_.name), outputs_); }

 protected:
  using PlaceOf = FunctionRef<Reader::Place(std::size_t)>;

  // Describes an input that the driver cuts into pieces of files.
  Listing describe(std::size_t number) {
    const ClusterInput& input = briefing_.inputs[number];
    cut_inputs_.push_back(number);
    listed_bytes_ += input.size_hint;
    Listing listing{.number = number, .size_hint = input.size_hint};
    if (input.first_layout) {
      const ClusterFile& first = input.files[input.first_file];
      listing.first = std::make_shared<const TextFile>(TextFile{
          first.described(), first.name, std::make_shared<const Layout>(*input.first_layout)});
    }
    return listing;
  }

 private:
  // Numbers the files of a path as an input that no task is started for.
  virtual const ClusterInput& list_files(const std::string& path) = 0;
  // Numbers an input whose format has planned its splits, and returns this process's portion.
  virtual Portion plan_tasks(const std::string& name, std::size_t splits, std::uint64_t bytes,
                             PlaceOf place_of) = 0;

  // Output 0 is the run's own, which the last job commits.
  virtual std::unique_ptr<Destination> open_directory(std::size_t number, const Target& target) = 0;
  // Opens an output that the driver writes on its machine, from the pieces of all tasks.
  virtual std::unique_ptr<Destination> open_on_driver(std::size_t number, const Target& target,
                                                      const OutputContext& context) = 0;

  const Briefing& briefing_;
  std::vector<std::size_t> cut_inputs_;  // those that the format which is being opened has listed
  std::uint64_t listed_bytes_ = 0;       // of all the files that it has listed
  std::size_t outputs_ = 0;
};

}  // namespace mrjoin::detail
