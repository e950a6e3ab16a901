#pragma once

#include <condition_variable>
#include <mutex>

namespace quadrille::bench {

/// Schedules threads on the device in groups. The threads whose memory fits set up concurrently. When the
/// last has finished its set-up they are timed one at a time, and the next group starts after that.
class DeviceScheduler {
public:
  explicit DeviceScheduler(double bytes) : available_bytes_(bytes) {}

  /// A thread's membership in the current group, and its share of the device memory.
  class Reservation {
  public:
    /// Blocks until the thread may set up. A request for more than the total memory runs in a group of one.
    Reservation(DeviceScheduler &scheduler, double bytes) : scheduler_(scheduler), bytes_(bytes) {
      std::unique_lock lock(scheduler.mutex_);
      scheduler.state_changed_.wait(lock, [&] {
        return scheduler.reservation_count_ == 0 ||
               (scheduler.pending_setup_count_ > 0 && bytes <= scheduler.available_bytes_);
      });
      scheduler.available_bytes_ -= bytes;
      ++scheduler.reservation_count_;
      ++scheduler.pending_setup_count_;
      scheduler.state_changed_.notify_all();
    }

    /// Blocks until the thread has exclusive use of the device, which lasts until this object is destroyed.
    void wait_for_exclusive_access() {
      std::unique_lock lock(scheduler_.mutex_);
      --scheduler_.pending_setup_count_;
      scheduler_.state_changed_.notify_all();
      scheduler_.state_changed_.wait(
          lock, [&] { return scheduler_.pending_setup_count_ == 0 && !scheduler_.is_device_locked_; });
      holds_device_ = scheduler_.is_device_locked_ = true;
    }

    Reservation(const Reservation &) = delete;
    Reservation &operator=(const Reservation &) = delete;
    ~Reservation() {
      const std::lock_guard lock(scheduler_.mutex_);
      if (holds_device_)
        scheduler_.is_device_locked_ = false;
      else
        --scheduler_.pending_setup_count_;
      --scheduler_.reservation_count_;
      scheduler_.available_bytes_ += bytes_;
      scheduler_.state_changed_.notify_all();
    }

  private:
    DeviceScheduler &scheduler_;
    double bytes_;
    bool holds_device_ = false;
  };

private:
  double available_bytes_;
  int reservation_count_ = 0, pending_setup_count_ = 0;
  bool is_device_locked_ = false;
  std::mutex mutex_;
  std::condition_variable state_changed_;
};

} // namespace quadrille::bench
