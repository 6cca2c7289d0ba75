#include "server/server.h"

#include "core/invariant.h"

namespace purse::pg {
namespace {

struct PendingError {};  // the error itself stays on the server's stack of errors

class ContextMemory final : public Memory {
 private:
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    void* block = MemoryContextAllocExtended(context_, bytes, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
    if (block == nullptr) throw std::bad_alloc();
    return block;
  }
  void do_deallocate(void* block, std::size_t /*bytes*/, std::size_t /*alignment*/) override { pfree(block); }
  bool do_is_equal(const Memory& other) const noexcept override { return this == &other; }

  MemoryContext context_ = CurrentMemoryContext;
};

}  // namespace

Memory& lend_memory() { return make<ContextMemory>(); }

void Step::operator()() const {
  // The error is raised after the handler has ended: a longjmp out of one would leak the exception.
  int code = ERRCODE_INTERNAL_ERROR;
  std::array<char, 128> message;
  try {
    call_(lambda_);
    return;
  } catch (const PendingError&) {
    code = 0;
  } catch (const std::bad_alloc&) {
    code = ERRCODE_OUT_OF_MEMORY;
    strlcpy(message.data(), "out of memory", message.size());
  } catch (const BrokenInvariant& error) {
    code = ERRCODE_DATA_CORRUPTED;
    strlcpy(message.data(), error.what(), message.size());
  } catch (const std::exception& error) {
    strlcpy(message.data(), error.what(), message.size());
  }
  if (code == 0) PG_RE_THROW();
  if (code == ERRCODE_DATA_CORRUPTED) {
    ereport(ERROR, errcode(code), errmsg("pg_purse stopped a call whose wallet does not add up"),
            errdetail("It must hold that %s.", message.data()), errhint("Run purse.reconcile()."));
  }
  ereport(ERROR, errcode(code), errmsg("pg_purse failed: %s", message.data()));
}

void throw_errors_of(Step step) {
  volatile bool failed = false;
  PG_TRY();
  { step(); }
  PG_CATCH();
  { failed = true; }
  PG_END_TRY();
  if (failed) throw PendingError();
}

}  // namespace purse::pg
