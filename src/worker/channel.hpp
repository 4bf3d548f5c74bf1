// One end of a socket that carries whole messages.
#pragma once

#include <optional>
#include <string>

#include "core/files.hpp"

namespace burnish {

class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // Makes a pair, and gives the other end's descriptor for a child.
  static std::pair<Channel, Descriptor> create();

  int descriptor() const { return socket_.get(); }

  bool send(std::string_view message);  // False if the other end has gone; so is the next.
  bool read_some();                     // Blocks unless the descriptor is readable.
  std::optional<std::string> take();    // A message that has been read in full.
  std::optional<std::string> receive();

 private:
  Descriptor socket_;
  std::string received_;
};

}  // namespace burnish
