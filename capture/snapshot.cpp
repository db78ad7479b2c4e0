#include "capture/snapshot.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace hnstune::capture {
namespace {

std::string rounded_up(size_t bytes) {
  const bool is_large = bytes >= 10 << 20;
  return std::to_string(((bytes - 1) >> (is_large ? 20 : 10)) + 1) + (is_large ? " MiB" : " KiB");
}

void require_recordable(const Kernel& kernel) {
  if (!kernel.sources->obstacle.empty()) throw Obstacle(kernel.sources->obstacle);
  if (kernel.uses_shared_pointers) throw Obstacle("it follows pointers into shared virtual memory (SVM)");
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const auto& [passed, memory] = kernel.arguments[i];
    const auto stop = [&](const char* cause) { throw Obstacle("argument " + std::to_string(i) + ' ' + cause); };
    if (passed.as == Passed::As::unseen) stop("was set through an extension, such as unified shared memory");
    if (passed.as == Passed::As::shared_pointer) stop("is shared virtual memory (SVM), whose extent is not known");
    if (passed.as != Passed::As::memory) continue;
    if (memory.type == CL_MEM_OBJECT_PIPE) stop("is a pipe");
    const auto now = objects().memory.find(memory.handle);
    if (!now || now->type != memory.type || now->bytes != memory.bytes) stop("was released before the launch");
  }
}

bool await_events(std::span<const cl_event> events, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (cl_event event : events) {
    while (progress_of(event) > CL_COMPLETE) {
      if (std::chrono::steady_clock::now() >= deadline) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
  return true;
}

void write_private(const std::filesystem::path& path, std::span<const char> bytes) {
  // A write past this limit would end the program by a signal.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur)
    throw Obstacle("its data is beyond the limit on file sizes (ulimit -f)");
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  int error = fd < 0 ? errno : 0;
  while (error == 0 && !bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) error = errno;
    bytes = bytes.subspan(std::max<ssize_t>(written, 0));
  }
  if (fd >= 0 && close(fd) != 0 && error == 0) error = errno;
  if (error != 0) throw Obstacle(std::string("its data could not be written: ") + std::strerror(error));
}

}  // namespace

Snapshot::Snapshot(const LaunchCall& call, Kernel kernel, Kind& kind)
    : queue_(call.queue), kernel_(std::move(kernel)), folder_(logbook->folder_of(*kernel_.row, kind)) {
  require_recordable(kernel_);
  find_stretches();
  describe(call);
  take_room(kind);
}

Snapshot::~Snapshot() {
  for (cl_event event : reads_) next.clReleaseEvent(event);
}

void Snapshot::find_stretches() {
  std::vector<Argument*> sorted;
  for (Argument& argument : kernel_.arguments) {
    if (argument.passed.as == Passed::As::memory) sorted.push_back(&argument);
  }
  std::ranges::sort(sorted, {}, [](const Argument* a) { return std::pair(a->memory.root, a->memory.offset); });
  for (Argument* argument : sorted) {
    const Memory& memory = argument->memory;
    if (stretches_.empty() || stretches_.back().members[0].root != memory.root ||
        stretches_.back().end <= memory.offset)
      stretches_.push_back({.start = memory.offset});
    Stretch& stretch = stretches_.back();
    // What lies within the others needs no read of its own.
    if (memory.offset + memory.bytes > stretch.end) stretch.members.push_back(memory);
    stretch.end = std::max(stretch.end, memory.offset + memory.bytes);
    argument->passed.block = stretches_.size() - 1;
    argument->passed.offset = memory.offset - stretch.start;
  }
}

void Snapshot::describe(const LaunchCall& call) {
  auto* const device = info<cl_device_id>(next.clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
  std::array<size_t, 3> required{};
  next.clGetKernelWorkGroupInfo(call.kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                required.data(), nullptr);
  record_ = {kernel_.name,
             text_info(next.clGetDeviceInfo, device, CL_DEVICE_NAME),
             text_info(next.clGetPlatformInfo, info<cl_platform_id>(next.clGetDeviceInfo, device, CL_DEVICE_PLATFORM),
                       CL_PLATFORM_NAME),
             kernel_.sources->options,
             {call.global.begin(), call.global.end()},
             {call.local.begin(), call.local.end()},
             {call.offset.begin(), call.offset.end()},
             required[0] > 0};
  next.clGetKernelWorkGroupInfo(call.kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong), &record_.local_bytes,
                                nullptr);
  if (record_.has_required_group) record_.local.assign(required.begin(), required.begin() + std::ssize(call.global));
  for (const Argument& argument : kernel_.arguments) record_.arguments.push_back(argument.passed);
  for (const Stretch& stretch : stretches_) {
    const Memory& first = stretch.members[0];
    record_.blocks.push_back({stretch.end - stretch.start,
                              false,
                              {first.region.begin(), first.region.begin() + first.axes},
                              first.type,
                              first.format.image_channel_order,
                              first.format.image_channel_data_type});
    bytes_ += stretch.end - stretch.start;
  }
}

