// The driver's side of a run's outputs, whose rows the tasks write.
//
// The last job commits the parts of the run's own output. Tasks write any other output to files of
// their attempt's own, in the scratch folder. The driver takes only those that a note names.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/cluster/driver/cluster_file_system.hpp"
#include "mrjoin/cluster/pages.hpp"
#include "mrjoin/io/output/file_names.hpp"

namespace mrjoin::detail {

class DriverOutputs {
 public:
  DriverOutputs(Environment& environment, Engine& engine, BridgedFiles& files)
      : environment_(environment), engine_(engine), files_(files) {}

  // These two are empty until the run's own output is open.
  const std::string& folder() const { return folder_; }
  const std::string& scratch() const { return scratch_; }

  // `messages` is the folder of the task's job.
  void add(const Note& note, const std::string& messages) {
    for (WrittenFile file : note.files) {
      if (!file.stored.empty()) file.stored = path_in(messages, file.stored);
      written_.at(file.output).push_back(std::move(file));
    }
  }

  std::unique_ptr<Destination> open_directory(std::size_t number, const Target& target) {
    // With its slash, even s3a://bucket is the root of a file system.
    const std::string folder = target.path.substr(0, target.path.find_last_not_of('/') + 1) + "/";
    const std::string scratch = folder + hidden_name();
    require_vacant(folder, target.path);
    engine_.claim(folder, scratch);
    require_apart(folder, target.path);
    if (number == 0) {
      folder_ = folder;
      scratch_ = scratch;
    }
    return std::make_unique<Directory>(*this, written_.emplace_back(), folder, target.extension);
  }

  std::unique_ptr<Destination> open_here(const Target& target, const OutputContext& context) {
    if (target.path.find("://") != std::string::npos) {
      refuse_on_cluster(message("write the file ", printable(target.path)),
                        "a single file is put together on this machine, so give it a local path");
    }
    return std::make_unique<Gathered>(
        *this, written_.emplace_back(),
        target.framed(target.open_here(environment_, target), context));
  }

 private:
  class Directory final : public Destination {
   public:
    Directory(DriverOutputs& outputs, const std::vector<WrittenFile>& written, std::string folder,
              std::string extension)
        : outputs_(outputs),
          written_(written),
          folder_(std::move(folder)),
          extension_(std::move(extension)) {}

    // The driver has no rows, so what it writes is a part without any.
    void begin(std::string_view header, std::size_t /*parts*/, char phase) override {
      empty_name_ = part_name(phase, 0) + extension_;
      empty_part_ = header;
    }
    void write(std::size_t /*part*/, std::string_view piece) override { empty_part_ += piece; }

    void prepare() override {
      std::set<std::string> folders;
      for (const WrittenFile& file : written_) {
        if (!file.stored.empty()) outputs_.engine_.move(file.stored, folder_ + file.name);
        if (file.name.find('/') != std::string::npos) folders.insert(folder_of(file.name));
      }
      if (!folders.empty()) outputs_.environment_.count("partitions", folders.size());
      if (written_.empty() && !empty_name_.empty()) {
        outputs_.engine_.create(folder_ + empty_name_, empty_part_);
      }
    }

    void commit() override { outputs_.note_commit(); }

   private:
    DriverOutputs& outputs_;
    const std::vector<WrittenFile>& written_;
    std::string folder_;
    std::string extension_;
    std::string empty_name_;
    std::string empty_part_;
  };

  // Passes the tasks' pieces to a destination on this machine.
  class Gathered final : public Destination {
   public:
    Gathered(DriverOutputs& outputs, const std::vector<WrittenFile>& written,
             std::unique_ptr<Destination> local)
        : outputs_(outputs), written_(written), local_(std::move(local)) {}

    void begin(std::string_view header, std::size_t /*parts*/, char phase) override {
      local_->begin(header, 1, phase);
    }
    void write(std::size_t /*part*/, std::string_view piece) override { local_->write(0, piece); }

    void prepare() override {
      for (const WrittenFile& file : written_) {
        for_each_page(outputs_.files_.read({{file.stored, unknown_size}}),
                      [&](std::string_view piece) { write(0, piece); });
      }
      local_->prepare();
    }

    void commit() override {
      local_->commit();
      outputs_.note_commit();
    }
    void prepare_undo() override { local_->prepare_undo(); }
    void undo() noexcept override { local_->undo(); }

   private:
    DriverOutputs& outputs_;
    const std::vector<WrittenFile>& written_;
    std::unique_ptr<Destination> local_;
  };

  // The folders are published in one step, after the files on this machine, which can be taken
  // back.
  void note_commit() {
    if (++commits_ == written_.size()) engine_.publish();
  }

  void require_vacant(const std::string& folder, const std::string& name) {
    const std::vector<Engine::Entry> found = engine_.list(folder);
    if (!found.empty() && !found[0].is_directory) {
      throw IoError("write to", name, std::errc::not_a_directory);
    }
    if (found.size() > 1) throw not_empty_error(name, found[1].name);
  }

  // Readers of a directory would take an output inside it for a part.
  void require_apart(const std::string& folder, const std::string& name) {
    const std::vector<Engine::Entry> found = engine_.list(folder);
    const std::string own = found.empty() ? folder : path_in(found[0].name, "");
    for (const std::string& other : claimed_) {
      if (!own.starts_with(other)) continue;
      throw UsageError(message("the output ", printable(name), " is inside the output ",
                               printable(other), ": put it beside that"));
    }
    claimed_.push_back(own);
  }

  Environment& environment_;
  Engine& engine_;
  BridgedFiles& files_;
  std::string folder_;
  std::string scratch_;  // a hidden folder in that
  std::vector<std::string> claimed_;
  std::size_t commits_ = 0;
  std::deque<std::vector<WrittenFile>> written_;  // for each output, in the order of the tasks
};

}  // namespace mrjoin::detail
