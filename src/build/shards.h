#pragma once

#include <span>

#include "build/builder.h"

// The file that each part of a build leaves for --merge. Each function throws UsageError.
namespace shale::build {

using options::Shard;

// `origin` is the text of the manifest, and the flags that the shards of one build must agree on.
void write_shard(const Plan& plan, std::span<const Built> table, Shard shard,
                 const std::string& origin, const Files& files);

// Fills `table`. The shards must have seen the same sources as each other, and as are here now.
void merge_shards(const Plan& plan, std::span<Built> table, u32 count, const std::string& origin,
                  Files& files);

// So that a later merge cannot take it for a new one.
void remove_shard(const Plan& plan, Shard shard);

}  // namespace shale::build
