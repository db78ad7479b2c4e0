// Writes a plan in the form of tables.h.
#pragma once

#include "db/standalone/rule.hpp"
#include "db/standalone/tables.hpp"

namespace hnstune::standalone {

/// A pointer to the plan, without its conditions. Throws `Untranslatable`.
std::string write_plan(Tables& tables, const Plan& plan, const std::vector<std::string>& sizes);
/// One rule for all of its conditions, or NULL. Throws `Untranslatable`.
std::string write_conditions(Tables& tables, const Plan& plan, const std::vector<std::string>& sizes);
/// The plan for that size alone, with numbers for rules. Throws where its own rules exclude the size.
Plan worked_out(const Plan& plan, const Shape& shape);

}  // namespace hnstune::standalone
