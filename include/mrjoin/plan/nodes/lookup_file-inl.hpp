#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/join/prepared/side.hpp"
#include "mrjoin/join/prepared/writer.hpp"
#include "mrjoin/operators/output/stored_records_loop.hpp"
#include "mrjoin/plan/execution.hpp"
#include "mrjoin/plan/nodes/lookup_file.hpp"
#include "mrjoin/platform/mapped_file.hpp"

namespace mrjoin::detail {

template <OnDemand... None>
class LookupFileNode final : public PlanNode {
 public:
  LookupFileNode(OpenLookupFilePtr file, RecordForm form, prepared::ValueMapper map_value)
      : file_(std::move(file)),
        side_(JoinSide{form.side.value_or(0)}),
        map_value_(std::move(map_value)) {
    if (file_->description.has_doubtful_keys && form.doubtful_keys != nullptr) {
      form.doubtful_keys->add_unknown(side_);
    }
  }

  std::string name() const override { return printable(file_->image.name()); }
  TextKeys text_keys() const override { return file_->description.text_keys; }

  void prepare(EngineRunner& runner) override {
    const prepared::Image& image = file_->image;
    runner.environment().declare_input(file_->info, image.name());
    const std::string own = message(image.footer().own_checksum, " ", file_->info.size);
    if (runner.storage().once([&] { return Findings{own}; })[0] != own) {
      throw InputError(image.name(), 0,
                       "a task has another file of this name than the driver; open it at "
                       "Runner::local_path");
    }
    portion_ =
        runner.storage().divide(name(), image.splits(), image.start_of_split(image.splits()));
  }

  NodeOutput open(std::span<NodeOutput> /*inputs*/, EngineRunner& /*runner*/) override {
    return {.records = std::make_shared<prepared::Side<None...>>(file_->image, side_, map_value_,
                                                                 portion_)};
  }

  Forecast forecast(std::span<const Properties> /*inputs*/,
                    EngineRunner& /*runner*/) const override {
    return {prepared::Side<None...>(file_->image, side_, {}).properties()};
  }

 private:
  OpenLookupFilePtr file_;
  JoinSide side_;
  prepared::ValueMapper map_value_;
  Portion portion_;
};

// Receives stored records, and writes them to the file with their indexes.
template <OnDemand... None>
class LookupFileDestination final : public Destination {
 public:
  // `describe` is called after the last record. The settings must outlive this object.
  LookupFileDestination(std::unique_ptr<Destination> file, const LookupFileSettings& settings,
                        std::function<prepared::Description()> describe, EngineRunner& runner)
      : file_(std::move(file)),
        settings_(settings),
        describe_(std::move(describe)),
        runner_(runner) {}

  void begin(std::string_view /*header*/, std::size_t /*parts*/, char phase) override {
    file_->begin({}, 1, phase);
    writer_.emplace(runner_, settings_.indexes,
                    [this](std::string_view bytes) { file_->write(0, bytes); });
  }

  void write(std::size_t /*part*/, std::string_view piece) override {
    stored::for_each(piece, [&](Record record) {
      if (settings_.map_value) record.value = settings_.map_value(record.value);
      writer_->add(record);
    });
  }

  void prepare() override {
    writer_->finish(describe_());
    file_->prepare();
  }
  void commit() override { file_->commit(); }
  void prepare_undo() override { file_->prepare_undo(); }
  void undo() noexcept override { file_->undo(); }

 private:
  std::unique_ptr<Destination> file_;
  const LookupFileSettings& settings_;
  std::function<prepared::Description()> describe_;
  EngineRunner& runner_;
  std::optional<prepared::Writer<None...>> writer_;
};

MRJOIN_ON_DEMAND OpenLookupFilePtr open_lookup_file(const std::string& path,
                                                    const std::string& name) {
  std::error_code error;
  const auto mapped = std::make_shared<const platform::MappedFile>(path, error);
  throw_if(error, "open", name);
  prepared::Image image(name, mapped->bytes(), mapped);
  prepared::Description description = image.description();
  return std::make_shared<const OpenLookupFile>(
      OpenLookupFile{std::move(image), std::move(description), mapped->info()});
}

MRJOIN_ON_DEMAND PlanPtr lookup_file_node(OpenLookupFilePtr file, RecordForm form,
                                          prepared::ValueMapper map_value) {
  return std::make_shared<LookupFileNode<>>(std::move(file), form, std::move(map_value));
}

MRJOIN_ON_DEMAND Counters store_lookup_file(PlanInput input, LookupFileSettings& settings,
                                            Runner& runner) {
  DoubtfulKeys doubtful_keys;
  PlanPtr plan;
  const auto describe = [&] {
    settings.description.has_doubtful_keys = doubtful_keys.is_seen(JoinSide::left);
    settings.description.text_keys = plan->text_keys();
    return settings.description;
  };
  const auto open = [&](EngineRunner& engine, const Target& target, OutputState& state) {
    engine.require_shared_memory("write a lookup file", "write it on one machine");
    return std::make_unique<LookupFileDestination<>>(
        engine.storage().open(target, OutputContext(state)), settings, describe, engine);
  };
  return engine_of(runner).environment().wording_errors([&] {
    Execution execution(
        engine_of(runner),
        shared<RunOutput>(OutputCode{file_at(settings.path), StoredRecordsLoop<>::make, {}, open}));
    plan = map_only_node(input({.side = 0, .doubtful_keys = &doubtful_keys}));
    Counters counters = execution.write(*plan);
    execution.outputs().commit();
    return counters;
  });
}

}  // namespace mrjoin::detail
