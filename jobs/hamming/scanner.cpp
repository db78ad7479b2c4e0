#include "jobs/hamming/scanner.hpp"

namespace hnstune::hamming {

Scanner::Scanner(Session& session, const Plan& plan, const Shape& most)
    : session_(session),
      queue_(session.queue()),
      interpreter_(session, {plan, as_values(most)}, Interpreter::Data::on_device) {
  for (const Allocation& buffer : interpreter_.memory()) {
    if (buffer.name != "vectors") buffers_[buffer.name] = create_memory(session.context(), buffer);
    if (buffer.access == Access::write_only) results_ = HostArray<std::byte>(buffer.bytes);
  }
}

// The bytes must last until the run has ended.
void Scanner::write(const char* buffer, size_t offset, std::span<const std::byte> bytes) {
  if (!bytes.empty())
    queue_.enqueueWriteBuffer(cl::Buffer(buffers_.at(buffer)(), true), CL_FALSE, offset, bytes.size(), bytes.data());
}

template <class T>
std::span<const T> Scanner::read(const char* buffer, size_t count) {
  if (count > 0)
    queue_.enqueueReadBuffer(cl::Buffer(buffers_.at(buffer)(), true), CL_TRUE, 0, count * sizeof(T), results_.data());
  return {reinterpret_cast<const T*>(results_.data()), count};
}

void Scanner::set_queries(std::span<const uint8_t> bytes, size_t count) {
  write("queries", 0, std::as_bytes(bytes));
  queries_ = count;
}

void Scanner::run(const Block& block, Range vectors) {
  buffers_["vectors"] = block.buffer;
  interpreter_.change(as_values({{"n", vectors.end},
                                 {"start", vectors.first},
                                 {"before", block.first},
                                 {"queries", queries_},
                                 {"capacity", capacity()}}));
  session_.announce(Activity::run);
  Launcher launcher{queue_};
  interpreter_.enqueue(launcher, buffers_);
  launcher.wait();
  session_.announce(Activity::prepare);
  buffers_.erase("vectors");
}

std::span<const uint32_t> Scanner::distances(const Block& block) {
  run(block, {0, block.count});
  return read<uint32_t>("distances", queries_ * block.count);
}

std::optional<std::span<const Hit>> Scanner::near_pairs(const Block& block, Range vectors,
                                                        std::span<const uint32_t> limits,
                                                        std::span<const uint32_t> vector_limits) {
  const std::array<uint32_t, 1> none{};
  write("found", 0, std::as_bytes(std::span(none)));
  write("limits", 0, std::as_bytes(limits));
  write("limits", 4 * (queries_ + vectors.first), std::as_bytes(vector_limits));
  run(block, vectors);
  const uint32_t found = read<uint32_t>("found", 1)[0];
  if (found > capacity()) return std::nullopt;
  return read<Hit>("hits", found);
}

}  // namespace hnstune::hamming
