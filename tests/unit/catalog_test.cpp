#include "db/catalog.hpp"

#include <doctest/doctest.h>

#include "core/clock.hpp"
#include "core/files.hpp"
#include "db/export.hpp"
#include "kernels/table.hpp"

namespace hnstune {
namespace {

DeviceInfo gpu(const std::string& name, const std::string& vendor, int64_t widest) {
  DeviceInfo device{name, "platform", vendor, "1.0", "", "gpu"};
  device.max_work_group = widest;
  device.max_work_items = {widest, 1, 1};
  return device;
}

Plan plan_with_group(int64_t group) {
  return {.config = {{"group", group}},
          .programs = {{"", {{"HALF", "n // 2"}}}},
          .entry = "k",
          .global = {"n"},
          .local = {"group"}};
}

Entry won(const DeviceInfo& device, int64_t n, int64_t group, const std::string& hash = "h", int64_t finished = 1) {
  Result result{{device.model(), device.driver, "k", hash, {{"n", n}}},
                {},
                plan_with_group(group),
                plan_with_group(1),
                {1, 1, 1},
                2};
  result.finished = finished;
  return {result.question, finished, dump(result)};
}

std::string found(const Catalog& catalog, const DeviceInfo& device, int64_t n, const std::string& hash = "h") {
  const auto answer = catalog.find({device, "k", hash, {{"n", n}}});
  return answer ? to_string(answer->match) + " " + to_string(answer->result.plan.config) : "nothing";
}

TEST_CASE("the export of every built-in kernel's guesses can be read again") {
  DeviceInfo device = gpu("own", "A", 1024);
  device.compute_units = 8;
  device.int64 = true;
  device.local_bytes = device.constant_bytes = device.global_bytes = device.max_allocation = int64_t{1} << 32;
  DeviceResults results{device};
  for (const auto& workload : builtin_workloads()) {
    for (const Shape& shape : workload->shapes(device, {})) {
      for (const Config& config : workload->guesses(device, shape)) {
        const Plan plan = workload->plan(config, shape);
        results.current.push_back(
            {question_for(device, *workload, shape, Scenario::resident), {}, plan, plan, {1, 1, 1}});
      }
    }
  }
  const auto file = std::filesystem::temp_directory_path() / (std::to_string(microseconds_now()) + ".json");
  write_file(file, export_json(results));
  CHECK(read_exports(file).entries_of(device.model()).size() == results.current.size());
  std::filesystem::remove(file);
}

TEST_CASE("a lookup falls from exact through size, driver and device to the default") {
  const DeviceInfo own = gpu("own", "A", 1024);
  const DeviceInfo foreign = gpu("foreign", "B", 1024);
  const Catalog catalog({own, foreign}, {won(own, 100, 64), won(own, 10000, 512), won(foreign, 100, 32)});
  CHECK(found(catalog, own, 100) == "exact group=64");
  CHECK(found(catalog, own, 2000) == "nearest_size group=512");
  DeviceInfo upgraded = own;
  upgraded.driver = "2.0";
  CHECK(found(catalog, upgraded, 100) == "other_driver group=64");
  CHECK(found(catalog, gpu("sibling", "A", 1024), 100) == "similar_device group=64");
  DeviceInfo cpu = gpu("cpu", "A", 1024);
  cpu.type = "cpu";
  CHECK(found(catalog, cpu, 100) == "default group=1");
}

TEST_CASE("a lookup passes over what the asking device cannot run") {
  const DeviceInfo own = gpu("own", "A", 1024);
  const Catalog catalog({own}, {won(own, 100, 64), won(own, 10000, 512)});
  CHECK(found(catalog, gpu("small", "A", 256), 10000) == "similar_device group=64");
  CHECK(found(catalog, gpu("tiny", "A", 12), 10000) == "default group=1");
}

TEST_CASE("results of an edited kernel never answer for it") {
  const DeviceInfo own = gpu("own", "A", 1024);
  const Catalog catalog({own}, {won(own, 100, 64, "old", 1), won(own, 5000, 8, "new", 2)});
  CHECK(catalog.current_hashes(own.model(), "k") == std::set<std::string>{"new"});
  CHECK(found(catalog, own, 100, "new") == "nearest_size group=8");
  CHECK(found(catalog, own, 100, "newer") == "nothing");
}

TEST_CASE("a device whose name holds its driver's version is the same device after an update") {
  const DeviceInfo before = gpu("llvmpipe (LLVM 15.0.6, 256 bits)", "Mesa", 1024);
  const DeviceInfo sibling = gpu("llvmpipe (LLVM 15.0.6, 128 bits)", "Mesa", 1024);
  const Catalog catalog({before, sibling}, {won(before, 100, 64), won(sibling, 100, 32)});
  CHECK(found(catalog, gpu("llvmpipe (LLVM 17.0.1, 256 bits)", "Mesa", 1024), 100) == "other_driver group=64");
  CHECK(found(catalog, gpu("llvmpipe (LLVM 17.0.1, 512 bits)", "Mesa", 1024), 100).starts_with("similar_device"));
  CHECK(gpu("Xeon @ 2.40GHz", "A", 1).lineage() != gpu("Xeon @ 3.10GHz", "A", 1).lineage());
}

TEST_CASE("at a size where the winner is unsafe its fallback answers, and an unsafe default never does") {
  const DeviceInfo own = gpu("own", "A", 1024);
  Result result = won(own, 100, 64).result();
  result.plan.conditions = {"n % 4 == 0"};
  result.default_plan.conditions = {"n % 100 == 0"};
  result.fallbacks = {{plan_with_group(2), 3}};
  result.fallbacks[0].plan.conditions = {"n % 2 == 0"};
  const Catalog catalog({own}, {{result.question, 1, dump(result)}});
  CHECK(found(catalog, own, 104) == "nearest_size group=64");
  CHECK(found(catalog, own, 102) == "nearest_size group=2");
  CHECK(found(catalog, own, 101) == "nothing");
  CHECK_THROWS_WITH(std::ignore = catalog.find({own, "k", "h", {{"length", 100}}}), doctest::Contains("length"));
}

TEST_CASE("a plan is worked out for the size that is asked") {
  const Launch launch = resolve(plan_with_group(64), {{"n", 1000}});
  CHECK(launch.options == "-DHALF=500");
  CHECK(launch.global == std::vector<int64_t>{1024});
}

TEST_CASE("models of one name get different files, and odd names stay out of paths") {
  CHECK(file_stem(gpu("GPU", "A", 1)) != file_stem(gpu("GPU", "B", 1)));
  CHECK(file_stem(gpu("../a b/\"c\"", "A", 1)).starts_with("a-b-c-"));
}

}  // namespace
}  // namespace hnstune
