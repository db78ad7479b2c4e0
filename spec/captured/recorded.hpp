// Turns the folder of a recorded launch into that of a spec.
#pragma once

#include <filesystem>

#include "spec/captured/arguments.hpp"
#include "spec/captured/constants.hpp"

namespace hnstune::spec {

class RecordedLaunch {
 public:
  /// The folder's name becomes the spec's. Takes the record out of it.
  explicit RecordedLaunch(std::filesystem::path folder);

  [[nodiscard]] const capture::Record& record() const { return record_; }
  /// Leaves the source as the program had it, and only its options as constants. False if that changes nothing.
  bool keep_source();
  /// Writes the spec and the source, and gives the data files their names. Refuses
  /// what a spec cannot hold, with a clause.
  CapturedArguments write(const std::string& file, const std::vector<Typed>& typed, const OutputGuess& guess);

 private:
  /// The parameters and the conditions, and the keys of the launch.
  struct Geometry {
    Line parameters = Line::array(), conditions = Line::array(), local = Line::array();
    Rule items;           ///< of a work-group, where parameters of its own set them
    std::string chooser;  ///< the parameter whose 0 leaves the work-group to the driver
  };

  [[nodiscard]] Geometry geometry() const;
  /// The side that the source demands, in its constants; empty if they do not tell it.
  [[nodiscard]] Rule required_side(const std::string& code, size_t axis) const;
  [[nodiscard]] Line kernel_section(const Geometry& geometry, const CapturedArguments& arguments) const;

  std::filesystem::path folder_;
  capture::Record record_;
  std::string source_, headers_;
  Constants constants_;
  std::map<std::string, std::string> names_;  ///< that the record's data files have now
};

}  // namespace hnstune::spec
