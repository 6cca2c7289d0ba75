
// Follows the code from docs/drivers.md. See ../drivers.sh for the arguments and the output.
async function main(seconds, amount, key, ...users) {
  try {
    const receipts = users.length === 1
      ? [await placeOrder(users[0], BigInt(amount), key, 'h', Number(seconds))]
      : await placeOrders(users, users.map(() => BigInt(amount)), users.map(user => key + user), users, Number(seconds));
    console.log(receipts.map(r => `${r.status} ${r.balance} ${r.replayed ? 'replayed' : 'new'}`).join(', '));
  } catch (error) {
    if (error instanceof OutcomeUnknown) console.log('unknown');
    else if (error instanceof pg.DatabaseError) console.log(error.code);
    else throw error;
  }
  await pool.end();
}

main(...process.argv.slice(2));