void Snapshot::take_room(const Kind& kind) {
  const Settings& settings = logbook->settings;
  if (bytes_ > settings.max_launch_bytes)
    throw Obstacle("its memory takes " + rounded_up(bytes_) + ", which is more than --max-size");
  // The program must not find the disk filled for it.
  const size_t needed = 2 * bytes_ + kernel_.sources->text.size();
  std::error_code unknown;
  if (settings.folder.get().empty() || needed > std::filesystem::space(settings.folder.get(), unknown).available / 2)
    throw Obstacle("the disk is too full for its " + rounded_up(needed));
  const uint64_t room = settings.max_total_bytes >> static_cast<int>(kind.novelty);
  if (disk_.emplace(logbook->reserved_bytes, needed).reached() > room)
    throw Obstacle("no room was left for its " + rounded_up(needed) +
                   ", within --max-total and half of the free disk; name it with --kernel");
  static std::atomic<uint64_t> held_bytes = 0;
  if (memory_.emplace(held_bytes, bytes_).reached() > settings.max_launch_bytes)
    throw PassingObstacle("others were being recorded at the same time; name it with --kernel, or raise --max-size");
  try {
    for (Stretch& stretch : stretches_) {
      stretch.before.resize(stretch.end - stretch.start);
      stretch.after.resize(stretch.before.size());
    }
  } catch (const std::bad_alloc&) {
    throw Obstacle("the host has no memory for two copies of its " + rounded_up(bytes_));
  }
}

void Snapshot::read(const Memory& memory, char* to, std::span<const cl_event> after) {
  constexpr std::array<size_t, 3> origin{};
  const bool is_image = memory.type != CL_MEM_OBJECT_BUFFER;
  const cl_event* waits = after.empty() ? nullptr : after.data();
  const auto flags = info<cl_mem_flags>(next.clGetMemObjectInfo, memory.handle, CL_MEM_FLAGS);
  cl_event done = nullptr;
  cl_int status = CL_SUCCESS;
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0) {
    status = is_image ? next.clEnqueueReadImage(queue_, memory.handle, CL_FALSE, origin.data(), memory.region.data(), 0,
                                                0, to, after.size(), waits, &done)
                      : next.clEnqueueReadBuffer(queue_, memory.handle, CL_FALSE, 0, memory.bytes, to, after.size(),
                                                 waits, &done);
  } else if (cl_mem copy = next.clCreateBuffer(info<cl_context>(next.clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT),
                                               0, memory.bytes, nullptr, &status)) {
    status = is_image ? next.clEnqueueCopyImageToBuffer(queue_, memory.handle, copy, origin.data(),
                                                        memory.region.data(), 0, after.size(), waits, &done)
                      : next.clEnqueueCopyBuffer(queue_, memory.handle, copy, 0, 0, memory.bytes, after.size(), waits,
                                                 &done);
    if (status == CL_SUCCESS) {
      reads_.push_back(done);
      status = next.clEnqueueReadBuffer(queue_, copy, CL_FALSE, 0, memory.bytes, to, 1, &reads_.back(), &done);
    }
    next.clReleaseMemObject(copy);
  }
  if (status == CL_SUCCESS) reads_.push_back(done);
  failure_ = std::min(failure_, status);
}

std::vector<cl_event> Snapshot::read_inputs(std::span<const cl_event> after) {
  for (Stretch& stretch : stretches_) {
    for (const Memory& member : stretch.members) read(member, &stretch.before[member.offset - stretch.start], after);
  }
  input_reads_ = reads_.size();
  std::vector<cl_event> waits(after.begin(), after.end());
  const auto properties = info<cl_command_queue_properties>(next.clGetCommandQueueInfo, queue_, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    waits.insert(waits.end(), reads_.begin(), reads_.end());
  return waits;
}

void Snapshot::read_outputs(cl_event launch) {
  for (Stretch& stretch : stretches_) {
    for (const Memory& member : stretch.members)
      read(member, &stretch.after[member.offset - stretch.start], {&launch, 1});
  }
}

bool Snapshot::await_inputs(std::chrono::milliseconds patience) const {
  return await_events(std::span(reads_).first(input_reads_), patience);
}

bool Snapshot::await_all(std::chrono::milliseconds patience) const { return await_events(reads_, patience); }

void Snapshot::write_files(const std::filesystem::path& folder) {
  std::error_code shown_by_the_writes;
  mkdir(folder.c_str(), 0700);
  write_private(folder / source_file, kernel_.sources->text);
  for (const auto& [name, text] : kernel_.sources->headers) {
    const std::filesystem::path file = folder / header_folder / name;
    std::filesystem::create_directories(file.parent_path(), shown_by_the_writes);
    write_private(file, text);
  }
  for (size_t i = 0; i < stretches_.size(); ++i) {
    const Stretch& stretch = stretches_[i];
    write_private(folder / file_before(i), stretch.before);
    record_.blocks[i].is_changed = stretch.before != stretch.after;
    if (record_.blocks[i].is_changed) write_private(folder / file_after(i), stretch.after);
  }
  write_private(folder / record_file,
                nlohmann::json(record_).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void Snapshot::save() {
  for (cl_event event : reads_) failure_ = std::min(failure_, progress_of(event));
  if (failure_ != CL_SUCCESS)
    throw Obstacle("it failed, or its memory could not be read: OpenCL error " + std::to_string(failure_));
  try {
    write_files(folder_);
  } catch (const std::exception&) {
    std::error_code left_to_hnstune;
    std::filesystem::remove_all(folder_, left_to_hnstune);
    throw;
  }
  for (const Block& block : record_.blocks) disk_->spend(block.is_changed ? 2 * block.bytes : block.bytes);
}

}  // namespace hnstune::capture
