#pragma once

#include <optional>
#include <span>

#include "workloads/fibers/channel.h"
#include "workloads/fibers/loopback.h"
#include "workloads/server/cache.h"

namespace tare::server {

// Joins a client to its handler. Two unbuffered channels carry the heap objects themselves; a
// socket carries their bytes. Either way a request and a response are each made in the heap once.
template <class Self>
class Connection {
 public:
  // Over TCP if `loopback` is not null.
  Connection(Self& self, fibers::Loopback* loopback) : requests_(self), responses_(self) {
    if (loopback == nullptr) return;
    auto ends = loopback->connect(self);
    client_end_.emplace(std::move(ends.client));
    server_end_.emplace(std::move(ends.server));
  }

  // Called by the client.
  void call(Self& self, Request request, Reply& reply) {
    if (client_end_) {
      client_end_->write_all(self, std::as_bytes(std::span(&request, 1)));
      read(self, *client_end_, reply);
    } else {
      requests_.send(self, make_request(self, request));
      Root<Record> response(self);
      responses_.receive(self, response);
      flatten(self, response.get(), reply);
    }
  }

  // These two are called by the handler.
  void receive(Self& self, Root<Request>& into) {
    if (server_end_) {
      Request request{};
      read(self, *server_end_, request);
      into.set(make_request(self, request));
    } else {
      requests_.receive(self, into);
    }
  }
  void respond(Self& self, Record* response) {
    if (server_end_) {
      Reply reply;
      flatten(self, response, reply);
      server_end_->write_all(self, std::as_bytes(std::span(&reply, 1)));
    } else {
      responses_.send(self, response);
    }
  }
  // Closes the handler's end first. The end that closes first keeps its port for a minute. The
  // handlers share one port, whereas the clients of a few runs would use up every port.
  void hang_up() noexcept { server_end_.reset(); }

 private:
  static Request* make_request(Self& self, Request value) {
    auto* request = make<Request>(self);
    *request = value;
    return request;
  }

  template <class Message>
  static void read(Self& self, fibers::Descriptor& from, Message& into) {
    if (!from.read_all(self, std::as_writable_bytes(std::span(&into, 1)))) {
      throw CheckFailure("a connection closed before its last request was answered");
    }
  }

  fibers::ObjectChannel<Request, Self> requests_;
  fibers::ObjectChannel<Record, Self> responses_;
  std::optional<fibers::Descriptor> client_end_;
  std::optional<fibers::Descriptor> server_end_;
};

}  // namespace tare::server
