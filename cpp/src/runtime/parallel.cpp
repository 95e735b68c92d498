// The thread pool. A caller works through its own tasks and waits only for tasks that a worker has already
// begun, so a worker that the system does not schedule costs nothing.
#include "runtime/parallel.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#ifndef _WIN32
#include <pthread.h>
#endif

#include "hanbetsu/runtime.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/memory.hpp"

namespace hanbetsu {
namespace {

using namespace std::chrono_literals;

// An idle thread watches for news this long before it sleeps: enough to bridge the serial steps between a
// solver's loops. It yields while it watches, so on a busy machine it takes time from nobody.
constexpr auto watch_time = 400us;
// A sleeping caller wakes this often to ask its InterruptScope.
constexpr auto caller_nap = 20ms;

struct Job {
  TaskBody body;
  std::size_t count;
  Job* parent;  // The job whose task started this one.
  InterruptScope* scope;
  std::atomic<std::size_t> next = 0;
  std::atomic<int> helpers = 0;
  std::mutex failure_mutex = {};
  std::exception_ptr failure = nullptr;
  std::size_t failed_task = 0;

  [[nodiscard]] bool descends_from(const Job* ancestor) const {
    return parent == ancestor || (parent != nullptr && parent->descends_from(ancestor));
  }
};

thread_local Job* current_job = nullptr;

void work_on(Job& job) {
  Job* const outer_job = std::exchange(current_job, &job);
  InterruptScope* const outer_scope = std::exchange(current_interrupt_scope(), job.scope);
  for (std::size_t task = job.next++; task < job.count; task = job.next++) {
    try {
      check_interrupt();
      job.body.call(job.body.closure, task);
    } catch (...) {
      job.next = job.count;
      const std::scoped_lock lock(job.failure_mutex);
      if (!job.failure || task < job.failed_task) {
        job.failure = std::current_exception();
        job.failed_task = task;
      }
    }
  }
  current_interrupt_scope() = outer_scope;
  current_job = outer_job;
}

// A thread gets each library's thread-local data on first use, and the process is ended if there is no memory
// for it then. So a worker waits until there is room, and at once takes ours and what throwing an exception
// needs.
void claim_thread_data() {
  constexpr std::size_t room_bytes = 1 << 18;
  void* volatile room = std::malloc(room_bytes);  // Volatile, or the compiler would drop the allocation.
  while (room == nullptr) {
    std::this_thread::sleep_for(100ms);
    room = std::malloc(room_bytes);
  }
  std::free(room);
  [[maybe_unused]] const volatile int in_flight = std::uncaught_exceptions();
  claim_scratch();
}

class Pool {
 public:
  void run(Job& job) {
    publish(job);
    work_on(job);
    {
      const auto lock = acquire();
      std::erase(jobs_, &job);
    }
    while (true) {
      const std::uint64_t seen = news_;
      if (job.helpers == 0) break;
      if (!help(&job) && !watch(seen)) sleep(seen, caller_nap);
      if (job.scope != nullptr) job.scope->stopped();  // Only this thread can ask on the workers' behalf.
    }
  }

 private:
  // The lock is held for nanoseconds, so trying again is far cheaper than blocking.
  std::unique_lock<std::mutex> acquire() {
    for (int attempt = 0; attempt < 200; ++attempt) {
      if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    }
    return std::unique_lock(mutex_);
  }

  void publish(Job& job) {
    {
      const auto lock = acquire();
      hire(static_cast<int>(std::min(job.count, static_cast<std::size_t>(get_num_threads()))) - 1);
      jobs_.push_back(&job);
      ++news_;
    }
    awake_.notify_all();
  }

  void hire(int wanted) {
    try {
      for (; workers_ < wanted; ++workers_) std::thread(&Pool::serve, this, workers_ + 1).detach();
    } catch (const std::system_error&) {
      return;  // The system has no more threads to give; those that we have do the work.
    }
  }

  [[noreturn]] void serve(int rank) {
    claim_thread_data();
    while (true) {
      const std::uint64_t seen = news_;
      const bool wanted = rank < get_num_threads();
      if (!wanted || (!help(nullptr) && !watch(seen))) sleep(seen, 1h);
    }
  }

  // Works on the oldest job that has tasks left: any job, or only those started from within `ancestor`.
  bool help(const Job* ancestor) {
    auto lock = acquire();
    const auto found = std::ranges::find_if(jobs_, [&](const Job* job) {
      return job->next < job->count && (ancestor == nullptr || job->descends_from(ancestor));
    });
    if (found == jobs_.end()) return false;
    Job& job = **found;
    ++job.helpers;
    lock.unlock();
    work_on(job);
    lock = acquire();
    --job.helpers;  // The job may be gone from here on.
    ++news_;
    lock.unlock();
    awake_.notify_all();
    return true;
  }

  [[nodiscard]] bool watch(std::uint64_t seen) const {
    const auto deadline = std::chrono::steady_clock::now() + watch_time;
    while (news_ == seen) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::yield();
    }
    return true;
  }

  void sleep(std::uint64_t seen, std::chrono::milliseconds longest) {
    auto lock = acquire();
    awake_.wait_for(lock, longest, [&] { return news_ != seen; });
  }

  std::mutex mutex_;
  std::condition_variable awake_;
  std::vector<Job*> jobs_;
  std::atomic<std::uint64_t> news_ = 0;  // Counts jobs published and helpers finished.
  int workers_ = 0;
};

// Never destroyed: its workers outlive main. A forked child has none of them, so it starts a new pool.
std::atomic<Pool*> process_pool = nullptr;

#ifndef _WIN32
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { process_pool = nullptr; });
#endif

Pool& pool() {
  Pool* existing = process_pool;
  if (existing != nullptr) return *existing;
  auto fresh = std::make_unique<Pool>();
  return process_pool.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

}  // namespace

void run_tasks(std::size_t count, bool threaded, TaskBody body) {
  if (!threaded || get_num_threads() == 1) {
    for (std::size_t task = 0; task < count; ++task) {
      if (threaded) check_interrupt();
      body.call(body.closure, task);
    }
    return;
  }
  Job job{body, count, current_job, current_interrupt_scope()};
  pool().run(job);
  if (job.failure) std::rethrow_exception(job.failure);
  check_interrupt();
}

}  // namespace hanbetsu
