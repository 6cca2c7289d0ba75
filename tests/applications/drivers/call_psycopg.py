"""Calls the code from docs/drivers.md. See ../drivers.sh for the arguments and the output."""
import os
import sys

import psycopg
from psycopg.rows import DictRow
from printed_psycopg import OutcomeUnknown, place_order, place_orders, pool, refund_all, refund_order


def call(seconds: float, amount: int, key: str, users: list[str]) -> list[DictRow]:
    if order := int(os.environ.get("ORDER", 0)):
        return [refund_order(users[0], order, key, amount, seconds) if amount else refund_all(users[0], order, key, seconds)]
    if len(users) == 1:
        return [place_order(users[0], amount, key, "h", seconds)]
    return place_orders(users, [amount] * len(users), [key + user for user in users], users, seconds)


def main(seconds: float, amount: int, key: str, users: list[str]) -> str:
    try:
        for _ in range(int(os.environ["TIMES"])):
            receipts = call(seconds, amount, key, users)
    except OutcomeUnknown:
        return "unknown"
    except psycopg.Error as error:
        return error.sqlstate or repr(error)
    return ", ".join(f"{r['status']} {r['balance']} {'replayed' if r['replayed'] else 'new'}" for r in receipts)


with pool:
    print(main(float(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4:]))
