import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;

/** The two wrong forms that docs/drivers.md warns of. The argument is a user who has 100 points. */
class Traps {
  public static void main(String[] arguments) throws SQLException {
    try (var connection = DriverManager.getConnection("jdbc:" + System.getenv("DATABASE_URL"));
         var statement = connection.prepareStatement("SELECT * FROM place_order(?, 40, gen_random_uuid()::text, 'h')")) {
      statement.setString(1, arguments[0]);
      try {
        statement.executeUpdate();
      } catch (SQLException error) {
        System.out.print(error.getSQLState() + " ");
      }
      statement.addBatch();
      statement.addBatch();
      System.out.println(Arrays.toString(statement.executeBatch()));
    }
  }
}
