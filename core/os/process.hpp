// Child processes with a channel to their parent.
#pragma once

#include <filesystem>
#include <map>

#include "core/files.hpp"
#include "core/os/channel.hpp"

namespace hnstune::os {

/// In a child: its channel, on a descriptor that no driver prints to, and where its bulk results go.
inline constexpr int child_channel = 3, child_output = 4;

struct Ending {
  bool reader_left = false;  ///< it wrote to a pipe that nobody reads
  std::string description;
};

/// A child with a process group of its own is paused and killed together with the programs that it starts.
enum class Group { parents, own };

/// It ends with this object, or with the thread that started it.
class Child {
 public:
  /// The program gets `argument` and the parent's id. `variables` replace this process's. What it prints is kept.
  Child(const std::filesystem::path& program, const std::string& argument,
        const std::map<std::string, std::string>& variables, int output_fd, Group group);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { kill(); }

  [[nodiscard]] int channel() const { return channel_.get(); }
  void pause() const;
  void resume() const;
  /// Kills it, and leaves the waiting to `kill`.
  void doom() const;
  /// Tells how it ended, which is by this call only if it was still running.
  Ending kill();
  /// The end of what it has printed since `forget_printed`.
  [[nodiscard]] std::string printed() const;
  void forget_printed() const;

 private:
  void signal(int number) const;

  Descriptor channel_, log_;
  int id_ = -1;
  bool leads_group_;
};

/// Ties a child's life to its parent's, and leaves Ctrl-C to the parent. False if the parent is gone.
bool settle_as_child(int parent);

/// Binds this process's other threads to the cores that it may use, in turn. Those that are bound already stay so.
void spread_threads();

}  // namespace hnstune::os
