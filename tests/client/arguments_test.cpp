// Arguments travel apart from the statement, however many there are and whichever way the call is sent.
#include "fixture.hpp"
#include "loan.hpp"

namespace {

using purse::detail::Call;

class Arguments : public ClientTest {
 protected:
  const Call twelve{
      "SELECT concat_ws(' ', $1::text, $2::text, $3::text, $4::text, $5::text, $6::text, $7::text,"
      " $8::text, $9::text, $10::text, $11::text, $12::text, '$1')",
      {"a", "b", "c", "d", "e", "f", "g", "h", "i", "$2", std::nullopt, "l'\\"},
      purse::detail::Effect::reads};
  const std::string joined = "a b c d e f g h i $2 l'\\ $1";
};

TEST_F(Arguments, a_call_may_have_more_than_nine) {
  purse::detail::Connection own_connection("", false);
  EXPECT_EQ(own_connection.run(twelve, "")[0][0].c_str(), joined);
  EXPECT_EQ(own_connection.run(twelve, purse::detail::cap_setting("purse.lock_wait", 1s))[0][0].c_str(),
            joined);

  pqxx::connection connection;
  pqxx::work work(connection);
  EXPECT_EQ(purse::detail::exec_inside(work, twelve)[0][0].c_str(), joined);
}

TEST_F(Arguments, a_cap_holds_during_its_call_and_no_longer) {
  const Call show{"SELECT current_setting::interval FROM current_setting($1)",
                  {"purse.lock_wait"},
                  purse::detail::Effect::reads};
  purse::detail::Connection connection("", false);
  const auto under_cap = [&](std::chrono::seconds cap) -> std::string {
    return connection.run(show, purse::detail::cap_setting("purse.lock_wait", cap))[0][0].c_str();
  };
  EXPECT_EQ(under_cap(1s), "00:00:01");
  EXPECT_NE(under_cap(9s), "00:00:01");
  if (has_extension()) {  // the SQL edition's default is no setting that a cap could see
    EXPECT_EQ(under_cap(9s), "00:00:03");
  }
}

TEST_F(Arguments, capped_calls_share_a_commit) {
  if (!has_extension()) GTEST_SKIP() << "the SQL edition has no groups";
  Blocker blocker(user);
  const auto place = [&](const char* key) {
    purse::detail::Connection("application_name=capped" + patient, false)
        .run(purse::detail::place_order_call(order(1, key)),
             purse::detail::cap_setting("purse.lock_wait", 5min));
  };
  auto first = std::async(std::launch::async, place, "first");
  auto second = std::async(std::launch::async, place, "second");
  wait_until([&] {
    return db.number(
               "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'capped' AND wait_event = "
               "'advisory'") == 2;
  });
  blocker.release();
  first.get();
  second.get();
  EXPECT_EQ(
      db.number("SELECT count(DISTINCT xmin::text) FROM purse.entry WHERE kind = 'order' AND user_id = '" +
                user + "'"),
      1);
}

TEST_F(Arguments, they_are_not_in_the_text_that_the_server_shows) {
  pqxx::connection connection;
  pqxx::work work(connection);
  const std::string pid = work.exec("SELECT pg_backend_pid()")[0][0].c_str();
  purse::Transaction(work).place_order(order());
  const std::string shown = db.run("SELECT query FROM pg_stat_activity WHERE pid = " + pid);
  EXPECT_NE(shown.find("place_order("), std::string::npos);
  EXPECT_EQ(shown.find(user), std::string::npos);
}

TEST_F(Arguments, a_verb_never_commits_by_itself_after_a_commit) {
  pqxx::connection connection;
  pqxx::work work(connection);
  purse::Transaction verbs(work);
  work.commit();
  EXPECT_THROW(verbs.place_order(order()), purse::Error);
  EXPECT_EQ(balance(), 10'000);
}

#if PQXX_VERSION_MAJOR < 7
TEST_F(Arguments, a_commit_after_a_failed_verb_throws) {
  pqxx::connection connection;
  pqxx::work work(connection);
  EXPECT_THROW(purse::Transaction(work).place_order(order(-1)), purse::InvalidArgument);
  EXPECT_THROW(work.commit(), pqxx::usage_error);
}
#endif

}  // namespace
