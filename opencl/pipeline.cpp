#include "opencl/pipeline.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <utility>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune {

Transfer parse_transfer(const std::string& name) {
  const auto* found = std::find(transfer_names.begin(), transfer_names.end(), name);
  if (found == transfer_names.end()) refuse("{} is none of {}", excerpt(name), fmt::join(transfer_names, ", "));
  return static_cast<Transfer>(found - transfer_names.begin());
}

std::string transfer_flags(const std::string& name) {
  constexpr std::array flags{"no CL_MEM_*_HOST_PTR flag",
                             "CL_MEM_COPY_HOST_PTR",
                             "CL_MEM_ALLOC_HOST_PTR, mapped",
                             "CL_MEM_USE_HOST_PTR, mapped",
                             "CL_MEM_ALLOC_HOST_PTR, as a staging buffer",
                             "CL_MEM_USE_HOST_PTR, only to pin the array"};
  return flags.at(static_cast<size_t>(parse_transfer(name)));
}

Link::Link(const cl::Context& context, cl::CommandQueue queue, Transfer transfer, Array array)
    : context_(context),
      queue_(std::move(queue)),
      transfer_(transfer),
      array_(std::move(array)),
      host_(array_.is_input() ? array_.source.data() : array_.result.data()) {
  const bool wraps = transfer == Transfer::use_host_ptr;
  const cl_mem_flags place = wraps                                  ? CL_MEM_USE_HOST_PTR
                             : transfer == Transfer::alloc_host_ptr ? CL_MEM_ALLOC_HOST_PTR
                                                                    : 0;
  buffer_ = cl::Buffer(context, access() | place, array_.size(), wraps ? host_ : nullptr);
  // The first run would take its page faults one by one.
  if (!wraps && is_best_mapped(queue_, buffer_)) fill_words(queue_, buffer_, 0);
  if (wraps) {
    request();
    queue_.finish();
  } else if (transfer == Transfer::pinned || transfer == Transfer::registered) {
    const bool own = transfer == Transfer::pinned;
    staging_ = cl::Buffer(context, CL_MEM_READ_WRITE | (own ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_USE_HOST_PTR),
                          array_.size(), own ? nullptr : host_);
    map(staging_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE);
  }
}

Link::~Link() {
  // The C calls, because a destructor must not throw on a lost device.
  if (mapped_ != nullptr) {
    clEnqueueUnmapMemObject(queue_(), staging_() != nullptr ? staging_() : buffer_(), mapped_, 0, nullptr, nullptr);
  }
  clFinish(queue_());
}

cl_mem_flags Link::access() const {
  return array_.is_input() ? CL_MEM_READ_ONLY : array_.is_output() ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
}

void Link::map(const cl::Buffer& buffer, cl_bool blocking, cl_map_flags flags) {
  mapped_ = queue_.enqueueMapBuffer(buffer, blocking, flags, 0, array_.size(), nullptr, &arrival_);
}

void Link::unmap(const cl::Buffer& buffer) { queue_.enqueueUnmapMemObject(buffer, std::exchange(mapped_, nullptr)); }

void Link::copy(void* to, const void* from) {
  const Stopwatch watch;
  copy_bytes(to, from, array_.size());
  copy_seconds_ += watch.seconds();
}

void Link::send() {
  const size_t size = array_.size();
  if (transfer_ == Transfer::use_host_ptr) unmap(buffer_);
  if (array_.is_output()) return;
  switch (transfer_) {
    case Transfer::registered:
    case Transfer::plain: queue_.enqueueWriteBuffer(buffer_, CL_FALSE, 0, size, host_); break;
    case Transfer::copy_host_ptr: buffer_ = cl::Buffer(context_, access() | CL_MEM_COPY_HOST_PTR, size, host_); break;
    case Transfer::alloc_host_ptr:
      map(buffer_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION);
      copy(mapped_, host_);
      unmap(buffer_);
      break;
    case Transfer::pinned:
      copy(mapped_, host_);
      queue_.enqueueWriteBuffer(buffer_, CL_FALSE, 0, size, mapped_);
      break;
    case Transfer::use_host_ptr: break;
  }
}

