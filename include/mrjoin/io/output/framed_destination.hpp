#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/io/output/output_format.hpp"

namespace mrjoin::detail {

// Passes each file's pieces through a format's file writer, which `make(sink)` returns. A writer
// lives only from its file's first piece to its end, so there may be any number of parts.
template <class Make>
class FramedDestination final : public Destination {
 public:
  FramedDestination(std::unique_ptr<Destination> inner, Make make)
      : inner_(std::move(inner)), make_(std::move(make)) {}

  void begin(std::string_view header, std::size_t parts, char phase) override {
    inner_->begin(header, parts, phase);
    files_.resize(separates_parts() ? parts : 1);
  }

  bool is_live() const override { return inner_->is_live(); }
  bool separates_parts() const override { return inner_->separates_parts(); }

  void write(std::size_t part, std::string_view piece) override {
    open(separates_parts() ? part : 0).writer.add(piece);
  }

  void end_part(std::size_t part) override {
    if (files_[part].has_ended) return;
    open(part).writer.finish();
    files_[part] = {nullptr, true};
  }

  void prepare() override {
    for (std::size_t part = 0; part < files_.size(); ++part) end_part(part);
    inner_->prepare();
  }
  void commit() override { inner_->commit(); }
  void prepare_undo() override { inner_->prepare_undo(); }
  void undo() noexcept override { inner_->undo(); }

 private:
  class Sink final : public formats::FileSink {
   public:
    Sink(Destination& destination, std::size_t part) : destination_(destination), part_(part) {}
    void write(std::string_view bytes) override { destination_.write(part_, bytes); }

   private:
    Destination& destination_;
    std::size_t part_;
  };

  struct OpenFile {
    OpenFile(Destination& destination, std::size_t part, const Make& make)
        : sink(destination, part), writer(make(sink)) {}

    Sink sink;
    std::invoke_result_t<const Make&, formats::FileSink&> writer;
  };

  struct FileState {
    std::unique_ptr<OpenFile> open;
    bool has_ended = false;
  };

  OpenFile& open(std::size_t part) {
    std::unique_ptr<OpenFile>& file = files_[part].open;
    if (!file) file = std::make_unique<OpenFile>(*inner_, part, make_);
    return *file;
  }

  std::unique_ptr<Destination> inner_;
  Make make_;
  std::vector<FileState> files_;
};

}  // namespace mrjoin::detail
