// Carries each plan through to a known outcome, as a careful application would: after any error it
// sends the same keys again, and after an unknown outcome it does not take busy for an answer.
#include "load/worker.h"

#include <algorithm>
#include <array>
#include <iostream>

namespace workload {
namespace {

constexpr std::int64_t calls_per_progress_line = 100;

// Transactions here lock wallets in any order, so they deadlock, and should find out soon.
// Some connections are impatient, so that busy occurs.
std::string setup_for(int connection) {
  constexpr std::array<const char*, 4> lock_waits = {"3s", "3s", "10ms", "0"};
  return std::string("SET deadlock_timeout = '20ms'; SET purse.lock_wait = '") +
         lock_waits.at(static_cast<std::size_t>(connection) % lock_waits.size()) + "'";
}

void count_members_ahead(Answer& answer) {
  for (auto call = answer.begin(); call != answer.end(); ++call) {
    if (!call->undone && !call->all_or_nothing) continue;
    for (auto earlier = answer.begin(); earlier != call; ++earlier) {
      if (earlier->request.wallet != call->request.wallet) continue;
      if (!call->all_or_nothing && earlier->receipt.status != Status::ok) continue;
      ++call->orders_ahead;
      call->amount_ahead += earlier->request.amount.value_or(0);
    }
  }
}

// The two errors that are a verb's own answer: lock_wallet's busy, and a credit that came too late.
bool is_refusal(const SqlError& error, const Request& request) {
  if (request.verb == Verb::lock) return error.sqlstate() == "PU011";
  return error.sqlstate().rfind("22", 0) == 0 && request.terms.expires_at <= clock_now();
}

class Worker {
 public:
  Worker(Run& run, Gossip& gossip, int number)
      : run_(run),
        number_(number),
        requests_(run, gossip, number),
        generator_(run.options, gossip, requests_),
        connection_(run.options.conninfo, setup_for(number)) {}

  void step() {
    std::unique_lock<std::mutex> turn(run_.turnstile);
    const std::shared_lock<std::shared_mutex> clock_stays(run_.clock);
    turn.unlock();

    if (requests_.chance(frozen_ ? 15 : 1)) {
      frozen_ ? unfreeze() : freeze();
    } else if (requests_.chance(1)) {
      requests_.chance(50) ? open_wallet(requests_.any_wallet()) : redact();
    } else if (requests_.chance(2)) {
      allow_overdraft(requests_.own_wallet());
    } else if (requests_.chance(6)) {
      tell_story();
    } else if (requests_.chance(2)) {
      change_limit();
    } else {
      carry_out(generator_.next_plan());
    }
  }

 private:
  void carry_out(Plan plan) {
    const Time first_sent = clock_now();
    const Time since = stopwatch();
    bool doubted = false;
    while (!plan.statements.empty()) {
      std::vector<Answer> answers;
      try {
        attempt(plan, answers);
      } catch (const SqlError& error) {
        const auto failed = plan.statements.begin() + static_cast<std::ptrdiff_t>(answers.size());
        if (failed != plan.statements.end() && is_refusal(error, failed->requests.front())) {
          connection_.abandon_transaction();
          plan.statements.erase(failed);
          continue;
        }
        const bool outage = recover(run_, connection_, error, since);
        const bool committing = plan.ending == Ending::autocommit ||
                                (plan.ending == Ending::commit && failed == plan.statements.end());
        doubted = doubted || (outage && committing);
        if (!prepared_.empty()) finish_prepared("ROLLBACK", true);
        if (requests_.chance(50)) plan.isolation = nullptr;
        continue;
      }
      const bool was_busy = record(answers, doubted, first_sent);
      if (!doubted || !was_busy) return;
      pause_for(20 * millisecond);
    }
  }

