// See redis_lock.h.
#include "designs/redis_lock.h"

#include <algorithm>
#include <stdexcept>

#include "driver/measure.h"

namespace bench {

using namespace std::chrono_literals;

RedisLock::RedisLock(int port) : redis_(redisConnect("127.0.0.1", port), redisFree) {
  if (redis_ == nullptr || redis_->err != 0) throw std::runtime_error("cannot connect to Redis");
  const char* script =
      "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end "
      "return 0";
  release_script_ = command({"SCRIPT", "LOAD", script})->str;
}

bool RedisLock::acquire(const std::string& name, const std::string& token, OrderSource& jitter) {
  const Clock::time_point deadline = Clock::now() + 3s;
  std::chrono::microseconds pause = 1ms;
  while (command({"SET", name.c_str(), token.c_str(), "NX", "PX", "5000"})->type == REDIS_REPLY_NIL) {
    if (Clock::now() >= deadline) return false;
    jitter.back_off(pause);
    pause = std::min<std::chrono::microseconds>(pause * 2, 32ms);
  }
  return true;
}

void RedisLock::release(const std::string& name, const std::string& token) {
  command({"EVALSHA", release_script_.c_str(), "1", name.c_str(), token.c_str()});
}

RedisLock::Reply RedisLock::command(std::vector<const char*> words) {
  void* answer = redisCommandArgv(redis_.get(), static_cast<int>(words.size()), words.data(), nullptr);
  Reply reply(static_cast<redisReply*>(answer), freeReplyObject);
  if (reply == nullptr) throw std::runtime_error(std::string("Redis: ") + redis_->errstr);
  if (reply->type == REDIS_REPLY_ERROR) {
    throw std::runtime_error(std::string("Redis: ") + reply->str);
  }
  return reply;
}

}  // namespace bench
