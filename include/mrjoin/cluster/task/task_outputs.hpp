// A task's part of the run's outputs. driver/driver_outputs.hpp has the other side.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/cluster/pages.hpp"
#include "mrjoin/cluster/task/task_port.hpp"
#include "mrjoin/io/output/file_names.hpp"

namespace mrjoin::detail {

// One file, which is added to the task's note. Output 0 has one open at a time.
class TaskFile final : public Destination {
 public:
  TaskFile(TaskPort& port, Note& note, std::size_t output, const std::string& name)
      : port_(port), stored_(output == 0 ? "" : message("outputs/", platform::random_bits())) {
    note.files.push_back({output, name, stored_});
    if (output == 0) port.send(Frame::part, name);
  }

  void write(std::size_t /*part*/, std::string_view piece) override {
    if (piece.empty()) return;
    stored_.empty() ? port_.send(Frame::data, piece) : port_.append(stored_, piece);
  }

  void commit() override {
    if (!stored_.empty()) port_.append(stored_, {});
  }

 private:
  TaskPort& port_;
  std::string stored_;
};

// Every task replays the start of a further output, so that gets a file only with its first piece.
class TaskDirectory final : public Destination {
 public:
  // `name` is that of the task's part.
  TaskDirectory(TaskPort& port, Note& note, std::size_t output, std::string name)
      : port_(port), note_(note), output_(output), name_(std::move(name)) {}

  void begin(std::string_view header, std::size_t /*parts*/, char /*phase*/) override {
    header_ = header;
    if (output_ == 0) write(0, {});
  }

  void write(std::size_t /*part*/, std::string_view piece) override {
    if (!file_) {
      file_ = std::make_unique<TaskFile>(port_, note_, output_, name_);
      file_->write(0, header_);
    }
    file_->write(0, piece);
  }

  std::unique_ptr<Destination> open_folder(const std::string& folder, char /*phase*/) override {
    return std::make_unique<TaskFile>(port_, note_, output_, path_in(folder, name_));
  }

  void prepare() override {
    if (file_) file_->commit();
  }
  void commit() override {}

 private:
  TaskPort& port_;
  Note& note_;
  std::size_t output_;
  std::string name_;
  std::string header_;
  std::unique_ptr<Destination> file_;
};

// Stores the pieces of an output that the driver writes, each as a page.
class TaskPieces final : public Destination {
 public:
  TaskPieces(TaskPort& port, Note& note, std::size_t output) : file_(port, note, output, "") {}

  void begin(std::string_view /*header*/, std::size_t /*parts*/, char /*phase*/) override {}

  void write(std::size_t /*part*/, std::string_view piece) override {
    file_.write(0, front_of_page(piece).view());
    file_.write(0, piece);
  }

  void prepare() override { file_.prepare(); }
  void commit() override {}

 private:
  TaskDirectory file_;
};

}  // namespace mrjoin::detail
