// The C API's runs: a plan on an application's own queue and memory.
#include <fmt/ranges.h>

#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include "api/c_errors.hpp"
#include "api/c_settings.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "opencl/interpreter.hpp"

namespace hnstune {
namespace {

using Texts = std::span<const char* const>;
/// A number takes its type from each kernel that it is passed to, so one name may have several sizes.
using ScalarSizes = std::map<std::string, std::set<size_t>>;

/// Also of the steps that this size and configuration skip, since an application cannot know which those are.
void add_scalars(const std::vector<Step>& steps, ScalarSizes& sizes) {
  for (const Step& step : steps) {
    add_scalars(step.steps, sizes);
    for (const Argument& argument : step.arguments) {
      if (argument.kind == Argument::Kind::scalar) sizes[argument.name].insert(argument.type.bytes * argument.lanes);
    }
  }
}

std::string_view source_of(const Program& program, const std::string& entry, Texts sources) {
  if (program.digest.empty()) {
    if (sources.size() == 1) return sources[0];
    refuse("The store does not tell which source {} was tuned for; pass exactly one, or tune again.", entry);
  }
  if (sources.empty()) refuse("The kernel {} is not built in; pass the text of its file.", entry);
  for (const std::string_view source : sources) {
    if (source_digest(source) == program.digest) return source;
  }
  throw OtherSource(
      fmt::format("The winner was tuned for a text of {} that is not among the sources given; tune again.",
                  program.file.empty() ? "the file with " + entry : program.file));
}

/// The plan at the size that was looked up, with a source for each program that it launches there.
Part part_for(const OwnedSettings& settings, const DeviceInfo& device, Texts sources, const std::string& options) {
  Part part{settings.plan(), as_values(settings.shape())};
  if (part.plan.steps.empty())
    refuse("The winner of {} has no steps, as hnstune 1.0.0 stored it; tune again.", settings.entry);
  if (const std::string broken = broken_limit(part.plan, settings.shape(), device); !broken.empty())
    refuse("The settings do not suit the queue's device, {}: {}; look them up for it.", device.title(), broken);
  for (Program& program : part.plan.programs) program.source = nullptr;
  for (const Command& command : unroll(part.plan, part.values).commands) {
    for (const Operand& operand : command.operands) {
      if (operand.argument.kind == Argument::Kind::scalar && operand.argument.type == unknown_type)
        refuse("The store does not tell the type of '{}'; tune again.", operand.argument.name);
    }
    if (command.kind != Step::Kind::launch) continue;
    Program& program = part.plan.programs.at(command.program);
    if (program.source) continue;
    std::string_view text = settings.source != nullptr ? settings.source : source_of(program, command.entry, sources);
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);  // Not every compiler takes a byte order mark.
    program.source = std::make_shared<const Source>(Source{std::string(text), options});
  }
  return part;
}

void check_image(const cl::Memory& given, const Allocation& planned) {
  const cl::Image2D image(given(), true);  // The queries are those of every kind of image.
  const std::vector<int64_t>& wanted = planned.image->size;
  if (const ImageType& type = planned.image->type(); given.getInfo<CL_MEM_TYPE>() != type.code) {
    refuse(
        "'{}' must be {} of {} pixels.", planned.name,
        planned.image->unusual_type.empty() ? fmt::format("a {}D image", type.axes) : fmt::format("an {}", type.name),
        fmt::join(wanted, " x "));
  }
  if (const std::vector<int64_t> size = image_size(given); size != wanted) {
    refuse("The image '{}' has {} pixels, but the settings are for {}; look them up for its size.", planned.name,
           fmt::join(size, " x "), fmt::join(wanted, " x "));
  }
  const PixelFormat& pixel = planned.image->format;
  const cl_image_format format = image.getImageInfo<CL_IMAGE_FORMAT>();
  if (format.image_channel_order != image_format(pixel).image_channel_order ||
      format.image_channel_data_type != image_format(pixel).image_channel_data_type) {
    refuse("The image '{}' has another format than was tuned; make it CL_{} of {}{}.", planned.name, pixel.order().name,
           pixel.normalized ? "normalized " : "", pixel.channel.name());
  }
}

void check_buffer(const cl::Memory& given, const Allocation& planned) {
  if (given.getInfo<CL_MEM_TYPE>() != CL_MEM_OBJECT_BUFFER)
    refuse("'{}' must be a buffer, not an image.", planned.name);
  if (const size_t bytes = given.getInfo<CL_MEM_SIZE>(); bytes < static_cast<size_t>(planned.bytes)) {
    refuse("The buffer '{}' has {} bytes, but the settings are for {}; look them up for its size.", planned.name, bytes,
           planned.bytes);
  }
}

class ApplicationRun {
 public:
  ApplicationRun(const OwnedSettings& settings, const cl::CommandQueue& queue, Texts sources,
                 const std::string& options)
      : queue_(queue),
        out_of_order_((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0),
        session_(queue, describe_usable(queue.getInfo<CL_QUEUE_DEVICE>()()).info),
        interpreter_(session_, part_for(settings, session_.info(), sources, options), Interpreter::Data::on_device) {
    add_scalars(settings.plan().steps, scalars_);
    for (const Command& command : interpreter_.commands()) {
      for (const Operand& operand : command.operands) {
        const Argument::Kind kind = operand.argument.kind;
        if (kind == Argument::Kind::buffer || (kind == Argument::Kind::scalar && !operand.value))
          unset_.insert(operand.argument.name);
      }
    }
    for (const Allocation& planned : interpreter_.memory()) {
      const bool is_ours = planned.access == Access::scratch || (planned.initial && planned.bytes > 0);
      if (is_ours && unset_.erase(planned.name) > 0)
        buffers_[planned.name] = create_memory(session_.context(), planned);
    }
  }

  void set(const std::string& name, std::span<const std::byte> value) {
    const std::lock_guard lock(busy_);
    const std::vector<Allocation>& memory = interpreter_.memory();
    const auto planned =
        std::find_if(memory.begin(), memory.end(), [&](const Allocation& a) { return a.name == name; });
    planned != memory.end() ? set_memory(*planned, value) : set_scalar(name, value);
    unset_.erase(name);
  }

  cl::Event enqueue(Events after) {
    const std::lock_guard lock(busy_);
    if (!unset_.empty()) refuse("'{}' was never set; pass it to hnstune_set.", fmt::join(unset_, "', '"));
    // The previous steps use the same scratch memory. Ones that failed would fail these too.
    if (out_of_order_ && last_() != nullptr && last_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE)
      after.push_back(last_);
    Launcher launcher{.queue = queue_, .after = std::move(after), .out_of_order = out_of_order_};
    for (const Allocation& planned : interpreter_.memory()) {
      if (planned.initial && buffers_.contains(planned.name)) initialize(launcher, planned);
    }
    interpreter_.enqueue(launcher, buffers_);
    if (launcher.last() == nullptr) queue_.enqueueMarkerWithWaitList(&launcher.after, &launcher.last);
    return last_ = launcher.last;
  }

 private:
  void set_memory(const Allocation& planned, std::span<const std::byte> value) {
    cl_mem handle = nullptr;
    if (value.size() == sizeof(cl_mem)) std::memcpy(&handle, value.data(), value.size());
    if (handle == nullptr)
      refuse("'{}' takes a cl_mem that is not null, and was given {} bytes.", planned.name, value.size());
    const cl::Memory given(handle, true);
    if (given.getInfo<CL_MEM_CONTEXT>()() != session_.context()())
      refuse("'{}' belongs to another context than the queue.", planned.name);
    planned.image ? check_image(given, planned) : check_buffer(given, planned);
    buffers_[planned.name] = given;
  }

  void set_scalar(const std::string& name, std::span<const std::byte> value) {
    const auto sizes = scalars_.find(name);
    if (sizes == scalars_.end()) {
      std::vector<std::string> names;
      for (const Allocation& planned : interpreter_.memory()) names.push_back(planned.name);
      for (const auto& scalar : scalars_) names.push_back(scalar.first);
      if (const std::string near = suggestion(name, names); !near.empty())
        refuse("There is no buffer, image or scalar {}{}", excerpt(name), near);
      refuse("There is no buffer, image or scalar {}; the names are {}.", excerpt(name), fmt::join(names, ", "));
    }
    if (sizes->second.size() > 1) refuse("'{}' cannot be set, since its kernels take it as different types.", name);
    if (!sizes->second.contains(value.size()))
      refuse("The scalar '{}' takes {} bytes, not {}.", name, *sizes->second.begin(), value.size());
    interpreter_.set_scalar(name, {value.begin(), value.end()});
  }

  void initialize(Launcher& launcher, const Allocation& planned) {
    const cl::Memory& target = buffers_.at(planned.name);
    const auto word = std::as_bytes(std::span(&*planned.initial, 1));
    const int64_t bytes = planned.bytes > 0 ? planned.bytes : static_cast<int64_t>(target.getInfo<CL_MEM_SIZE>());
    const int64_t rounded = round_up(bytes, std::ssize(word));
    // Only a buffer can be filled with words, and only with whole ones.
    const bool direct = !planned.image && bytes == rounded;
    const cl::Memory filled = direct ? target : cl::Buffer(session_.context(), CL_MEM_READ_WRITE, rounded);
    launcher.note(enqueue_fill(queue_, filled, {word.begin(), word.end()}, {rounded}, launcher.after));
    if (!direct) launcher.note(enqueue_copy(queue_, filled, target, {bytes}, launcher.after));
  }

  cl::CommandQueue queue_;
  bool out_of_order_;
  Session session_;
  Interpreter interpreter_;
  ScalarSizes scalars_;
  std::set<std::string> unset_;
  Buffers buffers_;
  cl::Event last_;
  std::mutex busy_;
};

/// Here a driver's error says nothing against the device.
hnstune_status guarded_run(const std::function<void()>& body) noexcept {
  return guarded([&] {
    try {
      body();
    } catch (const cl::Error& error) {
      fail(Status::failed, "{}.", describe(error));
    } catch (const BuildFailure& log) {
      fail(Status::failed, "The source does not build; if it includes headers, pass their folders with -I.\n{}",
           log.what());
    }
  });
}

}  // namespace
}  // namespace hnstune

