import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Calls the code from docs/drivers.md. See ../drivers.sh for the arguments and the output. */
class Call {
  static List<Purse.Receipt> call(Purse purse, long amount, String key, String[] users)
      throws SQLException, Purse.OutcomeUnknown {
    if (System.getenv("ORDER") != null) {
      long order = Long.parseLong(System.getenv("ORDER"));
      return List.of(amount != 0 ? purse.refundOrder(users[0], order, key, amount) : purse.refundAll(users[0], order, key));
    }
    if (users.length == 1) return List.of(purse.placeOrder(users[0], amount, key, "h"));
    return purse.placeOrders(users, Arrays.stream(users).mapToLong(user -> amount).toArray(),
                             Arrays.stream(users).map(user -> key + user).toArray(String[]::new), users);
  }

  @SuppressWarnings("deprecation") // the driver's own pool will do here
  public static void main(String[] arguments) {
    var source = new org.postgresql.ds.PGPoolingDataSource();
    source.setUrl("jdbc:" + System.getenv("DATABASE_URL"));
    var purse = new Purse(source, Integer.parseInt(arguments[0]));
    long amount = Long.parseLong(arguments[1]);
    String key = arguments[2];
    String[] users = Arrays.copyOfRange(arguments, 3, arguments.length);
    try {
      List<Purse.Receipt> receipts = List.of();
      for (int n = 0; n < Integer.parseInt(System.getenv("TIMES")); n++) receipts = call(purse, amount, key, users);
      System.out.println(receipts.stream()
          .map(r -> r.status() + " " + r.balance() + (r.replayed() ? " replayed" : " new"))
          .collect(Collectors.joining(", ")));
    } catch (Purse.OutcomeUnknown unknown) {
      System.out.println("unknown");
    } catch (SQLException error) {
      System.out.println(error.getSQLState());
    }
  }
}
