// Notices that a device was throttled or shared while it was timed. It only ever reads.
#pragma once

#include "device/device.hpp"

namespace burnish {

struct Disturbance {
  bool throttled = false;
  bool shared = false;

  void add(const Disturbance& more) {
    throttled = throttled || more.throttled;
    shared = shared || more.shared;
  }
};

class Monitor : public Pinned {
 public:
  virtual void start() {}
  virtual Disturbance finish() { return {}; }
};

// Where nothing can be read, the monitor reports nothing.
std::unique_ptr<Monitor> make_monitor(const DeviceInfo& device);

}  // namespace burnish
