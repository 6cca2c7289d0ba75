"""Calls the code from docs/drivers.md. See ../drivers.sh for the arguments and the output."""
import sys

import psycopg
from printed_psycopg import OutcomeUnknown, place_order, place_orders, pool


def main(seconds: float, amount: int, key: str, users: list[str]) -> str:
    try:
        if len(users) == 1:
            receipts = [place_order(users[0], amount, key, "h", seconds)]
        else:
            receipts = place_orders(users, [amount] * len(users), [key + user for user in users], users, seconds)
    except OutcomeUnknown:
        return "unknown"
    except psycopg.Error as error:
        return error.sqlstate or repr(error)
    return ", ".join(f"{r['status']} {r['balance']} {'replayed' if r['replayed'] else 'new'}" for r in receipts)


with pool:
    print(main(float(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4:]))
