// Writes and merges the files in which each shard of a build records its outputs. Each function
// throws UsageError.
#pragma once

#include <span>
#include <string>

#include "build/builder.h"

namespace shale::build {

using options::Shard;

// `origin` is what all the shards of one build must agree on: the text of the manifest, and the
// flags that change the outputs.
void write_shard(const Plan& plan, std::span<const Built> table, Shard shard,
                 const std::string& origin, const Files& files);

// Fills `table` from the files of `count` shards. All shards must have been built from the same
// sources. A source that also exists on this machine must match too.
void merge_shards(const Plan& plan, std::span<Built> table, u32 count, const std::string& origin,
                  Files& files);

// Deletes a shard's file, so that a later merge cannot mistake it for a new one.
void remove_shard(const Plan& plan, Shard shard);

}  // namespace shale::build
