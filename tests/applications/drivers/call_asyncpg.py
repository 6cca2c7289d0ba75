"""Calls the code from docs/drivers.md. See ../drivers.sh for the arguments and the output."""
import asyncio
import os
import sys

import asyncpg
from printed_asyncpg import OutcomeUnknown, open_pool, place_order, place_orders


async def main(seconds: float, amount: int, key: str, users: list[str]) -> str:
    pool = await open_pool(os.environ["DATABASE_URL"])
    try:
        if len(users) == 1:
            receipts = [await place_order(pool, users[0], amount, key, "h", seconds)]
        else:
            keys = [key + user for user in users]
            receipts = await place_orders(pool, users, [amount] * len(users), keys, users, seconds)
    except OutcomeUnknown:
        return "unknown"
    except asyncpg.PostgresError as error:
        return error.sqlstate
    finally:
        pool.terminate()
    return ", ".join(f"{r['status']} {r['balance']} {'replayed' if r['replayed'] else 'new'}" for r in receipts)


print(asyncio.run(main(float(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4:])))
