#include "worker/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "core/error.hpp"

namespace burnish {
namespace {

using Length = std::uint64_t;  // It precedes each message.

}  // namespace

std::pair<Channel, Descriptor> Channel::create() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("create a socket pair");
  }
  return {Channel(Descriptor(ends[0])), Descriptor(ends[1])};
}

bool Channel::send(std::string_view message) {  // NOLINT(readability-make-member-function-const)
  const Length length = message.size();
  const std::string framed =
      std::string(reinterpret_cast<const char*>(&length), sizeof length).append(message);
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

bool Channel::read_some() {
  std::array<char, 65536> chunk;  // NOLINT(*-member-init): recv fills it.
  const ssize_t got = ::recv(socket_.get(), chunk.data(), chunk.size(), 0);
  if (got > 0) received_.append(chunk.data(), static_cast<std::size_t>(got));
  return got > 0 || (got < 0 && errno == EINTR);
}

std::optional<std::string> Channel::take() {
  Length length = 0;
  if (received_.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, received_.data(), sizeof length);
  if (received_.size() - sizeof length < length) return std::nullopt;
  std::string message = received_.substr(sizeof length, length);
  received_.erase(0, sizeof length + length);
  return message;
}

std::optional<std::string> Channel::receive() {
  std::optional<std::string> message = take();
  while (!message && read_some()) message = take();
  return message;
}

}  // namespace burnish
