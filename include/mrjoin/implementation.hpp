// The engine, for a program that defines MRJOIN_COMPILED. One of its source files includes this
// first, or the compiler is given it as a source file. The CMake target mrjoin::compiled does that.
#ifndef MRJOIN_IMPLEMENTATION_HPP
#define MRJOIN_IMPLEMENTATION_HPP

#ifndef MRJOIN_COMPILED
#ifdef MRJOIN_INLINE
#error "mrjoin: define MRJOIN_COMPILED for every source file, or include this header first"
#endif
#define MRJOIN_COMPILED
#endif

#include "mrjoin/cluster/main-inl.hpp"
#include "mrjoin/core/memory/buffer-inl.hpp"
#include "mrjoin/core/messages/error-inl.hpp"
#include "mrjoin/core/messages/escape-inl.hpp"
#include "mrjoin/core/messages/message-inl.hpp"
#include "mrjoin/core/run/task-inl.hpp"
#include "mrjoin/engine/cache/distributed_cache-inl.hpp"
#include "mrjoin/engine/dataset-inl.hpp"
#include "mrjoin/engine/engine_runner-inl.hpp"
#include "mrjoin/engine/record_group-inl.hpp"
#include "mrjoin/engine/record_log-inl.hpp"
#include "mrjoin/engine/stage-inl.hpp"
#include "mrjoin/io/delimited/delimited-inl.hpp"
#include "mrjoin/io/delimited/row-inl.hpp"
#include "mrjoin/io/input/input_format-inl.hpp"
#include "mrjoin/io/output/output-inl.hpp"
#include "mrjoin/io/range/range-inl.hpp"
#include "mrjoin/io/sequence_file/encoder-inl.hpp"
#include "mrjoin/io/sequence_file/sequence_file-inl.hpp"
#include "mrjoin/io/text/columns-inl.hpp"
#include "mrjoin/io/text/lines-inl.hpp"
#include "mrjoin/io/text_output/line_buffer-inl.hpp"
#include "mrjoin/io/text_output/text_format-inl.hpp"
#include "mrjoin/io/values/time_text-inl.hpp"
#include "mrjoin/join/inexact/index_join-inl.hpp"
#include "mrjoin/join/join_writer-inl.hpp"
#include "mrjoin/join/partitioned-inl.hpp"
#include "mrjoin/join/strategies/auto_join-inl.hpp"
#include "mrjoin/join/strategies/built_in_strategy-inl.hpp"
#include "mrjoin/join/strategies/map_side_join-inl.hpp"
#include "mrjoin/join/strategies/reduce_side_join-inl.hpp"
#include "mrjoin/join/strategies/semi_join-inl.hpp"
#include "mrjoin/operators/record_writer-inl.hpp"
#include "mrjoin/plan/nodes/lookup-inl.hpp"
#include "mrjoin/plan/pulled_run-inl.hpp"
#include "mrjoin/plan/steps-inl.hpp"
#include "mrjoin/platform/local_file_system-inl.hpp"
#include "mrjoin/report/report-inl.hpp"
#include "mrjoin/table_join-inl.hpp"

#endif
