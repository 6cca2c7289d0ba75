"""psycopg2 writes its arguments into the statement, so a str arrives untyped, an int as a number and None as NULL."""
import os
from typing import Any

import psycopg2

connection = psycopg2.connect(os.environ["DATABASE_URL"])
connection.autocommit = True


def call(sql: str, *values: Any) -> Any:
    with connection.cursor() as cursor:
        try:
            cursor.execute(sql, values)
        except psycopg2.Error as error:
            return error.pgcode
        return cursor.fetchone()[0]


def balances() -> str:
    return " ".join(str(call("SELECT balance FROM get_wallet(%s)", user)) for user in ("007123", 7123, 43))


for owner in ("007123", 7123, 43):
    call("SELECT status FROM credit_wallet(%s, 500, %s)", owner, f"fund-{owner}")
print(call("SELECT status FROM transfer_funds(%s, %s, %s, %s)", "007123", 43, 100, "redeem"), balances())
print(call("SELECT status FROM transfer_funds(%s, %s, %s, %s)", 43, "007123", 10, "reload"), balances())
sale = call("SELECT id FROM pay_order(%s, %s, %s, %s, %s)", "007123", [43], [30], "sale", "h")
print(call("SELECT status FROM refund_payment(%s, %s, %s, %s, %s)", "007123", sale, [43], [10], "return"), balances())
order = call("SELECT id FROM place_order(%s, 20, 'order', 'h')", 43)
print(call("SELECT status FROM refund_order(%s, %s, %s, %s)", 43, order, "refund", None), balances())
