// hnstune distance: the minimum distance of binary linear codes and of CSS codes.
#include "api/distance.hpp"

#include "cli/codes.hpp"
#include "core/input.hpp"

namespace hnstune::cli {
namespace {

using min_distance::bounds_text;
using min_distance::Codes;
using min_distance::NamedCode;
using min_distance::Proof;

struct DistanceOptions {
  CodeOptions code;
  bool css = false;
  double budget = INFINITY;
};

/// All files are read before any is planned, so that a bad one is named at once.
Codes read_codes(const Context& context, const DistanceOptions& options) {
  const std::vector<std::string>& paths = options.code.files;
  if (options.css && paths.size() % 2 != 0) refuse("Give --css two files for each code: HX, then HZ.");
  CodeOptions reading = options.code;
  reading.parity_check = reading.parity_check || options.css;
  Codes codes;
  std::vector<min_distance::Code> sides;
  for (size_t i = 0; i < paths.size(); i += options.css ? 2 : 1) {
    const MatrixFile file = read_matrix(reading, paths[i]);
    const std::string name = file_name(paths[i]).name;
    if (options.css) {
      const MatrixFile second = read_matrix(reading, paths[i + 1]);
      for (auto& side : min_distance::css_code(file.matrix, name, second.matrix, file_name(paths[i + 1]).name))
        sides.push_back(std::move(side));
      codes.push_back({{paths[i], paths[i + 1]}});
    } else {
      sides.push_back(min_distance::classical_code(file.matrix, file.parity_check, name));
      codes.push_back({{paths[i]}});
    }
  }
  for (size_t i = 0; i < sides.size(); ++i) {
    context.control.throw_if_stopped();
    codes[options.css ? i / 2 : i].proofs.emplace_back(std::move(sides[i]), options.code.share());
  }
  return codes;
}

std::string word_text(const Proof& proof) {
  std::string text(proof.code().length(), '0');
  for (size_t column = 0; column < text.size(); ++column) text[column] += bit(proof.progress().word, column) ? 1 : 0;
  return text;
}

/// The proofs with the least lower and the least upper bound.
std::pair<const Proof&, const Proof&> deciding(const NamedCode& code) {
  return {*std::ranges::min_element(code.proofs, {}, &Proof::lower),
          *std::ranges::min_element(code.proofs, {}, &Proof::upper)};
}

Json bounds_json(const Proof& lower, const Proof& upper) {
  return {{"d", lower.lower() == upper.upper() ? Json(upper.upper()) : Json()},
          {"lower", lower.lower()},
          {"upper", upper.upper()},
          {"word", word_text(upper)}};
}

Json distance_json(const NamedCode& code) {
  const auto [lower, upper] = deciding(code);
  Json json = bounds_json(lower, upper);
  json.update({{"files", code.files}, {"n", upper.code().length()}, {"k", upper.code().encoded()}});
  __uint128_t examined = 0;
  for (const Proof& proof : code.proofs) examined += proof.examined();
  json["examined"] = fmt::to_string(examined);
  json["method"] = std::ranges::any_of(code.proofs, &Proof::is_by_dual) ? "dual" : "information sets";
  if (code.proofs.size() == 1) return json;
  json["x"] = bounds_json(code.proofs[0], code.proofs[0]);
  json["z"] = bounds_json(code.proofs[1], code.proofs[1]);
  json.update({{"dx", json["x"]["d"]}, {"dz", json["z"]["d"]}, {"type", &upper == code.proofs.data() ? "x" : "z"}});
  return json;
}

std::string distance_text(const NamedCode& code) {
  const auto [lower, upper] = deciding(code);
  const bool css = code.proofs.size() > 1;
  const bool known = lower.lower() == upper.upper();
  std::string name = fmt::format("[{}, {}{}]", upper.code().length(), upper.code().encoded(),
                                 known ? fmt::format(", {}", upper.upper()) : "");
  if (css) name = '[' + name + ']';
  if (!known) name += ", " + bounds_text("d", lower.lower(), upper.upper());
  for (size_t i = 0; css && i < 2; ++i)
    name += ", " + bounds_text(i == 0 ? "dx" : "dz", code.proofs[i].lower(), code.proofs[i].upper());
  const char* kind = !css ? "word" : &upper == code.proofs.data() ? "X word" : "Z word";
  return fmt::format("{}: {}\n  {} {}\n", fmt::join(code.files, ", "), name, kind, word_text(upper));
}

std::string distances_text(const Context& context, const DistanceOptions& options, const Codes& codes) {
  Json json{{"results", Json::array()}};
  std::string text;
  if (!options.code.shard.empty()) {
    inform(fmt::format("Shard {}; join the parts with 'hnstune distance --combine'.", options.code.shard));
    json["shard"] = text = min_distance::shard_text(codes, options.code.share());
  }
  for (const NamedCode& code : codes) {
    if (context.json) json["results"].push_back(distance_json(code));
    if (!context.json && options.code.shard.empty()) text += distance_text(code);
  }
  return context.json ? dump(json, 2) + '\n' : text;
}

void run_distance(Context& context, const DistanceOptions& options) {
  const Stopwatch watch;
  const CodeOptions& given = options.code;
  given.try_output();
  Codes codes = given.combine ? min_distance::combine_shards(given.files) : read_codes(context, options);
  const auto any_proof = [&](const auto& test) {
    return std::ranges::any_of(codes, [&](const NamedCode& code) { return std::ranges::any_of(code.proofs, test); });
  };
  const auto is_open = [](const Proof& proof) { return !proof.is_finished(); };
  if (given.combine && !any_proof(&Proof::lacks_only_word)) {
    if (any_proof(is_open)) inform("The shards ended before the bounds met; the same commands go on from there.");
    return given.deliver(distances_text(context, options, codes));
  }
  min_distance::Checkpoint checkpoint(given.checkpoint, checkpoint_folder(context), codes, given.share(),
                                      context.control);
  ProgressBar bar;
  const min_distance::Orders orders{given.job.device, given.job.engine, options.budget - watch.seconds(), given.combine,
                                    [&, before = 0.0](double done, const std::string& bounds) mutable {
                                      if (done < std::exchange(before, done)) bar.restart();
                                      bar.show(done, bounds);
                                    }};
  try {
    const auto sites = min_distance::search_distances(context, orders, codes, checkpoint);
    tell_what_ran(sites, watch.seconds());
  } catch (const min_distance::Unsound&) {
    checkpoint.remove();
    throw;
  }
  if (any_proof(is_open)) {
    checkpoint.save();
    inform("The budget is spent before the bounds met; the same command goes on from here.");
  }
  given.deliver(distances_text(context, options, codes));
  if (!any_proof(is_open)) checkpoint.remove();
}

}  // namespace

void add_distance(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "distance", "The minimum distance of binary linear codes and CSS codes", run_distance);
  add_code_options(*command, options->code);
  command->add_flag("--css", options->css, "The files are HX and HZ, the checks of a CSS code; or several such pairs")
      ->excludes("--combine")
      ->excludes("--generator");
  command->add_option("--budget", options->budget, "Seconds, after which it gives the bounds that it has")
      ->check(above_zero());
}

}  // namespace hnstune::cli
