import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.postgresql.ds.PGSimpleDataSource;

/** Calls the code from docs/drivers.md. See ../drivers.sh for the arguments and the output. */
class Call {
  public static void main(String[] arguments) {
    var source = new PGSimpleDataSource();
    source.setUrl("jdbc:" + System.getenv("DATABASE_URL"));
    var purse = new Purse(source, Integer.parseInt(arguments[0]));
    long amount = Long.parseLong(arguments[1]);
    String key = arguments[2];
    String[] users = Arrays.copyOfRange(arguments, 3, arguments.length);
    try {
      var receipts = users.length == 1
          ? List.of(purse.placeOrder(users[0], amount, key, "h"))
          : purse.placeOrders(users, Arrays.stream(users).mapToLong(user -> amount).toArray(),
                              Arrays.stream(users).map(user -> key + user).toArray(String[]::new), users);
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
