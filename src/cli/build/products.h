#pragma once

#include <span>

#include "cli/build/builder.h"

// What is written once every permutation is there. Each function throws UsageError.
namespace shale::cli::build {

struct Shard {
  u32 index = 0, count = 1;
};

// The index and the header. Outputs that are no longer listed go.
void write_products(const Plan& plan, std::span<const Built> table);

// `origin` is the text of the manifest, and what else the shards of one build must agree on.
void write_shard(const Plan& plan, std::span<const Built> table, Shard shard,
                 const std::string& origin);
void read_shard(const Plan& plan, std::span<Built> table, Shard shard, const std::string& origin);

// So that a later merge cannot take it for a new one.
void remove_shard(const Plan& plan, Shard shard);

}  // namespace shale::cli::build
