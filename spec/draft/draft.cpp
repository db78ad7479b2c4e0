#include "spec/draft/draft.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "spec/draft/macros.hpp"
#include "spec/draft/types.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

using Memory = Argument::Memory;
using Names = std::vector<std::string>;

std::string choose_kernel(const cl::Program& program, const DraftRequest& request) {
  const std::string listed = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  const auto views = split(listed, std::string_view(";\0", 2));
  const Names names(views.begin(), views.end());
  if (names.empty()) refuse("{} has no kernel.", request.file.string());
  if (request.kernel.empty() && names.size() == 1) return names[0];
  if (contains(names, request.kernel)) return request.kernel;
  const std::string hint = suggestion(request.kernel, names);
  refuse("{} has {}the kernels {}{}", request.file.string(),
         request.kernel.empty() ? "" : fmt::format("no kernel {}, but only ", excerpt(request.kernel)),
         fmt::join(names, ", "), hint.empty() ? "; choose one with --kernel." : hint);
}

class Drafter {
 public:
  Drafter(Session& session, const DraftRequest& request)
      : request_(request),
        file_(read_source(request.file, {request.include_folders.begin(), request.include_folders.end()}, "")),
        macros_(find_open_macros(session, file_, request.defines)),
        compiler_{session, *file_.source, macro_options(macros_)},
        name_(choose_kernel(session.program(*file_.source, compiler_.options), request)),
        kernel_(session.kernel(*file_.source, compiler_.options, name_)),
        declared_(declared_arguments(kernel_).value_or(std::vector<Declared>{})),
        outline_(file_.code, name_, integers()) {}

  Draft draft() {
    if (declared_.empty())
      refuse("{} has no arguments, or the driver does not tell them; try another --device.", name_);
    choose_sizes();
    choose_group();
    Line arguments;
    for (const Declared& declared : declared_) arguments.push_back(describe(declared));
    note_the_rest();
    Line space;
    for (const OpenMacro& macro : macros_) space["TuningParameters"].push_back(describe(macro));
    return {spec_text({{"ConfigurationSpace", space}, {"KernelSpecification", kernel_section(arguments)}}), guesses_};
  }

 private:
  template <class... Parts>
  void guess(fmt::format_string<Parts...> sentence, Parts&&... parts) {
    guesses_.push_back(fmt::format(sentence, std::forward<Parts>(parts)...));
  }

  [[nodiscard]] Names integers() const {
    Names names;
    for (const Declared& declared : declared_) {
      const auto layout = declared.memory == Memory::scalar ? compiler_.number_type(declared.type) : std::nullopt;
      if (layout && layout->type.kind != 'f' && layout->type.bytes >= 4 && layout->lanes == 1)
        names.push_back(declared.name);
    }
    return names;
  }

  [[nodiscard]] std::string unused_name(std::string name) const {
    while (mentions(file_.code, name)) name += '_';
    return name;
  }

  /// All sizes get one value, so that a product of enough of them holds whatever a subscript may multiply.
  void choose_sizes() {
    sizes_ = outline_.sizes;
    global_ = outline_.extents;
    for (size_t axis = 0; axis < global_.size(); ++axis) {
      if (!global_[axis].empty()) continue;
      const auto spare =
          std::find_if(sizes_.begin(), sizes_.end(), [&](const auto& size) { return !contains(global_, size); });
      global_[axis] = spare != sizes_.end() ? *spare
                      : !outline_.sizes.empty()
                          ? sizes_[0]
                          : sizes_.emplace_back(unused_name(
                                global_.size() == 1 ? "n" : std::array{"width", "height", "depth"}.at(axis)));
    }
    if (sizes_.empty()) sizes_.push_back(unused_name("n"));
    everything_ = sizes_;
    everything_.resize(std::max({sizes_.size(), global_.size(), size_t{outline_.multiplies_sizes() ? 2U : 1U}}),
                       sizes_[0]);
    constexpr size_t element_bits = 21;
    size_ = int64_t{1} << std::clamp<size_t>(element_bits / everything_.size(), 1, element_bits - 1);
    guess("Sizes: {} {} {}; set them to your problem's.", fmt::join(sizes_, ", "), sizes_.size() == 1 ? "is" : "are",
          size_);
    if (global_.empty()) global_ = {"1"};
    guess("GlobalSize: {}, one work-item an element; change it if an item does more.", fmt::join(global_, " by "));
  }

