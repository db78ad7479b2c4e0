#include "api/c_settings.hpp"

#include <cstring>

#include "api/c_errors.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "opencl/pipeline.hpp"

namespace hnstune {

/// Enough for most answers to take one block, and little more: thousands are remembered.
static size_t arena_bytes(const Choice& choice) {
  constexpr size_t for_names = 32;  // of one item, with the pointers to it
  const Schedule& schedule = choice.layout.schedule;
  size_t bytes = 2 * (choice.checked_sizes.size() + choice.layout.launch.options.size()) +
                 for_names * (2 + choice.plan->config.size()) +
                 schedule.memory.size() * (sizeof(hnstune_buffer) + sizeof(hnstune_argument) + 2 * for_names);
  for (const Command& command : schedule.commands) {
    bytes += sizeof(hnstune_step) + 2 * for_names + command.operands.size() * sizeof(void*);
    for (const Operand& operand : command.operands)
      bytes += operand.argument.kind == Argument::Kind::buffer ? 0 : sizeof(hnstune_argument) + for_names;
  }
  return bytes;
}

template <class T>
T* OwnedSettings::room_for(size_t count) {
  return std::pmr::polymorphic_allocator<T>(&arena_).allocate(count);
}

template <class T>
const T* OwnedSettings::keep(const T& value) {
  return std::construct_at(room_for<T>(1), value);
}

template <class Item, class Convert>
const std::invoke_result_t<Convert, const Item&>* OwnedSettings::array_of(const std::vector<Item>& items,
                                                                          const Convert& convert) {
  if (items.empty()) return nullptr;
  auto* converted = room_for<std::invoke_result_t<Convert, const Item&>>(items.size());
  std::transform(items.begin(), items.end(), converted, convert);
  return converted;
}

const char* OwnedSettings::text(std::string_view value) {
  char* copy = room_for<char>(value.size() + 1);
  *std::copy(value.begin(), value.end(), copy) = '\0';
  return copy;
}

const size_t* OwnedSettings::sizes(const std::vector<int64_t>& axes) {
  return array_of(axes, [](int64_t size) { return static_cast<size_t>(size); });
}

const hnstune_buffer* OwnedSettings::describe(const Allocation& buffer) {
  hnstune_buffer described{text(buffer.name), static_cast<hnstune_access>(buffer.access),
                           static_cast<size_t>(buffer.bytes), buffer.initial ? keep(*buffer.initial) : nullptr};
  if (buffer.image) {
    described.image_dimensions = buffer.image->size.size();
    described.image_size = sizes(buffer.image->size);
    described.image_format = image_format(buffer.image->format);
    described.image_type = buffer.image->type().code;
  }
  return keep(described);
}

const hnstune_argument* OwnedSettings::describe(const Operand& operand, const Schedule& schedule) {
  const Argument& argument = operand.argument;
  for (size_t i = 0; argument.kind == Argument::Kind::buffer && i < memory_count; ++i) {
    if (schedule.memory[i].name != argument.name) continue;
    if (!argument.slice) return &buffer_arguments_[i];
    return keep(hnstune_argument{.kind = HNSTUNE_BUFFER,
                                 .name = memory[i]->name,
                                 .buffer = i,
                                 .bytes = operand.bytes,
                                 .offset = operand.offset});
  }
  hnstune_argument described{static_cast<hnstune_argument_kind>(argument.kind), text(argument.name), memory_count,
                             operand.bytes};
  if (operand.value) {
    // Aligned, so that an application may read it as its type.
    auto* words = room_for<cl_ulong>(ceil_div(operand.bytes, sizeof(cl_ulong)));
    const std::vector<std::byte> bytes = operand.encoded();
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(words));
    described.value = words;
  }
  if (argument.kind == Argument::Kind::sampler) {
    described.normalized_coords = argument.sampler.normalized ? CL_TRUE : CL_FALSE;
    described.addressing_mode = CL_ADDRESS_NONE + static_cast<cl_addressing_mode>(argument.sampler.addressing);
    described.filter_mode = CL_FILTER_NEAREST + static_cast<cl_filter_mode>(argument.sampler.filter);
  }
  return keep(described);
}

