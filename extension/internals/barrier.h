// Holds back an answer that rests on other transactions' rows until those are durable. It is for the answers
// that a caller acts on: a replay, a wallet or an event. Unlike internals/readers.h it needs no statement,
// and it also covers a commit that was asynchronous, whose wait for the standby was cancelled, or that came
// before a restart.
#pragma once

#include "server/server.h"

namespace purse::pg {

class Barrier {
 public:
  // `writer` is the xmin of a row that the answer rests on.
  void add(TransactionId writer);
  // Waits until their commits are on disk and on the synchronous standby.
  void pass() const;

 private:
  bool needed_ = false;
  XLogRecPtr last_commit_ = InvalidXLogRecPtr;
};

}  // namespace purse::pg