  // Runs the plan once, adding an answer as each statement returns.
  void attempt(const Plan& plan, std::vector<Answer>& answers) {
    const Time began = clock_now();
    if (plan.isolation != nullptr) {
      connection_.run(std::string("BEGIN ISOLATION LEVEL ") + plan.isolation);
    } else if (plan.ending != Ending::autocommit) {
      connection_.run("BEGIN");
    }
    for (const Statement& statement : plan.statements) {
      if (statement.in_savepoint) connection_.run("SAVEPOINT step");
      Answer answer = ask(statement, plan.isolation != nullptr ? began : clock_now());
      if (statement.in_savepoint) connection_.run(statement.undone ? "ROLLBACK TO step" : "RELEASE step");
      answers.push_back(std::move(answer));
    }
    end_transaction(plan.ending);
  }

  Answer ask(const Statement& statement, Time sees_since) {
    Call call;
    call.sees_since = sees_since;
    call.undone = statement.undone;
    call.all_or_nothing = statement.all_or_nothing;
    call.sent = clock_now();
    const std::vector<Receipt> receipts = send(connection_, statement);
    call.received = clock_now();
    Answer answer(receipts.size(), call);
    for (std::size_t i = 0; i < answer.size(); ++i) {
      answer[i].request = statement.requests[i];
      answer[i].receipt = receipts[i];
    }
    count_members_ahead(answer);
    return answer;
  }

  void end_transaction(Ending ending) {
    if (ending == Ending::autocommit) return;
    if (ending == Ending::commit || ending == Ending::rollback) {
      connection_.run(ending == Ending::commit ? "COMMIT" : "ROLLBACK");
      return;
    }
    prepared_ = prefix_of(run_.options) + std::to_string(number_) + "-" + std::to_string(++prepares_);
    connection_.run("PREPARE TRANSACTION '" + prepared_ + "'");
    finish_prepared(ending == Ending::commit_prepared ? "COMMIT" : "ROLLBACK", false);
  }

  // A transaction whose PREPARE was acknowledged may be gone only if an attempt to finish it was
  // cut off. Its receipts then stand, and the audit finds out if the books disagree.
  void finish_prepared(const std::string& command, bool may_be_gone) {
    const Time since = stopwatch();
    while (!prepared_.empty()) {
      try {
        connection_.run(command + " PREPARED '" + prepared_ + "'");
        prepared_.clear();
      } catch (const SqlError& error) {
        if (error.sqlstate() == "42704" && may_be_gone) {
          prepared_.clear();
        } else if (error.sqlstate() == "55000" && may_be_gone) {
          pause_for(10 * millisecond);  // The backend that was cut off has not let go of it yet.
        } else if (recover(run_, connection_, error, since)) {
          may_be_gone = true;
        }
      }
    }
  }

  // Returns whether a call that was meant to count was busy.
  bool record(std::vector<Answer>& answers, bool doubted, Time first_sent) {
    const Time acknowledged = clock_now();
    bool was_busy = false;
    for (Answer& answer : answers) {
      for (Call& call : answer) {
        call.acknowledged = acknowledged;
        call.doubted = doubted && !call.undone;
        if (call.doubted && call.receipt.replayed) call.sent = first_sent;
        was_busy = was_busy || (call.doubted && call.receipt.status == Status::busy);
        generator_.learn(call);
      }
      const std::lock_guard<std::mutex> guard(run_.mutex);
      const std::int64_t before = run_.calls.fetch_add(static_cast<std::int64_t>(answer.size()));
      if (run_.options.progress && before / calls_per_progress_line != run_.calls / calls_per_progress_line) {
        std::cout << "calls " << run_.calls << std::endl;
      }
      run_.history.answers.push_back(std::move(answer));
    }
    return was_busy;
  }

  // As persist, for a function that raises when the wallet is busy.
  void insist(const std::function<void()>& action) {
    persist(run_, connection_, [&] {
      for (;;) {
        try {
          action();
          return;
        } catch (const SqlError& error) {
          if (error.sqlstate() != "PU011") throw;
          connection_.abandon_transaction();
          pause_for(5 * millisecond);
        }
      }
    });
  }

  // Returns whether there is such a wallet.
  bool administer(const std::string& function, const WalletId& wallet) {
    const std::string sql = "SELECT * FROM purse." + function + "($1::text, $2)";
    bool found = false;
    insist([&] { found = connection_.run(sql, {wallet.first, wallet.second}).size() > 0; });
    return found;
  }