  /// Null if there is none.
  OpenMacro* numeric_macro(const std::function<bool(const std::string&)>& fits) {
    const auto found = std::find_if(macros_.begin(), macros_.end(), [&](const OpenMacro& macro) {
      const bool is_switch = std::count(macro.values.begin(), macro.values.end(), Value(0)) > 0;
      return std::holds_alternative<int64_t>(macro.values[0]) && !is_switch && fits(macro.name);
    });
    return found == macros_.end() ? nullptr : &*found;
  }

  /// A word of the source as a side of the work-group: a number, or a parameter. Empty for anything else.
  std::string side_named(const std::string& word) {
    const auto fixed = fixed_macros(file_.code);
    if (parse_number<int64_t>(word)) return word;
    if (fixed.contains(word)) return std::to_string(fixed.at(word));
    OpenMacro* macro = numeric_macro([&](const std::string& name) { return name == word; });
    if (macro == nullptr) return {};
    if (macro->reason.empty() || macro->values.size() > 1) return word;
    if (macro->is_unknown) macro->values.clear();
    for (const Value side : usual_sides()) {
      if (std::count(macro->values.begin(), macro->values.end(), side) == 0) macro->values.push_back(side);
    }
    macro->reason = "usual sides of a work-group";
    return word;
  }

  [[nodiscard]] std::vector<int64_t> usual_sides() const {
    return global_.size() == 1   ? std::vector<int64_t>{64, 16, 32, 128, 256}
           : global_.size() == 2 ? std::vector<int64_t>{8, 4, 16, 32}
                                 : std::vector<int64_t>{4, 2, 8};
  }

  std::string macro_for_axis(size_t axis) {
    const OpenMacro* macro = numeric_macro([&](const std::string& name) {
      const std::string word = lower(name);
      const auto has = [&](std::initializer_list<const char*> parts) {
        return std::any_of(parts.begin(), parts.end(),
                           [&](const char* part) { return word.find(part) != std::string::npos; });
      };
      const size_t named = std::string_view("xyz012").find(word.back());
      return has({"group", "block", "wg", "local_size", "threads"}) &&
             !has({"per_", "num", "groups", "blocks", "use"}) &&
             (named == std::string::npos || word.ends_with("size") ? global_.size() == 1 : named % 3 == axis);
    });
    return macro == nullptr ? "" : side_named(macro->name);
  }

  void choose_group() {
    const auto required = kernel_.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(compiler_.session.device());
    const std::vector<Tokens> demanded = outline_.required_group();
    const Names lengths = outline_.local_array();
    for (size_t axis = 0; axis < global_.size(); ++axis) {
      std::string side = demanded.size() == 3 && demanded[axis].size() == 1 ? side_named(demanded[axis][0]) : "";
      if (side.empty() && required.at(axis) > 0) side = std::to_string(required.at(axis));
      if (side.empty()) side = macro_for_axis(axis);
      if (side.empty() && lengths.size() == global_.size()) side = side_named(lengths[axis]);
      if (side.empty()) {
        side = unused_name(global_.size() == 1 ? "GROUP" : std::string("GROUP_") + "XYZ"[axis]);
        macros_.push_back({side, {1}, "new", true});
        side_named(side);
      }
      local_.push_back(side);
    }
    guess("LocalSize: {}.", fmt::join(local_, " by "));
  }

  /// As far as the text tells its members; else as bytes.
  void describe_struct(Line& line, const std::string& type) {
    line["Type"] = struct_type(compiler_, outline_, type);
    if (!line["Type"].is_null()) return;
    const std::vector<uint32_t> bytes = compiler_.evaluate(type, {"sizeof(*hnstune_it)"});
    line["Type"] = "custom";
    line["TypeSize"] = bytes.empty() ? 1 : bytes[0];
    guess("{} is plain bytes of zero; list the members of {} as its Type.", line["Name"].get<std::string>(), type);
  }

  void describe_data(Line& line, const Declared& declared, bool has_integers) {
    const bool is_image = declared.memory == Memory::image;
    const bool is_read_only = declared.is_read_only || (!is_image && !outline_.may_write(declared.name));
    const Names reach = outline_.reach_of(declared.name);
    line["Size"] = fmt::format("{}", fmt::join(reach.empty() ? everything_ : reach, " * "));
    if (is_image) {
      Names sides = outline_.extents.empty() ? sizes_ : global_;
      sides.resize(declared.type.at(std::strlen("image")) - '0', sides[0]);
      line["Size"] = sides;
    } else if (reach.empty()) {
      unsure_.push_back(declared.name);
    }
    line["AccessType"] = is_read_only ? "ReadOnly" : declared.is_write_only ? "WriteOnly" : "ReadWrite";
    if (declared.is_write_only || line["Type"] == "custom") return;
    line["FillType"] = "Random";
    if (has_integers) line["Range"] = {0, std::min<int64_t>(size_, 100) - 1};
  }

