// mrjoin: joins of data too big for memory, the MapReduce way.
// `TableJoin`, clusters, other formats and compression each have a header of their own.
#pragma once

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/engine/record_group.hpp"
#include "mrjoin/io/delimited/delimited.hpp"
#include "mrjoin/io/sequence_file/sequence_file.hpp"
#include "mrjoin/io/text/lines.hpp"
#include "mrjoin/join/partitioned.hpp"
#include "mrjoin/join/strategies/auto_join.hpp"
#include "mrjoin/join/strategies/map_side_join.hpp"
#include "mrjoin/join/strategies/merge_join.hpp"
#include "mrjoin/join/strategies/reduce_side_join.hpp"
#include "mrjoin/join/strategies/semi_join.hpp"
#include "mrjoin/mapreduce/descending.hpp"
#include "mrjoin/mapreduce/folds/group_by.hpp"
#include "mrjoin/mapreduce/job.hpp"
#include "mrjoin/mapreduce/join.hpp"
#include "mrjoin/mapreduce/keyed.hpp"
#include "mrjoin/mapreduce/lookup_table.hpp"
#include "mrjoin/mapreduce/output.hpp"
#include "mrjoin/mapreduce/partitioned_output.hpp"
#include "mrjoin/mapreduce/read_as.hpp"
#include "mrjoin/version.hpp"

#include "mrjoin/platform/restore_macros.hpp"
