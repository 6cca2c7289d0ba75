#include "internals/row_headers.h"

extern "C" {
#include "storage/bufmgr.h"
#include "storage/procarray.h"
}

namespace purse::pg {
namespace {

// As of this moment. The slot must hold the row in its page.
HeapTupleHeaderData header_of(TupleTableSlot* slot) {
  const auto* stored = reinterpret_cast<BufferHeapTupleTableSlot*>(slot);
  LockBuffer(stored->buffer, BUFFER_LOCK_SHARE);
  const HeapTupleHeaderData header = *stored->base.tuple->t_data;
  LockBuffer(stored->buffer, BUFFER_LOCK_UNLOCK);
  return header;
}

}  // namespace

ItemPointerData next_version(TupleTableSlot* slot) { return header_of(slot).t_ctid; }

bool is_locked_by_another(TupleTableSlot* slot) {
  if (!TTS_IS_BUFFERTUPLE(slot)) return true;
  const HeapTupleHeaderData header = header_of(slot);
  const uint16 flags = header.t_infomask;
  const TransactionId locker = HeapTupleHeaderGetRawXmax(&header);
  if ((flags & HEAP_XMAX_INVALID) != 0) return false;
  if ((flags & HEAP_XMAX_IS_MULTI) != 0) return true;
  return !TransactionIdIsCurrentTransactionId(locker) && TransactionIdIsInProgress(locker);
}

TransactionId writer_of(TupleTableSlot* slot) {
  bool null = false;
  return DatumGetTransactionId(slot_getsysattr(slot, MinTransactionIdAttributeNumber, &null));
}

}  // namespace purse::pg
