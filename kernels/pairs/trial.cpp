#include "kernels/pairs/trial.hpp"

#include <bit>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/schedule.hpp"
#include "kernels/builtin.hpp"
#include "kernels/pairs/pairs.hpp"
#include "opencl/timer.hpp"

namespace hnstune {

std::vector<double> try_unit(Session& session, const std::string& unit, bool timed) {
  constexpr int64_t count = 64, bits = 1024, words = bits / 64;
  const Pairs pairs({{"unit", unit}, {"tile", 4}});
  Plan plan;
  pairs.add_program(plan, std::to_string(bits), true);
  const std::string source = common_source() + Pairs::source_with(
#include "pairs/trial.cl.inc"
                                               );
  cl::Kernel kernel;
  try {
    kernel = session.kernel({source}, unroll(plan, {}).options.at(0), "try_unit");
  } catch (const BuildFailure& failure) {
    throw Error(Status::no_result, failure.what());
  }

  std::vector<uint64_t> vectors(count * words);
  Random random(0);
  for (uint64_t& word : vectors) word = random.next();
  std::vector<uint32_t> sums(count);
  const cl::Buffer in(session.context(), CL_MEM_COPY_HOST_PTR, 8 * vectors.size(), vectors.data());
  const cl::Buffer out(session.context(), CL_MEM_COPY_HOST_PTR, 4 * sums.size(), sums.data());
  // Some milliseconds, in which the additions to `sums` hardly count.
  const int64_t teams = timed ? 48 * session.info().compute_units : 2;
  const cl_uint turns = !timed ? 3 : session.info().is_cpu() ? 16 : 1024;
  const auto launch = [&](Launcher& l) { l.launch(kernel, {teams * pairs.team()}, {pairs.team()}, in, turns, out); };
  session.announce(Activity::run);
  Launcher launcher{session.queue()};
  launch(launcher);
  launcher.wait();
  launcher.queue.enqueueReadBuffer(out, CL_TRUE, 0, 4 * sums.size(), sums.data());
  for (int64_t held = 0; held < count; ++held) {
    int64_t shared = 0;
    for (size_t i = 0; i < vectors.size(); ++i) shared += std::popcount(vectors[i] & vectors[held * words + i % words]);
    if (sums[held] != static_cast<uint32_t>(shared * teams * turns)) fail(Status::no_result, "its result is wrong");
  }
  if (!timed) return {};

  const Timer timer(session, events_are_true(session));
  std::vector<double> times;
  for (int run = 0; run < 12; ++run) {
    if (const double seconds = timer.time(launch, true); seconds > 0)
      times.push_back(seconds / static_cast<double>(teams * turns * count * count * bits));
  }
  return times;
}

}  // namespace hnstune