hnstune_status hnstune_build(const hnstune_settings* settings, cl_command_queue queue, size_t source_count,
                             const char* const* sources, const char* more_options, hnstune_run** run) {
  using namespace hnstune;
  return guarded_run([&] {
    if (run != nullptr) *run = nullptr;
    if (settings == nullptr || queue == nullptr || run == nullptr ||
        (source_count > 0 && (sources == nullptr || std::count(sources, sources + source_count, nullptr) > 0)))
      refuse("hnstune_build was given a null pointer.");
    *run = reinterpret_cast<hnstune_run*>(new ApplicationRun(OwnedSettings::of(settings), cl::CommandQueue(queue, true),
                                                             {sources, source_count},
                                                             more_options == nullptr ? "" : more_options));
  });
}

hnstune_status hnstune_set(hnstune_run* run, const char* name, size_t bytes, const void* value) {
  using namespace hnstune;
  return guarded_run([&] {
    if (run == nullptr || name == nullptr || value == nullptr) refuse("hnstune_set was given a null pointer.");
    reinterpret_cast<ApplicationRun*>(run)->set(name, {static_cast<const std::byte*>(value), bytes});
  });
}

hnstune_status hnstune_enqueue(hnstune_run* run, cl_uint wait_count, const cl_event* wait_list, cl_event* done) {
  using namespace hnstune;
  return guarded_run([&] {
    if (done != nullptr) *done = nullptr;
    if (run == nullptr || (wait_count > 0 && wait_list == nullptr)) refuse("hnstune_enqueue was given a null pointer.");
    Events after;
    for (cl_event event : std::span(wait_list, wait_count)) after.emplace_back(event, true);
    cl::Event last = reinterpret_cast<ApplicationRun*>(run)->enqueue(std::move(after));
    if (done != nullptr) *done = std::exchange(last(), nullptr);
  });
}

void hnstune_release(hnstune_run* run) { delete reinterpret_cast<hnstune::ApplicationRun*>(run); }