void Link::request() {
  if (transfer_ == Transfer::use_host_ptr) {
    // An input's contents are used again, so the mapping must keep them.
    map(buffer_, CL_FALSE, (array_.is_input() ? 0 : CL_MAP_READ) | (array_.is_output() ? 0 : CL_MAP_WRITE));
  } else if (array_.is_input()) {
    return;
  } else if (transfer_ == Transfer::alloc_host_ptr) {
    map(buffer_, CL_FALSE, CL_MAP_READ);
  } else {
    queue_.enqueueReadBuffer(buffer_, CL_FALSE, 0, array_.size(), transfer_ == Transfer::pinned ? mapped_ : host_,
                             nullptr, &arrival_);
  }
}

void Link::receive() {
  if (array_.is_input()) return;
  arrival_.wait();
  if (transfer_ != Transfer::pinned && transfer_ != Transfer::alloc_host_ptr) return;
  copy(host_, mapped_);
  if (transfer_ == Transfer::alloc_host_ptr) unmap(buffer_);
}

void Link::poison() {
  if (transfer_ != Transfer::use_host_ptr) {
    fill_words(queue_, buffer_, poison_word);
    if (transfer_ == Transfer::pinned) fill_bytes(mapped_, array_.size(), poison_word);
    if (array_.is_output()) fill_bytes(host_, array_.size(), poison_word);
  } else if (array_.is_output()) {  // The host may only read its mapping.
    unmap(buffer_);
    fill_words(queue_, buffer_, poison_word);
    request();
    queue_.finish();
  }
}

Pipeline::Pipeline(Session& session, std::vector<Part> parts, Transfer transfer) {
  // With three queues, one part can upload while another computes and a third downloads.
  constexpr size_t queues = 3;
  for (Part& part : parts) {
    const cl::CommandQueue queue = session.queue(stages_.size() % queues);
    Stage& stage = stages_.emplace_back(Stage{Interpreter(session, std::move(part)), queue, {}, {}});
    for (const Array& array : stage.interpreter.part().arrays) {
      try {
        stage.links.push_back(std::make_unique<Link>(session.context(), queue, transfer, array));
      } catch (const cl::Error& error) {
        throw NamedError(error, fmt::format("'{}' ({} bytes)", array.name, array.size()));
      }
    }
    for (const Allocation& scratch : stage.interpreter.scratch())
      stage.buffers[scratch.name] = create_memory(session.context(), scratch);
  }
}

void Pipeline::restore() const {
  for (const Stage& stage : stages_) {
    for (const Array& array : stage.interpreter.part().arrays) {
      if (array.is_in_place() && array.source.data() != array.result.data())
        copy_bytes(array.result.data(), array.source.data(), array.size());
    }
  }
}

void Pipeline::poison() const {
  for (const Stage& stage : stages_) {
    for (const auto& link : stage.links) link->poison();
    for (const Allocation& scratch : stage.interpreter.scratch())
      fill_words(stage.queue, stage.buffers.at(scratch.name), poison_word);
  }
}

void Pipeline::change(const Config& values) {
  for (Stage& stage : stages_) stage.interpreter.change(values);
}

void Pipeline::run() {
  // A small transfer between large ones can make a driver wait for them, so the small ones go first and last.
  const auto each_link = [](Stage& stage, bool large, const auto& action) {
    for (size_t i = 0; i < stage.links.size(); ++i) {
      if ((stage.interpreter.part().arrays[i].size() > 64 << 10) == large) action(*stage.links[i]);
    }
  };
  for (Stage& stage : stages_) each_link(stage, false, std::mem_fn(&Link::send));

  for (Stage& stage : stages_) {
    each_link(stage, true, std::mem_fn(&Link::send));
    for (size_t i = 0; i < stage.links.size(); ++i)
      stage.buffers[stage.interpreter.part().arrays[i].name] = stage.links[i]->buffer();
    Launcher launcher{stage.queue};
    stage.interpreter.enqueue(launcher, stage.buffers);
    each_link(stage, true, std::mem_fn(&Link::request));

    stage.queue.flush();
  }
  for (Stage& stage : stages_) each_link(stage, true, std::mem_fn(&Link::receive));
  for (Stage& stage : stages_) each_link(stage, false, std::mem_fn(&Link::request));
  for (Stage& stage : stages_) each_link(stage, false, std::mem_fn(&Link::receive));
  for (Stage& stage : stages_) stage.queue.finish();
}

}  // namespace hnstune
