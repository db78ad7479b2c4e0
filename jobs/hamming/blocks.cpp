#include "jobs/hamming/blocks.hpp"

#include "core/os/host.hpp"

namespace hnstune::hamming {
namespace {

/// Large enough for a bus, and small enough for the first to arrive soon.
constexpr size_t usual_block_bytes = 32 << 20;
/// However few the file seems to hold.
constexpr size_t smallest_block_bytes = 1 << 16;

size_t vectors_in_a_block(const Session* session, size_t stride, uint64_t expected) {
  size_t bytes = std::clamp((expected + 1) * stride, smallest_block_bytes, usual_block_bytes);
  if (session != nullptr) bytes = std::min<size_t>(bytes, session->info().streaming_bytes() / 4);
  return std::max<size_t>(bytes / stride, 1);
}

uint64_t bytes_to_keep(const Session* session) {
  const int64_t on_host = os::usable_memory_bytes() / 4;
  if (session == nullptr) return on_host;
  const int64_t on_device = session->info().global_bytes / 2;
  return session->info().unified_memory ? std::min(on_host, on_device) : on_device;
}

}  // namespace

Blocks::Blocks(std::unique_ptr<VectorFile> file, Session* session, size_t stride, bool to_keep)
    : stride(stride),
      expected_vectors(std::max<uint64_t>(file->expected_vectors, 1)),
      block_size(vectors_in_a_block(session, stride, expected_vectors)),
      file_(std::move(file)),
      session_(session),
      room_(to_keep && expected_vectors * stride <= bytes_to_keep(session) ? bytes_to_keep(session) / stride : 1) {
  if (session != nullptr && !session->info().unified_memory) queue_ = session->queue(1);
  restart();
}

void Blocks::restart() {
  sending_ = {};  // Each of the two waits for its task.
  reading_ = {};
  kept_.clear();
  if (std::exchange(next_, 0) > 0) file_->rewind();
  reading_ = std::async(std::launch::async, &Blocks::read, this);
  start_sending();
}

Block Blocks::read() {
  Block block{next_};
  HostArray<uint8_t>& bytes = has_room(block) && queue_() == nullptr ? block.bytes : spare_for(next_).bytes;
  if (bytes.size() == 0) bytes = HostArray<uint8_t>(block_size * stride);
  block.bytes = bytes;
  block.count = file_->read(bytes.data(), stride, block_size);
  next_ += block.count;
  return block;
}

Block Blocks::send(Block block) {
  if (session_ == nullptr || block.count == 0) return block;
  const cl::Context& context = session_->context();
  if (queue_() == nullptr) {
    block.buffer = cl::Buffer(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, block.bytes.size(), block.bytes.data());
    return block;
  }
  cl::Buffer& buffer = has_room(block) ? block.buffer : spare_for(block.first).buffer;
  if (buffer() == nullptr) buffer = cl::Buffer(context, CL_MEM_READ_ONLY, block.bytes.size());
  queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, block.count * stride, block.bytes.data());
  queue_.finish();
  return {block.first, block.count, {}, buffer};
}

void Blocks::start_sending() {
  sending_ = std::async(std::launch::async, [this] {
    Block block = reading_.get();
    if (block.count == block_size) reading_ = std::async(std::launch::async, &Blocks::read, this);
    return send(std::move(block));
  });
}

void Blocks::for_each(const std::function<bool(const Block&)>& visit) {
  if (!keeps_all_) restart();
  for (const Block& block : kept_) {
    if (!visit(block)) return;
  }
  while (sending_.valid()) {
    const bool had_all = std::exchange(keeps_all_, false);  // A pass that fails is no start for the next.
    const Block block = sending_.get();
    keeps_all_ = had_all && (has_room(block) || block.count == 0);
    if (block.count == 0) return;
    if (block.count == block_size) start_sending();
    keeps_all_ ? kept_.push_back(block) : kept_.clear();
    if (!visit(block)) return;
  }
}

}  // namespace hnstune::hamming
