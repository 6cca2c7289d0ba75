// The usual lock on one Redis server: SET NX PX with a token, and a script that deletes the key
// only for that token.
#pragma once

#include <hiredis/hiredis.h>

#include <memory>
#include <string>
#include <vector>

#include "driver/load.h"

namespace bench {

class RedisLock {
 public:
  explicit RedisLock(int port);

  // Polls for up to 3 s, backing off with jitter. The lock lapses after 5 s.
  bool acquire(const std::string& name, const std::string& token, OrderSource& jitter);
  void release(const std::string& name, const std::string& token);

 private:
  using Reply = std::unique_ptr<redisReply, void (*)(void*)>;
  Reply command(std::vector<const char*> words);

  std::unique_ptr<redisContext, void (*)(redisContext*)> redis_;
  std::string release_script_;
};

}  // namespace bench