  void freeze() {
    const WalletId wallet = requests_.own_wallet();
    Spell spell;
    spell.maybe_from = clock_now();
    if (!administer("freeze_wallet", wallet)) return;
    spell.surely_from = clock_now();
    frozen_ = wallet;
    const std::lock_guard<std::mutex> guard(run_.mutex);
    run_.history.freezes[wallet].push_back(spell);
  }

  void unfreeze() {
    const Time sent = clock_now();
    administer("unfreeze_wallet", *frozen_);
    const std::lock_guard<std::mutex> guard(run_.mutex);
    Spell& spell = run_.history.freezes[*frozen_].back();
    spell.surely_until = sent;
    spell.maybe_until = clock_now();
    frozen_.reset();
  }

  // Only this connection changes this wallet's settings, so its changes have an order. `change` returns the
  // call that shows the wallet's version.
  void change_settings(const std::function<Call()>& change, const std::function<void(Settings&)>& note) {
    const Time first_sent = clock_now();
    Call call;
    int attempts = 0;
    insist([&] {
      ++attempts;
      call = change();
    });
    const Time acknowledged = clock_now();
    std::vector<Answer> answers = {{call}};
    record(answers, false, first_sent);
    if (!call.receipt.version) return;
    const std::int64_t version = *call.receipt.version;
    const std::lock_guard<std::mutex> guard(run_.mutex);
    std::vector<SettingsChange>& changes = run_.history.settings[call.request.wallet];
    Settings settings = changes.empty() ? Settings() : changes.back().settings;
    note(settings);
    changes.push_back({settings, first_sent, acknowledged, attempts == 1 ? version : 0, version});
  }

  Call ask_one(const Request& request) { return ask({{request}}, clock_now()).front(); }

  void allow_overdraft(const WalletId& wallet) {
    const Request request = requests_.overdraft_change(wallet);
    change_settings([&] { return ask_one(request); },
                    [&](Settings& settings) { settings.overdraft = request.amount.value(); });
  }

  void change_limit() {
    const Request request = requests_.limit_change();
    const bool removes = requests_.chance(35);
    const auto change = [&] {
      connection_.run("BEGIN");
      Call call = ask_one(requests_.blank(Verb::lock, request.wallet));
      if (call.receipt.version && removes) {
        connection_.run("SELECT purse.remove_limit($1::text, $2)", {request.wallet.first, request.name});
      } else if (call.receipt.version) {
        call.request = request;
        call.receipt.amount = ask_one(request).receipt.amount;
        call.received = clock_now();
      }
      connection_.run("COMMIT");
      return call;
    };
    change_settings(change, [&](Settings& settings) {
      settings.limits.erase(request.name);
      if (!removes) settings.limits[request.name] = limit_in(request);
    });
  }

  void tell_story() {
    const WalletId wallet = requests_.new_wallet();
    open_wallet(wallet);
    if (requests_.chance(50)) allow_overdraft(wallet);
    for (const Verb verb : generator_.next_story()) carry_out(generator_.story_step(verb, wallet));
  }

  void open_wallet(const WalletId& wallet) {
    const Time sent = clock_now();
    administer("open_wallet", wallet);
    const std::lock_guard<std::mutex> guard(run_.mutex);
    Spell& spell = run_.history.openings[wallet];
    spell.maybe_from = std::min(spell.maybe_from, sent);
    spell.surely_from = std::min(spell.surely_from, clock_now());
  }

  void redact() {
    const std::string user = requests_.user_to_redact();
    insist([&] { connection_.run("SELECT purse.redact($1::text)", {user}); });
  }

  Run& run_;
  int number_;
  Requests requests_;
  Generator generator_;
  Connection connection_;
  std::optional<WalletId> frozen_;
  std::string prepared_;  // The name of a prepared transaction that may exist.
  std::int64_t prepares_ = 0;
};

}  // namespace

void work(Run& run, Gossip& gossip, int connection) {
  Worker worker(run, gossip, connection);
  while (!run.stopping && run.calls < run.options.operations) worker.step();
}

}  // namespace workload
