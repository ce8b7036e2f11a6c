// A reader's items go through a mapper, and come out as records.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "mrjoin/operators/read_items.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

class MappedSource final : public Source {
 public:
  // `name` is what messages call the reader.
  MappedSource(ReaderPtr reader, std::string name, SkippedRows& skipped, const MapperCode& mapper,
               CacheStore& cache, RecordForm form)
      : reader_(std::move(reader)),
        name_(std::move(name)),
        skipped_(skipped),
        mapper_(mapper),
        cache_(cache),
        form_(form) {
    const Properties items = properties_of(*reader_);
    properties_ = items.after_mapping();
    properties_.in_input_order = items.in_input_order;
    properties_.supports_sampling = items.supports_sampling && mapper.is_stateless;
  }

  std::size_t splits() const override { return reader_->splits(); }

  void read(Task& task, const Sink& sink) override {
    TaskState state{task, cache_, {task, sink, form_}, may_be_stored_};
    Mapping mapping(mapper_.make_loop, state);
    read_items(*reader_, name_, skipped_, task, mapping);
  }

 private:
  void expect_probing(ProbedTable& table) override {
    may_be_stored_ = false;
    announce_probing(*reader_, table);
  }

  // Each file gets a new copy of the mapper.
  class Mapping final : public BatchVisitor {
   public:
    Mapping(const MapLoopMaker& make_mapper, TaskState& state)
        : make_mapper_(make_mapper), state_(state) {}

    void begin(Origin& origin) override {
      state_.writer.read_from(origin);
      mapper_ = make_mapper_(state_);
      mapper_->setup();
    }

    void visit(ItemBatch& batch) override {
      state_.writer.borrow_from(batch.lent);
      mapper_->map(batch);
      state_.writer.flush();
      state_.writer.borrow_from({});
    }

    void flush() override { state_.writer.flush(); }

    void end() override {
      mapper_->cleanup();
      state_.writer.flush();
      mapper_.reset();
    }

   private:
    const MapLoopMaker& make_mapper_;
    TaskState& state_;
    std::unique_ptr<MapLoop> mapper_;
  };

  ReaderPtr reader_;
  std::string name_;
  SkippedRows& skipped_;
  const MapperCode& mapper_;
  DistributedCache cache_;
  RecordForm form_;
  bool may_be_stored_ = true;
};

}  // namespace mrjoin::detail
