
// Follows the code from docs/drivers.md. See ../drivers.sh for the arguments and the output.
async function call(seconds, amount, key, users) {
  const order = process.env.ORDER;
  if (order) return [await (amount ? refundOrder(users[0], order, key, amount, seconds) : refundAll(users[0], order, key, seconds))];
  if (users.length === 1) return [await placeOrder(users[0], amount, key, 'h', seconds)];
  return placeOrders(users, users.map(() => amount), users.map(user => key + user), users, seconds);
}

async function main(seconds, amount, key, ...users) {
  try {
    let receipts;
    for (let n = 0; n < Number(process.env.TIMES); n++) receipts = await call(Number(seconds), BigInt(amount), key, users);
    console.log(receipts.map(r => `${r.status} ${r.balance} ${r.replayed ? 'replayed' : 'new'}`).join(', '));
  } catch (error) {
    if (error instanceof OutcomeUnknown) console.log('unknown');
    else if (error instanceof pg.DatabaseError) console.log(error.code);
    else throw error;
  }
  await pool.end();
}

main(...process.argv.slice(2));
