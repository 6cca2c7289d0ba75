// Follows the code that docs/editions.md prints for PGlite, which leaves the database in `db`.
const rows = async (/** @type {string} */ sql) => (await db.query(sql, [], { rowMode: 'array' })).rows.map((row) => row.join('|'));

await db.exec("SELECT purse.start_sandbox(), credit_wallet(1, 100, 'top-up'), credit_wallet(1, 50, 'gift', expires_at => purse.now() + '1 day')");
const order = "SELECT status, balance, replayed FROM place_order(1, 30, 'order', 'h')";
const answers = [...(await rows(order)), ...(await rows(order)), ...(await rows("SELECT status FROM place_order(1, 999, 'dear', 'h')"))];
await db.exec("SELECT purse.advance_clock('2 days')");
await db.query('CALL purse.maintain()');
answers.push(...(await rows('SELECT balance FROM get_wallet(1)')), ...(await rows('SELECT * FROM purse.reconcile()')));
console.log(answers.join(' '));
console.log((await rows(readFileSync('bodies.sql', 'utf8'))).join('\n'));
await db.close();
