"""Calls the code from docs/drivers.md. See ../drivers.sh for the arguments and the output."""
import asyncio
import os
import sys

import asyncpg
from printed_asyncpg import OutcomeUnknown, open_pool, place_order, place_orders, refund_all, refund_order


async def call(pool: asyncpg.Pool, seconds: float, amount: int, key: str, users: list[str]) -> list[asyncpg.Record]:
    if order := int(os.environ.get("ORDER", 0)):
        return [await (refund_order(pool, users[0], order, key, amount, seconds) if amount
                       else refund_all(pool, users[0], order, key, seconds))]
    if len(users) == 1:
        return [await place_order(pool, users[0], amount, key, "h", seconds)]
    return await place_orders(pool, users, [amount] * len(users), [key + user for user in users], users, seconds)


async def main(seconds: float, amount: int, key: str, users: list[str]) -> str:
    pool = await open_pool(os.environ["DATABASE_URL"])
    try:
        for _ in range(int(os.environ["TIMES"])):
            receipts = await call(pool, seconds, amount, key, users)
    except OutcomeUnknown:
        return "unknown"
    except asyncpg.PostgresError as error:
        return error.sqlstate
    finally:
        pool.terminate()
    return ", ".join(f"{r['status']} {r['balance']} {'replayed' if r['replayed'] else 'new'}" for r in receipts)


print(asyncio.run(main(float(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4:])))
