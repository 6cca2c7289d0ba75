// The client's defaults fill only what the connection string and its service leave open.
#include "conninfo.hpp"

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace {

using purse::detail::complete_conninfo;

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs during these tests
class Conninfo : public testing::Test {
 protected:
  void SetUp() override {
    std::ofstream(file_) << "[pair]\nhost=127.0.0.1,127.0.0.1\n"
                            "[single]\nhost=127.0.0.1\n"
                            "[chosen]\nhost=127.0.0.1,127.0.0.1\ntarget_session_attrs=primary\n"
                            "connect_timeout=9\nclient_encoding=LATIN1\n";
    setenv("PGSERVICEFILE", file_.c_str(), 1);
  }

  void TearDown() override {
    unsetenv("PGSERVICEFILE");
    EXPECT_EQ(std::remove(file_.c_str()), 0);
  }

 private:
  const std::string file_ = testing::TempDir() + "purse_services_" + std::to_string(getpid());
};
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(Conninfo, a_service_with_several_hosts_follows_a_failover) {
  const std::string complete =
      "client_encoding='UTF8' connect_timeout='2' service='pair' target_session_attrs='read-write' ";
  EXPECT_EQ(complete_conninfo("service=pair"), complete);
  EXPECT_EQ(complete_conninfo("postgresql://?service=pair"), complete);
}

TEST_F(Conninfo, a_service_with_one_host_may_be_a_standby) {
  EXPECT_EQ(complete_conninfo("service=single"),
            "client_encoding='UTF8' connect_timeout='2' service='single' ");
}

TEST_F(Conninfo, what_a_service_sets_stands) {
  EXPECT_EQ(complete_conninfo("service=chosen"), "service='chosen' ");
}

TEST_F(Conninfo, the_string_wins_over_its_service) {
  EXPECT_EQ(complete_conninfo("service=pair target_session_attrs=any sslmode=disable"),
            "client_encoding='UTF8' connect_timeout='2' service='pair' sslmode='disable' "
            "target_session_attrs='any' ");
}

}  // namespace