  Line describe(const Declared& declared) {
    Line line{{"Name", declared.name}};
    std::optional<Layout> layout;
    if (declared.memory == Memory::image) {
      const std::string function = outline_.image_function(declared.name);
      layout = built_in_type(function.ends_with("ui") ? "uint4" : function.ends_with('i') ? "int4" : "float4");
    } else if (declared.memory != Memory::sampler) {
      layout = compiler_.number_type(declared.type == "void" ? "uchar" : declared.type);
      if (!layout) describe_struct(line, declared.type);
    }
    if (layout) line["Type"] = type_name(*layout);
    line["MemoryType"] =
        std::array{"Scalar", "Vector", "Local", "Image", "Sampler"}.at(static_cast<size_t>(declared.memory));
    const bool has_integers = line.contains("Type") && line["Type"].dump().find("int") != std::string::npos;
    if (declared.memory == Memory::sampler) {
      line.update({{"Filter", "Nearest"}, {"Addressing", "ClampToEdge"}});
    } else if (declared.memory == Memory::local) {
      line["Size"] = fmt::format("{}", fmt::join(local_, " * "));
    } else if (declared.memory != Memory::scalar) {
      describe_data(line, declared, has_integers);
    } else if (contains(sizes_, declared.name)) {
      line["FillValue"] = declared.name;
    } else {
      line["FillValue"] = line["Type"] == "custom" ? Line(0) : has_integers ? Line(1) : Line(0.5);
      guess("{} is {}.", declared.name, line["FillValue"].dump());
    }
    return line;
  }

  Line describe(const OpenMacro& macro) {
    std::vector<Value> values = macro.values;
    std::sort(values.begin(), values.end());
    const std::string listed = spaced(Json(values));
    if (!macro.reason.empty())
      guess("{} is {}: {}{}.", macro.name, listed, macro.reason,
            values.size() == 1 ? "; fill in the values to try" : "");
    const bool is_whole = std::holds_alternative<int64_t>(values.back());
    return {{"Name", macro.name},
            {"Type", is_whole ? "int" : "string"},
            {"Values", is_whole ? Line(listed) : Line(Json(values))},
            {"Default", Json(macro.values[0])}};
  }

  void note_the_rest() {
    if (!unsure_.empty())
      guess("{} {} {} elements, to be safe.", fmt::join(unsure_, ", "), unsure_.size() == 1 ? "has" : "have",
            fmt::join(everything_, " * "));
    Names fixed;
    for (const auto& macro : fixed_macros(file_.code)) fixed.push_back(macro.first);
    if (!fixed.empty())
      guess("The source fixes {}; to tune one, put its #define within #ifndef.", fmt::join(fixed, ", "));
    guess("The data is random, and outputs are compared only with the default configuration's; add a reference.");
    // A space needs one parameter at least.
    if (macros_.empty()) macros_.push_back({unused_name("VARIANT"), {0}, "the source has nothing to tune"});
  }

  [[nodiscard]] std::string relative(const std::filesystem::path& path) const {
    return std::filesystem::proximate(path, request_.folder).string();
  }

  [[nodiscard]] Line kernel_section(const Line& arguments) const {
    Line kernel{{"Language", "OpenCL"}, {"KernelName", name_}, {"KernelFile", relative(request_.file)}};
    for (const std::string& folder : request_.include_folders)
      kernel["CompilerOptions"].push_back(fmt::format("-I \"{}\"", relative(folder)));
    for (const std::string& size : sizes_) kernel["Sizes"][size] = size_;
    for (size_t axis = 0; axis < global_.size(); ++axis) {
      kernel["GlobalSize"][std::string(1, "XYZ"[axis])] = global_[axis];
      kernel["LocalSize"][std::string(1, "XYZ"[axis])] = local_[axis];
    }
    kernel["Arguments"] = arguments;
    return kernel;
  }

  const DraftRequest& request_;
  SourceFile file_;
  OpenMacros macros_;
  Compiler compiler_;
  std::string name_;
  cl::Kernel kernel_;
  std::vector<Declared> declared_;
  Outline outline_;
  Names sizes_, global_, local_, guesses_;
  Names everything_;  ///< factors of a size that any vector is safe with
  Names unsure_;      ///< the vectors that have it
  int64_t size_ = 0;
};

}  // namespace

Draft draft_spec(Session& session, const DraftRequest& request) { return Drafter(session, request).draft(); }

}  // namespace hnstune::spec
