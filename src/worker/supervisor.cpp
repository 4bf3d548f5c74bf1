#include "worker/supervisor.hpp"

#include <poll.h>

namespace burnish {

void Supervisor::wait() {
  constexpr int longest_wait_ms = 50;
  std::vector<pollfd> sockets;
  sockets.reserve(helpers_.size());
  for (const Helper* helper : helpers_) {
    sockets.push_back({.fd = helper->is_working() ? helper->channel_->descriptor() : -1,
                       .events = POLLIN,
                       .revents = 0});
  }
  ::poll(sockets.data(), sockets.size(), longest_wait_ms);
  for (std::size_t at = 0; at < sockets.size(); ++at) {
    if (sockets[at].revents != 0) helpers_[at]->read_reply();
  }
  if (since_inspection_.elapsed() >= Watchdog::interval) enforce_limits();
  for (const auto& listener : listeners_) listener();
  if (lookout_) lookout_();
}

void Supervisor::enforce_limits() {
  since_inspection_ = {};
  std::map<pid_t, GroupUsage> usage;
  for (const Helper* helper : helpers_) {
    if (helper->is_working() && !helper->is_paused_) usage[helper->process_] = {};
  }
  if (usage.empty()) return;
  read_usage(usage);
  for (Helper* helper : helpers_) {
    if (const auto found = usage.find(helper->process_); found != usage.end()) {
      helper->enforce_limits(found->second);
    }
  }
}

}  // namespace burnish