const hnstune_step* OwnedSettings::describe(const Command& command, const Schedule& schedule) {
  const auto& [bytes, offsets] = command.extent;
  return keep(hnstune_step{static_cast<hnstune_step_kind>(command.kind),
                           command.program,
                           text(command.entry),
                           static_cast<cl_uint>(command.global.size()),
                           sizes(command.global),
                           sizes(command.local),
                           command.operands.size(),
                           array_of(command.operands, [&](const Operand& each) { return describe(each, schedule); }),
                           static_cast<size_t>(bytes),
                           {static_cast<size_t>(offsets[0]), static_cast<size_t>(offsets[1])},
                           sizes(command.offset)});
}

OwnedSettings::OwnedSettings(Choice choice, const Workload* built_in)
    : hnstune_settings{}, plan_(choice.plan), shape_(std::move(choice.shape)), arena_(arena_bytes(choice)) {
  constexpr std::array<cl_mem_flags, transfer_names.size()> flags{
      0, CL_MEM_COPY_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR};
  const Launch& launch = choice.layout.launch;
  match = static_cast<hnstune_match>(choice.match);
  match_name = text(to_string(choice.match));
  source = built_in != nullptr ? built_in->traits().source->text.c_str() : nullptr;
  entry = text(launch.entry);
  options = text(launch.options);
  dimensions = launch.global.size();
  global = sizes(launch.global);
  local = sizes(launch.local);
  global_offset = sizes(launch.offset);
  local_bytes = launch.local_bytes;
  buffers = plan_->buffers.c_str();
  buffer_flags = flags.at(static_cast<size_t>(parse_transfer(plan_->buffers)));
  in_place = plan_->in_place ? 1 : 0;

  const Schedule& schedule = choice.layout.schedule;
  program_count = schedule.options.size();
  programs = array_of(schedule.options, [&](const std::string& each) { return text(each); });
  files = array_of(plan_->programs, [](const Program& each) { return each.file.c_str(); });
  memory_count = schedule.memory.size();
  memory = array_of(schedule.memory, [&](const Allocation& each) { return describe(each); });
  buffer_arguments_ = room_for<hnstune_argument>(memory_count);
  for (size_t i = 0; i < memory_count; ++i) buffer_arguments_[i] = {HNSTUNE_BUFFER, memory[i]->name, i};
  step_count = schedule.commands.size();
  steps = array_of(schedule.commands, [&](const Command& each) { return describe(each, schedule); });

  weak_check = choice.result->weak_check ? 1 : 0;
  checked_size_count = std::ranges::count(choice.checked_sizes, '\0');
  auto* checked = room_for<const char*>(checked_size_count);
  const char* next = text(choice.checked_sizes);
  for (size_t i = 0; i < checked_size_count; ++i, next += std::strlen(next) + 1) checked[i] = next;
  checked_sizes = checked_size_count > 0 ? checked : nullptr;
  parameters_ = room_for<const char*>(plan_->config.size());
  std::ranges::transform(plan_->config, parameters_, [&](const auto& each) { return text(to_string(each.second)); });
}

const char* OwnedSettings::parameter(const char* name) const {
  const Config& config = plan_->config;
  const auto found = config.find(name);
  return found == config.end() ? nullptr : parameters_[std::distance(config.begin(), found)];
}

}  // namespace hnstune

const char* hnstune_parameter(const hnstune_settings* settings, const char* name) {
  return settings == nullptr || name == nullptr ? nullptr : hnstune::OwnedSettings::of(settings).parameter(name);
}

const char* hnstune_config(const hnstune_settings* settings) {
  using namespace hnstune;
  thread_local std::string text;
  const hnstune_status status = guarded([&] {
    if (settings == nullptr) refuse("hnstune_config was given a null pointer.");
    text = dump(OwnedSettings::of(settings).plan().config);
  });
  return status == HNSTUNE_OK ? text.c_str() : nullptr;
}

int hnstune_tuned_for(const hnstune_settings* settings, const char* source) {
  using namespace hnstune;
  if (settings == nullptr || source == nullptr) return -1;
  const std::string given = source_digest(source);
  if (settings->source != nullptr) return given == source_digest(settings->source) ? 1 : 0;
  int verdict = 0;
  for (const Program& program : OwnedSettings::of(settings).plan().programs) {
    if (program.digest == given) return 1;
    if (program.digest.empty()) verdict = -1;
  }
  return verdict;
}

void hnstune_free(const hnstune_settings* settings) {
  if (settings != nullptr) intrusive_ptr_release(&hnstune::OwnedSettings::of(settings));
}
