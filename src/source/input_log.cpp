#include "source/input_log.h"

#include <mutex>
#include <optional>
#include <set>

#include "os/files.h"

namespace shale::input_log {
namespace {

constinit std::mutex log_mutex;
constinit std::optional<std::set<std::string>> logged_identities;

}  // namespace

void start() {
  const std::lock_guard lock(log_mutex);
  logged_identities.emplace();
}

void add(const std::string& identity) {
  const std::lock_guard lock(log_mutex);
  if (logged_identities && !identity.empty()) logged_identities->insert(identity);
}

bool has(const std::string& path) {
  const std::string identity = os::identity_of_regular_file(path);
  const std::lock_guard lock(log_mutex);
  return logged_identities && logged_identities->contains(identity);
}

}  // namespace shale::input_log
